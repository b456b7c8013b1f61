// What other tools, or the user, call the columns that tacit reads.
#pragma once

#include <string>
#include <vector>

#include "tacit/value.h"

namespace tacit {

struct ColumnNames {
  Renames renames = {};
  // These also go by the names that other tools give them, where tacit's own is not there.
  std::vector<std::string> with_aliases = {};

  // Gives a header, whose names are keys, tacit's names.
  void apply(std::vector<std::string>& header) const;
};

// What the user has said about how files are to be read.
struct Reading {
  Renames renames = {};
  std::string encoding = {};  // As in Context.
};

// Whether tables of states and actions have a column of this name.
bool is_table_column(const std::string& name);

// As `patient` and `user_id` do.
bool names_a_person(std::string_view column);

}  // namespace tacit
