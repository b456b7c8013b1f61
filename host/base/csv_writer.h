// Rows, which are JSON objects, as CSV.
#pragma once

#include <string>
#include <vector>

#include "host/base/json.h"

namespace tacit {

// Quoted where need be.
std::string csv_cell(const std::string& text);
// The same for a user's name. One that a spreadsheet would run as a formula gets an apostrophe.
std::string csv_name(const std::string& name);
// Without that apostrophe.
std::string_view unguarded(std::string_view name);
std::string csv_header(const std::vector<std::string>& columns);
// A member that the row lacks is an empty cell. A name that looks like a formula gets an
// apostrophe.
std::string csv_line(const std::vector<std::string>& columns, const Json& row);

}  // namespace tacit
