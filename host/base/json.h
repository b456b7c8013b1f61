// Settings, rows and answers are all JSON values. JSON has neither infinity nor NaN, so the one is
// written "inf" and the other, which means "undefined", is null.
#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

namespace tacit {

using Json = nlohmann::ordered_json;

// Whether its brackets go deeper than kMaxNesting.
bool nests_too_deep(std::string_view json);
std::string too_deep();  // Says so.
// A discarded value for such a text, and for one that is not JSON.
Json parse_json(std::string_view text);

Json json_number(double value);
// To six digits, which are more than a curve needs and keep a folder small. Null unless finite.
Json rounded(double value);
double to_double(const Json& value);

// As a cell of a CSV file, before quoting. A number reads back to the same bits.
std::string to_text(const Json& value);

// As a study would write it, with text in quotes.
std::string to_literal(const Json& value);
// For an error. A long value is only described, since it may be somebody's data.
std::string short_literal(const Json& value);

}  // namespace tacit
