#include "host/base/json_value.h"

namespace tacit {

Value as_value(const Json& json) {
  if (json.is_null()) return {};
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number() || json == "inf" || json == "-inf") return to_double(json);
  if (!json.is_array()) return to_text(json);
  List items;
  for (const Json& item : json) items.push_back(as_value(item));
  return items;
}

}  // namespace tacit
