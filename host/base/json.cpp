#include "host/base/json.h"

#include <cmath>

#include <fmt/format.h>

#include "host/base/limits.h"

namespace tacit {

bool nests_too_deep(std::string_view json) {
  int depth = 0;
  bool in_text = false;
  for (std::size_t at = 0; at < json.size() && depth <= kMaxNesting; ++at) {
    const char letter = json[at];
    if (letter == '\\') ++at;
    if (letter == '"') in_text = !in_text;
    if (!in_text && (letter == '[' || letter == '{')) ++depth;
    if (!in_text && (letter == ']' || letter == '}')) --depth;
  }
  return depth > kMaxNesting;
}

std::string too_deep() { return fmt::format("JSON is nested at most {} deep", kMaxNesting); }

Json parse_json(std::string_view text) {
  return nests_too_deep(text) ? Json(Json::value_t::discarded) : Json::parse(text, nullptr, false);
}

Json json_number(double value) {
  if (std::isnan(value)) return nullptr;
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  return value + 0.0;  // The sum turns -0 into 0.
}

Json rounded(double value) {
  return std::isfinite(value) ? Json(std::stod(fmt::format("{:.6g}", value)) + 0.0) : Json();
}

double to_double(const Json& value) {
  if (value.is_null()) return std::nan("");
  if (value.is_number()) return value.get<double>();
  if (value == "inf") return HUGE_VAL;
  if (value == "-inf") return -HUGE_VAL;
  return value.get<double>();
}

std::string to_text(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  if (value.is_number_unsigned()) return fmt::to_string(value.get<std::uint64_t>());
  if (value.is_number()) return fmt::to_string(value.get<std::int64_t>());
  if (value.is_boolean()) return fmt::to_string(value.get<bool>());
  if (!value.is_array()) return "a table";
  std::string text;
  for (const Json& item : value) text += (text.empty() ? "" : ", ") + to_literal(item);
  return "[" + text + "]";
}

std::string to_literal(const Json& value) {
  const bool is_text = value.is_string() && value != "inf" && value != "-inf";
  return is_text ? '"' + value.get<std::string>() + '"' : to_text(value);
}

std::string short_literal(const Json& value) {
  constexpr std::size_t kLongest = 60;
  std::string literal = to_literal(value);
  if (literal.size() <= kLongest && literal.find('\n') == std::string::npos) return literal;
  return value.is_string() ? "a long text" : value.is_array() ? "a long list" : "a long mapping";
}

}  // namespace tacit
