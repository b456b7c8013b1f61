#include "host/data/table/csv.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/stop_scope.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/data/table/spelling.h"

namespace tacit {
namespace {

constexpr std::size_t kMaxTitleLines = 100;
constexpr std::size_t kMaxColumns = 100'000;
constexpr std::size_t kLongestStreamedRow = kMebibyte;

struct LineAboveNumbers {
  std::size_t number = 0;
  bool is_split = false;  // The row below it has more than one cell.
};

bool has_number(std::string_view line) {
  const std::string_view marks =
      line.find_first_of(",;\t|") == std::string_view::npos ? " " : ",;\t|";
  for (std::size_t first = 0, end = 0; first < line.size(); first = end + 1) {
    end = std::min(line.find_first_of(marks, first), line.size());
    const std::string cell = replaced(trim(line.substr(first, end - first)), "\"", "");
    if (typed_number(cell) || lower_case(cell) == "true" || lower_case(cell) == "false")
      return true;
    // A title may have a date too, but not as its first cell.
    if (first == 0 && end < line.size() && parse_moment(cell)) return true;
  }
  return false;
}

// The last line of text alone before the first row with a number.
LineAboveNumbers line_above_numbers(std::string_view text) {
  std::size_t above = 0;
  for (std::size_t number = 1; number <= kMaxTitleLines && !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line = trim(line.substr(0, line.find_last_not_of(",;\t| \"") + 1));
    if (line.empty()) continue;
    if (!has_number(line)) {
      above = number;
    } else if (above > 0) {
      return {above, line.find_first_of(",;\t| ") != std::string_view::npos};
    }
  }
  return {};
}

// From 0 or from 1, beside any names. Fewer than three numbers could as well be a row. Times of
// day are no numbers, and so count too.
bool counts_columns(const std::vector<std::string>& header) {
  const auto is_time = [](const std::string& name) { return name.find(':') < 3; };
  if (header.size() > 2 && std::ranges::all_of(header, is_time)) return true;
  std::vector<double> numbers;
  for (const std::string& name : header) {
    if (const auto number = parse_number(name)) numbers.push_back(*number);
  }
  const auto is_out_of_step = [](double left, double right) { return right != left + 1; };
  return numbers.size() > 2 && (numbers[0] == 0 || numbers[0] == 1) &&
         std::ranges::adjacent_find(numbers, is_out_of_step) == numbers.end();
}

std::size_t named_width(const std::vector<std::string>& header) {
  return header.rend() -
         std::find_if_not(header.rbegin(), header.rend(), std::mem_fn(&std::string::empty));
}

}  // namespace

CsvReader::CsvReader(std::string_view text, std::string file, TableNeeds needs)
    : TableReader({std::move(file)}, std::move(needs)) {
  require_header(text);
}

CsvReader::CsvReader(TextStream& stream, std::string file, TableNeeds needs)
    : TableReader({std::move(file)}, std::move(needs)), stream_(&stream) {
  refill();
  require_header(rest_);
}

void CsvReader::refill() {
  if (stream_ == nullptr || rest_.size() > kLongestStreamedRow) return;
  window_.erase(0, window_.size() - rest_.size());
  while (stream_ != nullptr && window_.size() < 4 * kLongestStreamedRow) {
    if (!stream_->append_to(window_)) stream_ = nullptr;
  }
  rest_ = window_;
}

void CsvReader::require_header(std::string_view text) {
  const std::vector<std::string>& required = needs().required;
  const auto holding = [&](const std::vector<std::string>& names, std::size_t least) {
    return find_header(text, [&] { return header().size() >= 2 && count_held(names) >= least; });
  };
  if (!required.empty() && !needs().telling.empty() && holding(needs().telling, 2))
    return require_columns();
  // A header that lacks some columns is found too, so that the error can name those.
  for (std::size_t least = required.size(); least > 0 && 2 * least >= required.size(); --least) {
    if (holding(required, least)) return require_columns();
  }
  if (needs().may_count_columns &&
      find_header(text, [&] { return line_ == 1 && counts_columns(typed_header()); }))
    return;
  if (required.empty()) {
    const LineAboveNumbers above = line_above_numbers(text);
    const auto has_names = [&] {
      return line_ == above.number && (header().size() >= 2 || !above.is_split);
    };
    if (holding(needs().telling, 1) || find_header(text, has_names)) return;
  }
  const std::string_view first = trim(text).substr(0, trim(text).find('\n'));
  throw InputError(
      origin().at(1),
      fmt::format("no header has {}; {}",
                  required.empty()       ? "names above numbers"
                  : required.size() == 1 ? "the column " + required[0] + " and another"
                                         : fmt::format("the columns {}", fmt::join(required, ", ")),
                  first.empty() ? "the file is empty"
                                : "the file begins with " + quote_cell(first) +
                                      (needs().may_count_columns
                                           ? ". Add a first line that names the columns"
                                           : ". For other names, give --rename OURS=THEIRS")));
}

bool CsvReader::find_header(std::string_view text, const std::function<bool()>& fits) {
  // Spaces come last, since a title has them too.
  is_past_header_ = find_header(text, ",;\t|", fits) || find_header(text, " ", fits);
  return is_past_header_;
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
      set_header(cells_);
      if (fits()) return true;
    }
  }
  return false;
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
    return separator_ != ' ' && header().size() > 2 &&
           std::cmp_equal(std::count(line.begin(), line.end(), separator_) + 1, header().size());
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
    if (is_past_header_ && cell.find('\n') != std::string::npos) refuse_swallowed_rows(cell, bare);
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
  const bool has_name = cells_.size() == header().size() + 1 &&
                        (cells_[0] == std::to_string(rows_) ||
                         (begins_with_quote_ && (is_count || separator_ != ',')));
  if (rows_ == 1 && (!has_name || cells_.back().empty())) return;
  if (rows_ == 1) first_named_line_ = line_;
  if (!has_name) fail_on_width(first_named_line_, header().size() + 1);
  cells_.erase(cells_.begin());
}

void CsvReader::fail_on_width(std::size_t line, std::size_t cells) const {
  throw InputError(
      origin().at(line),
      fmt::format("this row has {} cells, and the header has {}{}", cells,
                  named_width(typed_header()),
                  separator_ == ',' ? "; a decimal comma needs quotes or semicolons" : ""));
}

bool CsvReader::next() {
  stop_if_requested();
  // In a table of numbers a row's place has a meaning, so no row may be passed over.
  const bool keeps_places = needs().may_count_columns;
  std::size_t gap_line = 0;
  for (refill(); !rest_.empty(); refill()) {
    if (!read_row()) fail("a quote opens here and is never closed");
    if (stream_ != nullptr && rest_.empty()) fail("a row is at most a mebibyte long");
    // Files that were joined end to end repeat their header.
    if (cells_ == typed_header() && !(keeps_places && counts_columns(cells_))) continue;
    if (std::all_of(cells_.begin(), cells_.end(), std::mem_fn(&std::string::empty))) {
      if (keeps_places && gap_line == 0 && cells_.size() >= header().size()) gap_line = line_;
      continue;
    }
    if (gap_line != 0)
      throw InputError(origin().at(gap_line), "this row is empty; fill the gap, or remove the row");
    drop_row_name();
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() > named_width(typed_header())) fail_on_width(line_, cells_.size());
    cells_.resize(header().size());
    return true;
  }
  if (separator_ != ';') refuse_doubtful_commas();
  return false;
}

}  // namespace tacit
