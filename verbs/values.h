// Between the library's values and the JSON that the host works in.
#pragma once

#include "host/base/json_value.h"
#include "host/sweep/settings/study_file.h"
#include "tacit/sweep.h"
#include "tacit/value.h"

namespace tacit {

Json as_json(const Value& value);

// A row is an object, and all have the same members.
Json as_rows(const Table& table);
Table as_table(const Json& rows);

std::vector<Assignment> as_assignments(const Overrides& overrides);

// Each text is KEY=VALUE. Throws InputError.
Overrides parse_overrides(const std::vector<std::string>& texts);

// The values between the separators, each as for a setting.
Json parse_values(const std::string& text, char separator);

// Where a table with this header has one of tacit's columns, after the settings' renames.
std::optional<std::size_t> place_of_column(const std::string& ours, std::vector<std::string> header,
                                           const Overrides& settings);

}  // namespace tacit
