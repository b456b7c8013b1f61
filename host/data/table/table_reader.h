// The one way in for tables: named columns of typed cells, a row at a time, from a file or from
// memory. A cell is checked only when it is read, so a column that is not used can hold anything.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/data/table/columns.h"
#include "host/data/table/moments.h"
#include "host/data/table/origin.h"

namespace tacit {

struct TableNeeds {
  std::vector<std::string> required;
  ColumnNames names = {};
  // Columns by which a file's header is known, where none is required or any two will do.
  std::vector<std::string> telling = {};
  bool is_secret = false;          // An error then quotes only the first few letters of a cell.
  bool may_count_columns = false;  // A first line such as 0,1,2 is then a header, as from pandas.
};

// Every error is an InputError that names the table and the row.
class TableReader {
 public:
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;
  virtual ~TableReader() = default;

  // In lower case, with underscores for spaces and hyphens. An index column's name is empty.
  const std::vector<std::string>& header() const { return header_; }
  const std::vector<std::string>& typed_header() const { return typed_header_; }
  // Fails if two columns have this name.
  std::optional<std::size_t> find(std::string_view name) const;
  // Fails unless it has all of these.
  void require_columns(const std::vector<std::string>& names) const;
  // Fails if the user renamed one of these columns, and the table has it under neither name.
  void require_renamed(const std::vector<std::string>& columns) const;
  // Fails unless it has the column `theirs`.
  void require_column(const std::string& ours, const std::string& theirs) const;

  // Moves to the next row that is not empty.
  virtual bool next() = 0;

  // False where asking for the cell's text would fail.
  virtual bool is_readable(std::size_t /*column*/) const { return true; }
  virtual const std::string& text(std::size_t column) const = 0;  // Empty if the cell is missing.
  virtual std::optional<Moment> moment(std::size_t column) const;
  // Perhaps infinite, and with no check of its decimal mark. True is 1, and false is 0.
  // `has_comma` is set where the number is text with a comma in it.
  std::optional<double> loose_number(std::size_t column, bool* has_comma = nullptr) const;
  double number(std::size_t column, const char* advice = "");  // Finite.
  std::optional<bool> loose_flag(std::size_t column) const;
  bool flag(std::size_t column) const;  // An empty cell is false.
  double weight(std::size_t column);    // A number of at least 0, or a flag.
  // The cell without the apostrophe that guards a formula. It must not be empty.
  std::string_view name(std::size_t column) const;

  const Origin& origin() const { return origin_; }
  std::size_t line() const { return line_; }
  std::string quote_cell(std::string_view cell) const;
  [[noreturn]] void fail(const std::string& cause) const;

 protected:
  TableReader(Origin origin, TableNeeds needs)
      : origin_(std::move(origin)), needs_(std::move(needs)) {}

  // Nothing where the cell is text, or missing.
  virtual std::optional<double> stored_number(std::size_t /*column*/) const { return {}; }

  const TableNeeds& needs() const { return needs_; }
  void set_header(const std::vector<std::string>& typed);
  std::size_t count_held(const std::vector<std::string>& names) const;
  void require_columns() const { require_columns(needs_.required); }
  // After the last row.
  void refuse_doubtful_commas() const;

  std::size_t line_ = 0;

 private:
  struct MarkSeen {
    std::size_t line = 0;
    std::string cell;
  };

  void note_decimal_mark(const std::string& cell, bool is_comma);

  Origin origin_;
  TableNeeds needs_;
  std::vector<std::string> header_, typed_header_;
  MarkSeen point_, comma_;
  bool comma_is_sure_ = false;
};

}  // namespace tacit
