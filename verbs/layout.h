// Lays results out for a terminal.
#pragma once

#include "host/base/json.h"

namespace tacit {

// An aligned table, with the first row's members as its columns. Empty columns are left out.
std::string format_table(const Json& rows);

// The same within the terminal's width. Where that needs it, names take several lines and the table
// comes in parts, each of which repeats the columns before `first_value`.
std::string format_wide_table(const Json& rows, const std::string& first_value);

// A line per member.
std::string format_fields(const Json& object);
// Breaks long lines between words, and indents what follows a break.
std::string wrapped(const std::string& text, std::size_t indent = 0);

std::string format_duration(double seconds);

}  // namespace tacit
