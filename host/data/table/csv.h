// CSV as people save it: with commas, semicolons, tabs or spaces between cells, decimal commas, a
// title above the header, empty rows, columns in any order and case, and an index column or R's row
// names.
#pragma once

#include <functional>

#include "host/base/text_file.h"
#include "host/data/table/table_reader.h"

namespace tacit {

// The header is the first line that has the columns which are needed.
class CsvReader final : public TableReader {
 public:
  // `text` must outlive this.
  CsvReader(std::string_view text, std::string file, TableNeeds needs);
  // With little of the file in memory at a time. A row is then at most a mebibyte.
  CsvReader(TextStream& stream, std::string file, TableNeeds needs);

  bool next() override;
  const std::string& text(std::size_t column) const override { return cells_[column]; }

 private:
  void require_header(std::string_view text);
  // From the stream, until a whole row must be there.
  void refill();

  // `fits` is asked about each line, and each way to split it, as the header.
  bool find_header(std::string_view text, const std::function<bool()>& fits);
  bool find_header(std::string_view text, std::string_view separators,
                   const std::function<bool()>& fits);
  bool read_row();  // False if a quote is never closed.
  void drop_row_name();
  [[noreturn]] void fail_on_width(std::size_t line, std::size_t cells) const;
  bool read_quoted(std::string& cell);
  void refuse_swallowed_rows(std::string_view quoted, std::string_view after) const;

  TextStream* stream_ = nullptr;  // Until it has ended.
  std::string window_;
  std::string_view rest_;
  char separator_ = ',';
  std::size_t next_line_ = 1;
  std::vector<std::string> cells_;
  bool is_past_header_ = false;
  bool begins_with_quote_ = false;
  std::size_t rows_ = 0;
  std::size_t first_named_line_ = 0;  // If the rows have names, and the header no cell for them.
};

}  // namespace tacit
