#include "host/input/csv.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/stop_scope.h"
#include "host/base/csv_writer.h"
#include "host/base/error.h"
#include "host/base/text.h"

namespace tacit {
namespace {

constexpr std::size_t kMaxTitleLines = 100;
constexpr std::size_t kMaxColumns = 100'000;
constexpr std::size_t kLongestStreamedRow = kMebibyte;

std::optional<double> typed_number(std::string_view text) {
  if (const auto plain = parse_number(text)) return plain;
  std::string cleaned(text.substr(text.starts_with('+') ? 1 : 0));
  if (cleaned.starts_with("−")) cleaned.replace(0, std::string_view("−").size(), "-");
  std::replace(cleaned.begin(), cleaned.end(), ',', '.');
  return parse_number(cleaned);
}

// 90% becomes 90e-2, which reads as the very number that 0.9 does.
std::string without_percent(const std::string& cell) {
  return std::string(trim(std::string_view(cell).substr(0, cell.size() - 1))) + "e-2";
}

// As in 1,250, where the comma may also set thousands apart.
bool could_be_thousands(const std::string& cell) {
  const std::size_t first = cell.find_first_of("0123456789");
  const std::size_t comma = cell.find(',');
  return first < comma && comma - first <= 3 && cell[first] != '0' && cell.size() == comma + 4;
}

struct LineAboveNumbers {
  std::size_t number = 0;
  bool is_split = false;  // The row below it has more than one cell.
};

// The last line with text before the first that ends in a number.
LineAboveNumbers line_above_numbers(std::string_view text) {
  constexpr std::string_view kAroundCells = ",;\t| \"";
  std::size_t above = 0;
  for (std::size_t number = 1; number <= kMaxTitleLines && !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line = trim(line.substr(0, line.find_last_not_of(kAroundCells) + 1));
    if (typed_number(line.substr(line.find_last_of(kAroundCells) + 1)))
      return {above, line.find_first_of(",;\t| ") != std::string_view::npos};
    if (!line.empty()) above = number;
  }
  return {};
}

std::size_t named_width(const std::vector<std::string>& header) {
  return header.rend() -
         std::find_if_not(header.rbegin(), header.rend(), std::mem_fn(&std::string::empty));
}

bool is_index_column(const std::string& name) {
  return name == "index" || name == "level_0" || name.starts_with("unnamed:");
}

}  // namespace

std::string name_key(std::string_view name) {
  const double number = typed_number(name).value_or(0.5);
  const bool whole = number == std::floor(number) && std::abs(number) < 1e15;
  // A name such as 1e3 or 1,000 is not a way to write a count, but NumPy's 1.000e+03 is.
  const std::size_t exponent = name.find_first_of("eE");
  if (whole && (exponent == std::string_view::npos || name[exponent + 1] == '+') &&
      (name.find(',') == std::string_view::npos || !could_be_thousands(std::string(name)))) {
    return std::to_string(static_cast<std::int64_t>(number));
  }
  return folded(name);
}

std::string user_key(std::string_view name) {
  name = trim(name);
  const std::size_t end = std::min(name.find_first_not_of("0123456789"), name.size());
  const bool is_whole =
      end > 0 && (end == name.size() || (name[end] == '.' && name.find_first_not_of('0', end + 1) ==
                                                                 std::string_view::npos));
  if (!is_whole) return name_key(name);
  const std::size_t first = std::min(name.find_first_not_of('0'), end - 1);
  return std::string(name.substr(first, end - first));
}

std::string spelling_of(std::string_view name) {
  if (name.find_first_of(".,") == std::string_view::npos) return std::string(name);
  std::string key = name_key(name);
  return key.find_first_not_of("-0123456789") == std::string::npos ? key : std::string(name);
}

std::string column_key(std::string_view name) {
  std::string key = name_key(unguarded(name));
  std::replace(key.begin(), key.end(), ' ', '_');
  if (!key.empty()) std::replace(key.begin() + 1, key.end(), '-', '_');
  return key;
}

CsvReader::CsvReader(std::string_view text, std::string file,
                     const std::vector<std::string>& required, ColumnNames names)
    : CsvReader(std::move(file), std::move(names)) {
  require_header(text, required);
}

CsvReader::CsvReader(TextStream& stream, std::string file, const std::vector<std::string>& required,
                     ColumnNames names)
    : CsvReader(std::move(file), std::move(names)) {
  stream_ = &stream;
  longest_quoted_ = 8;
  refill();
  require_header(rest_, required);
}

void CsvReader::refill() {
  if (stream_ == nullptr || rest_.size() > kLongestStreamedRow) return;
  window_.erase(0, window_.size() - rest_.size());
  while (stream_ != nullptr && window_.size() < 4 * kLongestStreamedRow) {
    if (!stream_->append_to(window_)) stream_ = nullptr;
  }
  rest_ = window_;
}

void CsvReader::require_header(std::string_view text, const std::vector<std::string>& required) {
  const auto has_all = [&] {
    return header_.size() >= 2 &&
           std::all_of(required.begin(), required.end(),
                       [&](const std::string& name) { return find(name).has_value(); });
  };
  if (find_header(text, has_all)) return;
  lack_header(text,
              fmt::format("the column{} {}{}", required.size() > 1 ? "s" : "",
                          fmt::join(required, ", "), required.size() > 1 ? "" : " and another"));
}

CsvReader CsvReader::with_any_of(std::string_view text, std::string file,
                                 const std::vector<std::string>& columns, ColumnNames names) {
  CsvReader csv(std::move(file), std::move(names));
  const auto has_any = [&] {
    return csv.header_.size() >= 2 &&
           std::any_of(columns.begin(), columns.end(),
                       [&](const std::string& name) { return csv.find(name).has_value(); });
  };
  const LineAboveNumbers above = line_above_numbers(text);
  const auto has_names = [&] {
    return csv.line_ == above.number && (csv.header_.size() >= 2 || !above.is_split);
  };
  if (csv.find_header(text, has_any) || csv.find_header(text, has_names)) return csv;
  csv.lack_header(text,
                  fmt::format("the column {}, or names above numbers", fmt::join(columns, " or ")));
}

void CsvReader::lack_header(std::string_view text, const std::string& lacks) const {
  const std::string_view first = trim(text).substr(0, trim(text).find('\n'));
  throw InputError(at_line(file_, 1),
                   fmt::format("no header has {}; {}", lacks,
                               first.empty() ? "the file is empty"
                                             : "the file begins with " + quote_cell(first) +
                                                   ". For other names, give --rename OURS=THEIRS"));
}

bool CsvReader::find_header(std::string_view text, const std::function<bool()>& fits) {
  // Spaces come last, since a title has them too.
  if (!find_header(text, ",;\t|", fits) && !find_header(text, " ", fits)) return false;
  header_cells_ = cells_;
  for (std::string& name : header_) {
    if (is_index_column(name)) name.clear();
  }
  std::vector<std::string> sorted = header_;
  std::erase_if(sorted, [&](const std::string& name) {
    return name.empty() || (names_.may_name_actions && !is_table_column(name));
  });
  std::sort(sorted.begin(), sorted.end());
  const auto twice = std::adjacent_find(sorted.begin(), sorted.end());
  if (twice == sorted.end()) return true;
  const auto first = std::find(header_.begin(), header_.end(), *twice);
  const std::string& one = cells_[first - header_.begin()];
  const std::string& other = cells_[std::find(first + 1, header_.end(), *twice) - header_.begin()];
  if (column_key(one) == column_key(other)) fail("two columns are named " + quote(*twice));
  fail(fmt::format("two columns mean {}: {} and {}. Choose one with --rename {}=NAME",
                   quote(*twice), quote(one), quote(other), *twice));
}

bool CsvReader::find_header(std::string_view text, std::string_view separators,
                            const std::function<bool()>& fits) {
  for (std::size_t number = 1; number <= kMaxTitleLines && !text.empty(); ++number) {
    // NumPy writes its header as a comment.
    const std::string_view onwards = text.substr(text.starts_with('#') ? 1 : 0);
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
    for (const char separator : separators) {
      separator_ = separator;
      rest_ = onwards;
      next_line_ = number;
      if (!read_row()) continue;
      header_.clear();
      for (const std::string& cell : cells_) header_.push_back(column_key(cell));
      names_.apply(header_);
      if (fits()) return true;
    }
  }
  return false;
}

std::optional<std::size_t> CsvReader::find(std::string_view name) const {
  const auto found = std::find(header_.begin(), header_.end(), name);
  if (found == header_.end()) return std::nullopt;
  return found - header_.begin();
}

void CsvReader::require_renamed(const std::vector<std::string>& columns) const {
  for (const auto& [ours, theirs] : names_.renames) {
    const std::string name = column_key(ours);
    if (std::count(columns.begin(), columns.end(), name) > 0 && !find(name))
      require_column(ours, theirs);
  }
}

void CsvReader::require_column(const std::string& ours, const std::string& theirs) const {
  const auto is_theirs = [&](const std::string& cell) {
    return column_key(cell) == column_key(theirs);
  };
  if (std::none_of(header_cells_.begin(), header_cells_.end(), is_theirs))
    fail(fmt::format("--rename {}={}: {}", ours, theirs, unknown("column", theirs, header_cells_)));
}

bool CsvReader::read_quoted(std::string& cell) {
  while (rest_.starts_with('"')) {
    const std::size_t end = rest_.find('"', 1);
    if (end == std::string_view::npos) return false;
    cell += rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    if (rest_.starts_with('"')) cell += '"';
  }
  next_line_ += std::count(cell.begin(), cell.end(), '\n');
  return true;
}

// Two stray quotes, as in free text that was not escaped, would make one cell of all the rows
// between.
void CsvReader::refuse_swallowed_rows(std::string_view quoted, std::string_view after) const {
  const auto lines = split(quoted, '\n');
  const auto is_row = [&](std::string_view line) {
    return separator_ != ' ' && header_.size() > 2 &&
           std::cmp_equal(std::count(line.begin(), line.end(), separator_) + 1, header_.size());
  };
  if (trim(after).empty() && std::none_of(lines.begin() + 1, lines.end(), is_row)) return;
  fail(
      fmt::format("a quote opens here and closes on line {}, so the rows between would be lost. "
                  "Put a cell that has a quote in quotes, and double its own",
                  next_line_ - 1));
}

bool CsvReader::read_row() {
  line_ = next_line_++;
  cells_.clear();
  begins_with_quote_ = rest_.starts_with('"');
  for (char ending = separator_; ending == separator_;) {
    if (cells_.size() == kMaxColumns) fail(fmt::format("a row has at most {} cells", kMaxColumns));
    std::string& cell = cells_.emplace_back();
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!read_quoted(cell)) return false;
    const char* end = rest_.data();
    const char* const last = end + rest_.size();
    while (end != last && *end != separator_ && *end != '\n') ++end;
    const std::string_view bare(rest_.data(), end);
    if (!header_cells_.empty() && cell.find('\n') != std::string::npos)
      refuse_swallowed_rows(cell, bare);
    cell = std::string(trim(cell.empty() ? bare : std::string_view(cell.append(bare))));
    ending = end == last ? '\n' : *end;
    rest_.remove_prefix(bare.size() + (end == last ? 0 : 1));
  }
  return true;
}

