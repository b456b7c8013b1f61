// A table of plain numbers for a world to read, such as a row of 24 loads for each day.
#pragma once

#include <string>
#include <vector>

#include "host/data/table/table_source.h"

namespace tacit {

constexpr std::size_t kMaxTableNumbers = 10'000'000;

struct NumberTable {
  std::vector<float> cells = {};  // [row][column], in the file's order.
  int rows = 0, columns = 0;
  std::vector<std::string> labels = {};  // Columns of text or dates, which are left out.
};

// Throws InputError.
NumberTable read_number_table(const TableSource& source);

}  // namespace tacit
