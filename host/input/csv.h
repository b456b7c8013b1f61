// CSV as people save it: with commas, semicolons, tabs or spaces between cells, decimal commas, a
// title above the header, empty rows, columns in any order and case, and an index column or R's row
// names.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/text_file.h"
#include "host/input/columns.h"

namespace tacit {

// Every error is an InputError that names the file and the line.
class CsvReader {
 public:
  // The header is the first line that has all the `required` columns. `text` must outlive this.
  CsvReader(std::string_view text, std::string file, const std::vector<std::string>& required,
            ColumnNames names = {});
  // The same for users' logs, with little of the file in memory at a time. A row is then at most a
  // mebibyte, and an error quotes only the first few letters of a cell.
  CsvReader(TextStream& stream, std::string file, const std::vector<std::string>& required,
            ColumnNames names);
  // It is the first that has any of these, or else the last above the rows of numbers.
  static CsvReader with_any_of(std::string_view text, std::string file,
                               const std::vector<std::string>& columns, ColumnNames names);

  // In lower case, with underscores for spaces and hyphens. An index column's name is empty.
  const std::vector<std::string>& header() const { return header_; }
  const std::vector<std::string>& typed_header() const { return header_cells_; }
  std::optional<std::size_t> find(std::string_view name) const;
  // Fails if the user renamed one of these columns, and the file has it under neither name.
  void require_renamed(const std::vector<std::string>& columns) const;
  // Fails unless it has the column `theirs`.
  void require_column(const std::string& ours, const std::string& theirs) const;

  // Moves to the next row that is not empty.
  bool next();

  const std::string& text(std::size_t column) const { return cells_[column]; }
  double number(std::size_t column, const char* advice = "");  // Finite.
  bool flag(std::size_t column) const;                         // An empty cell is false.
  double weight(std::size_t column);  // A number of at least 0, or true or false.
  // The cell without the apostrophe that guards a formula. It must not be empty.
  std::string_view name(std::size_t column) const;

  std::size_t line() const { return line_; }
  std::string place() const;
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  struct Sighting {
    std::size_t line = 0;
    std::string cell;
  };

  CsvReader(std::string file, ColumnNames names)
      : file_(std::move(file)), names_(std::move(names)) {}

  void require_header(std::string_view text, const std::vector<std::string>& required);
  // From the stream, until a whole row must be there.
  void refill();

  // `fits` is asked about each line, and each way to split it, as header_.
  bool find_header(std::string_view text, const std::function<bool()>& fits);
  bool find_header(std::string_view text, std::string_view separators,
                   const std::function<bool()>& fits);
  [[noreturn]] void lack_header(std::string_view text, const std::string& lacks) const;
  bool read_row();  // False if a quote is never closed.
  void drop_row_name();
  [[noreturn]] void fail_on_width(std::size_t line, std::size_t cells) const;
  std::string quote_cell(std::string_view cell) const;
  bool read_quoted(std::string& cell);
  void refuse_swallowed_rows(std::string_view quoted, std::string_view after) const;
  void note_decimal_mark(const std::string& cell, bool is_comma);

  std::string file_;
  ColumnNames names_;
  TextStream* stream_ = nullptr;  // Until it has ended.
  std::size_t longest_quoted_ = 60;
  std::string window_;
  std::string_view rest_;
  char separator_ = ',';
  std::size_t line_ = 0;
  std::size_t next_line_ = 1;
  std::vector<std::string> header_, header_cells_, cells_;
  Sighting point_, comma_;
  bool comma_is_sure_ = false;
  bool begins_with_quote_ = false;
  std::size_t rows_ = 0;
  std::size_t first_named_line_ = 0;  // If the rows have names, and the header no cell for them.
};

// What tells one name from another: all of it, except that 1.0 is 1, as pandas and NumPy write it.
std::string spelling_of(std::string_view name);
// The same for all names that look alike: in lower case, with composed letters, and 01 as 1.
std::string name_key(std::string_view name);
// The same for a person, whose number may be too long for a double.
std::string user_key(std::string_view name);
// The form of a header's names.
std::string column_key(std::string_view name);

}  // namespace tacit