// R's write.table begins each row with a name, for which the header has no cell. A bare decimal
// comma also makes a row one longer, so the name must be the row's number, or in quotes.
void CsvReader::drop_row_name() {
  ++rows_;
  if (rows_ > 1 && first_named_line_ == 0) return;
  const bool is_count = cells_[0].find_first_not_of("0123456789") == std::string::npos;
  const bool has_name = cells_.size() == header_.size() + 1 &&
                        (cells_[0] == std::to_string(rows_) ||
                         (begins_with_quote_ && (is_count || separator_ != ',')));
  if (rows_ == 1 && (!has_name || cells_.back().empty())) return;
  if (rows_ == 1) first_named_line_ = line_;
  if (!has_name) fail_on_width(first_named_line_, header_.size() + 1);
  cells_.erase(cells_.begin());
}

void CsvReader::fail_on_width(std::size_t line, std::size_t cells) const {
  throw InputError(
      at_line(file_, line),
      fmt::format("this row has {} cells, and the header has {}{}", cells, named_width(header_),
                  separator_ == ',' ? "; a decimal comma needs quotes or semicolons" : ""));
}

bool CsvReader::next() {
  stop_if_requested();
  for (refill(); !rest_.empty(); refill()) {
    if (!read_row()) fail("a quote opens here and is never closed");
    if (stream_ != nullptr && rest_.empty()) fail("a row is at most a mebibyte long");
    // Files that were joined end to end repeat their header.
    if (cells_ == header_cells_) continue;
    if (std::all_of(cells_.begin(), cells_.end(), std::mem_fn(&std::string::empty))) continue;
    drop_row_name();
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() > named_width(header_)) fail_on_width(line_, cells_.size());
    cells_.resize(header_.size());
    return true;
  }
  if (comma_.line > 0 && !comma_is_sure_ && separator_ != ';') {
    throw InputError(at_line(file_, comma_.line),
                     quote_cell(comma_.cell) +
                         " is ambiguous: its comma may mark decimals or thousands. Write it with "
                         "a decimal point, or without the comma");
  }
  return false;
}

