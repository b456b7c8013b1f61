// The columns that every kind of log shares.
#pragma once

#include "host/data/table/table_reader.h"

namespace tacit {

// Nothing if each row is a user. A guess here could overstate the guarantee, so there is none.
std::optional<std::size_t> user_column(const TableReader& table,
                                       const std::optional<std::string>& given);

// The column that was typed with this name, whatever tacit takes it for. Fails if there are two.
std::optional<std::size_t> typed_column(const TableReader& table, const std::string& name);

// `terminal` and `truncated`, of which a log may lack either.
struct EndColumns {
  explicit EndColumns(const TableReader& table);

  bool ends(bool is_terminal, bool timed_out) const {
    return is_terminal && (excludes_time_outs || !timed_out);
  }

  std::optional<std::size_t> terminal, truncated;
  // Gymnasium sets both of its flags where an episode truly ends on its last allowed step.
  bool excludes_time_outs;
};

}  // namespace tacit
