// Rows, which are JSON objects, as CSV and as text for a terminal.
#pragma once

#include <string>
#include <vector>

#include "host/results/json.h"

namespace tacit {

// Quoted where need be.
std::string csv_cell(const std::string& text);
std::string csv_header(const std::vector<std::string>& columns);
// A member that the row lacks is an empty cell. A name that looks like a formula gets an
// apostrophe.
std::string csv_line(const std::vector<std::string>& columns, const Json& row);

// Rounded for reading; an undefined value is a dash.
std::string format_cell(const Json& value);

// An aligned table, with the first row's members as its columns. Empty columns are left out.
std::string format_table(const Json& rows);

// A line per member.
std::string format_fields(const Json& object);

}  // namespace tacit
