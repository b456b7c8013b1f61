#include "host/sweep/settings/trainer_keys.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/text_file.h"

namespace tacit {
namespace {

bool names_a_setting(const std::string& key, StudyKind kind) {
  return std::ranges::any_of(settings_table(kind), [&](const Setting& row) {
    return row.form == Setting::Form::kParameter
               ? key.starts_with(row.name.substr(0, row.name.rfind('.') + 1))
               : key == row.name;
  });
}

// The study's own key for what it gives every trainer under this keyword, if it does.
std::string key_of_term(const std::string& keyword, StudyKind kind) {
  if (keyword == "seed" || keyword == "epsilon") return keyword + "s";
  const bool is_term =
      keyword == "delta" || (keyword == "sensitivity" && kind == StudyKind::kReward);
  return is_term ? keyword : "";
}

}  // namespace

const Trainer* owner_of_key(const std::string& key, StudyKind kind,
                            std::span<const Trainer> trainers, const std::string& place) {
  const std::size_t dot = key.rfind('.');
  const auto trainer = std::ranges::find(trainers, key.substr(0, dot), &Trainer::name);
  if (dot == std::string::npos || trainer == trainers.end()) return nullptr;
  const std::string keyword = key.substr(dot + 1);
  const bool takes_it =
      trainer->takes_any_keyword || std::ranges::count(trainer->keywords, keyword) > 0;
  // The folder and the report know a world's parameter by how its key begins.
  if (takes_it && (names_a_setting(key, kind) || is_parameter_key(key))) {
    throw InputError(place, fmt::format("{} reads as a setting of tacit's, and as an argument of "
                                        "your trainer too; give the trainer another name",
                                        key));
  }
  if (names_a_setting(key, kind)) return nullptr;
  if (const std::string own = key_of_term(keyword, kind); !own.empty())
    throw InputError(place, fmt::format("a trainer gets its {} from the key {}", keyword, own));
  if (takes_it) return &*trainer;
  throw InputError(place, trainer->keywords.empty()
                              ? "the trainer " + trainer->name + " has no keyword to set"
                              : unknown(trainer->name + " keyword", keyword, trainer->keywords));
}

Json checked_argument(const Assignment& given) {
  const Json& value = given.value;
  if (value.is_array()) {
    Json items = Json::array();
    for (const Json& item : value)
      items.push_back(checked_argument({given.key, item, given.place}));
    return items;
  }
  if (value.is_number_float() && !std::isnan(to_double(value)))
    return json_number(to_double(value));
  // An empty cell would say that the axis does not change the run.
  const std::string text = to_text(value);
  if (value.is_boolean() || value.is_number_integer() ||
      (value.is_string() && !text.empty() && text == valid_text(text)))
    return value;
  throw InputError(given.place, given.key +
                                    " takes a number, true or false, some text, or a list of "
                                    "those, and not None, NaN or an empty text");
}

}  // namespace tacit
