// A table that is yet to be opened: a file's text, or columns in memory.
#pragma once

#include <memory>

#include "host/data/table/csv.h"
#include "host/data/table/memory_reader.h"

namespace tacit {

// The text or the table must outlive this, and the reader.
class TableSource {
 public:
  TableSource(std::string_view text, std::string file) : text_(text), file_(std::move(file)) {}
  explicit TableSource(const InputTable& table) : table_(&table) {}

  std::unique_ptr<TableReader> open(TableNeeds needs) const {
    if (table_ != nullptr) return std::make_unique<MemoryReader>(*table_, std::move(needs));
    return std::make_unique<CsvReader>(text_, file_, std::move(needs));
  }

 private:
  std::string_view text_;
  std::string file_;
  const InputTable* table_ = nullptr;
};

}  // namespace tacit
