// Rows, which are JSON objects, as CSV.
#pragma once

#include <string>
#include <vector>

#include "host/base/json.h"

namespace tacit {

// Quoted where need be.
std::string csv_cell(const std::string& text);
std::string csv_header(const std::vector<std::string>& columns);
// A member that the row lacks is an empty cell. A name that looks like a formula gets an
// apostrophe.
std::string csv_line(const std::vector<std::string>& columns, const Json& row);

}  // namespace tacit
