// Lays results out for a terminal.
#pragma once

#include "host/base/json.h"

namespace tacit {

// An aligned table, with the first row's members as its columns. Empty columns are left out.
std::string format_table(const Json& rows);

// A line per member.
std::string format_fields(const Json& object);
// Breaks long lines between words.
std::string wrapped(const std::string& text);

}  // namespace tacit
