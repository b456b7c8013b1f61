// Reads a table that a program holds in memory.
#pragma once

#include "host/data/table/table_reader.h"
#include "tacit/input_table.h"

namespace tacit {

class MemoryReader final : public TableReader {
 public:
  // `table` must outlive this.
  MemoryReader(const InputTable& table, TableNeeds needs);

  bool next() override;
  bool is_readable(std::size_t column) const override;
  const std::string& text(std::size_t column) const override;
  std::optional<Moment> moment(std::size_t column) const override;

  double share_read() const { return static_cast<double>(line_) / static_cast<double>(rows_); }

 private:
  std::optional<double> stored_number(std::size_t column) const override;
  bool is_missing(const InputColumn& column) const;
  bool is_empty_row() const;

  std::vector<std::vector<const InputColumn*>> parts_;  // In the header's order, or null.
  std::size_t rows_ = 0;
  std::size_t part_ = 0, row_ = 0;  // The row counts within the part.
  mutable std::vector<std::string> texts_;
};

}  // namespace tacit
