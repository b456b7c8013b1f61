// The ways in which one number or one name is written.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tacit {

// It may have a decimal comma, a plus, or Unicode's minus.
std::optional<double> typed_number(std::string_view text);
// As in 1,250, where the comma may also set thousands apart.
bool could_be_thousands(const std::string& cell);

// What tells one name from another: all of it, except that 1.0 is 1, as pandas and NumPy write it.
std::string spelling_of(std::string_view name);
// The same for all names that look alike: in lower case, with composed letters, 01 as 1, and a
// date in one form.
std::string name_key(std::string_view name);
// The same for a person, whose number may be too long for a double.
std::string user_key(std::string_view name);
// The form of a header's names.
std::string column_key(std::string_view name);

}  // namespace tacit
