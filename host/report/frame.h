// Rows held by column, so that a large sweep fits in little memory, and ways to select among them.
#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "host/base/json.h"

namespace tacit {

using Rows = std::vector<std::uint32_t>;

class Frame {
 public:
  // A number, or one of the frame's words. Words sort as they first appeared, after the numbers.
  struct Cell {
    int word = 1;  // 0 for a number, and 1 for the empty word.
    double number = 0;

    bool is_number() const { return word == 0; }
    bool is_empty() const { return word == 1; }
    bool operator==(const Cell& other) const {
      return word == other.word && number == other.number;
    }
    bool operator<(const Cell& other) const {
      return word != other.word ? word < other.word : number < other.number;
    }
  };
  using Key = std::vector<Cell>;

  // The members of `shared` are the row's too, and win over its own.
  void add(const Json& row, const Json& shared = Json::object());

  // Those that are shown: every row, until show_only is called.
  Rows all() const { return shown_ ? *shown_ : every(); }
  Rows every() const;
  void show_only(Rows rows) { shown_ = std::move(rows); }

  // A column that no row has is empty throughout.
  Cell cell(std::uint32_t row, const std::string& column) const;
  double number(std::uint32_t row, const std::string& column) const;  // NaN if it is none.
  std::vector<double> numbers(const Rows& rows, const std::string& column) const;  // Without NaN.
  std::string text(Cell cell) const;
  std::string text(std::uint32_t row, const std::string& column) const {
    return text(cell(row, column));
  }

  Rows where(const Rows& rows, const std::string& column, const std::string& text) const;
  Rows where(const Rows& rows, const std::function<bool(std::uint32_t)>& holds) const;
  // Those that have this text there, or none.
  Rows like(const Rows& rows, const std::string& column, const std::string& text) const;
  std::map<Key, Rows> group(const Rows& rows, const std::vector<std::string>& columns) const;
  bool varies(const Rows& rows, const std::string& column) const;

 private:
  Cell encode(const std::string& column, const Json& value);

  std::uint32_t size_ = 0;
  std::optional<Rows> shown_;
  std::unordered_map<std::string, std::vector<Cell>> columns_;
  std::vector<std::string> words_ = {"", ""};
  std::unordered_map<std::string, int> word_numbers_;
};

}  // namespace tacit
