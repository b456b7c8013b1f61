#include "host/report/frame.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

namespace tacit {

Frame::Cell Frame::encode(const std::string& column, const Json& value) {
  if (value.is_null()) return {};
  // A map may be named inf.
  if (value.is_number() || (column != "map" && (value == "inf" || value == "-inf"))) {
    return {0, to_double(value)};
  }
  const auto [found, is_new] = word_numbers_.try_emplace(to_text(value), words_.size());
  if (is_new) words_.push_back(found->first);
  return {found->second};
}

void Frame::add(const Json& row, const Json& shared) {
  for (const Json* part : {&row, &shared}) {
    for (auto item = part->begin(); item != part->end(); ++item) {
      std::vector<Cell>& column = columns_[item.key()];
      column.resize(size_);
      column.push_back(encode(item.key(), item.value()));
    }
  }
  ++size_;
}

Rows Frame::every() const {
  Rows rows(size_);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

Frame::Cell Frame::cell(std::uint32_t row, const std::string& column) const {
  const auto found = columns_.find(column);
  return found == columns_.end() || row >= found->second.size() ? Cell{} : found->second[row];
}

double Frame::number(std::uint32_t row, const std::string& column) const {
  const Cell own = cell(row, column);
  if (own.is_number()) return own.number;
  if (words_[own.word] == "true") return 1;
  return words_[own.word] == "false" ? 0 : NAN;
}

std::vector<double> Frame::numbers(const Rows& rows, const std::string& column) const {
  std::vector<double> values;
  for (const std::uint32_t row : rows) {
    if (const double value = number(row, column); !std::isnan(value)) values.push_back(value);
  }
  return values;
}

std::string Frame::text(Cell cell) const {
  return cell.is_number() ? fmt::format("{:.12g}", cell.number) : words_[cell.word];
}

Rows Frame::where(const Rows& rows, const std::string& column, const std::string& text) const {
  return where(rows, [&](std::uint32_t row) { return this->text(row, column) == text; });
}

Rows Frame::where(const Rows& rows, const std::function<bool(std::uint32_t)>& holds) const {
  Rows kept;
  std::copy_if(rows.begin(), rows.end(), std::back_inserter(kept), holds);
  return kept;
}

Rows Frame::like(const Rows& rows, const std::string& column, const std::string& text) const {
  return where(rows, [&](std::uint32_t row) {
    return cell(row, column).is_empty() || this->text(row, column) == text;
  });
}

std::map<Frame::Key, Rows> Frame::group(const Rows& rows,
                                        const std::vector<std::string>& columns) const {
  std::map<Key, Rows> groups;
  Key key(columns.size());
  for (const std::uint32_t row : rows) {
    for (std::size_t i = 0; i < columns.size(); ++i) key[i] = cell(row, columns[i]);
    groups[key].push_back(row);
  }
  return groups;
}

bool Frame::varies(const Rows& rows, const std::string& column) const {
  return std::any_of(rows.begin(), rows.end(), [&](std::uint32_t row) {
    return !(cell(row, column) == cell(rows[0], column));
  });
}

}  // namespace tacit