void CsvReader::note_decimal_mark(const std::string& cell, bool is_comma) {
  Sighting& own = is_comma ? comma_ : point_;
  const Sighting& other = is_comma ? point_ : comma_;
  if (other.line > 0) {
    fail(
        fmt::format("{} and line {}'s {} use different decimal marks, so one may set thousands "
                    "apart; write both with a decimal point alone",
                    quote_cell(cell), other.line, quote_cell(other.cell)));
  }
  if (own.line == 0) own = {line_, cell};
  comma_is_sure_ = comma_is_sure_ || (is_comma && !could_be_thousands(cell));
}

double CsvReader::number(std::size_t column, const char* advice) {
  const std::string& cell = cells_[column];
  const std::optional<double> value =
      cell.ends_with('%') ? typed_number(without_percent(cell)) : typed_number(cell);
  if (!value || !std::isfinite(*value)) {
    fail(fmt::format("column {} needs a finite number, and {}{}", quote(header_cells_[column]),
                     cell.empty() ? "is empty" : "has " + quote_cell(cell),
                     cell.empty() ? "" : advice));
  }
  if (const std::size_t mark = cell.find_first_of(".,"); mark != std::string::npos) {
    note_decimal_mark(cell, cell[mark] == ',');
  }
  return *value;
}

bool CsvReader::flag(std::size_t column) const {
  const std::string word = name_key(cells_[column]);
  if (word == "1" || word == "true" || word == "t" || word == "yes") return true;
  if (word.empty() || word == "0" || word == "false" || word == "f" || word == "no") return false;
  fail(fmt::format("column {} needs true, false, 1 or 0, and has {}", quote(header_cells_[column]),
                   quote_cell(cells_[column])));
}

double CsvReader::weight(std::size_t column) {
  if (!typed_number(cells_[column]) && !cells_[column].ends_with('%')) return flag(column) ? 1 : 0;
  const double value = number(column);
  if (value < 0) fail("column " + quote(header_cells_[column]) + " cannot be negative");
  return value;
}

std::string_view CsvReader::name(std::size_t column) const {
  if (cells_[column].empty()) fail("column " + quote(header_cells_[column]) + " is empty");
  return unguarded(cells_[column]);
}

std::string CsvReader::quote_cell(std::string_view cell) const {
  return quote(cell, longest_quoted_);
}

std::string CsvReader::place() const { return at_line(file_, line_); }

void CsvReader::fail(const std::string& cause) const { throw InputError(place(), cause); }

}  // namespace tacit
