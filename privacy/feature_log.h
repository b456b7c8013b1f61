// A log whose rows have features. Each cell is a number or a name by itself, so a column has no
// type that one user could change. Nothing here is private yet.
#pragma once

#include <bit>
#include <span>

#include "privacy/string_ids.h"

namespace tacit {

using User = std::uint32_t;

// A cell is a number of at most this size, or one of the doubles far above that stand for names.
// A missing value is the empty name.
constexpr double kLargestCell = 1e100;
constexpr std::uint64_t kNameBits = std::uint64_t{0x7FE} << 52U;

inline bool is_number_cell(double cell) { return cell <= kLargestCell; }
inline double name_cell(std::uint32_t id) { return std::bit_cast<double>(kNameBits | id); }
inline std::uint32_t name_id(double cell) {
  return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(cell));
}

// Where a row keeps what. The header alone decides it. The features come first.
struct LogLayout {
  int features = 0;
  int actions = 1;  // A name, or the numbers of a continuous action.
  bool is_continuous = false;
  bool is_sequential = false;
  bool has_propensity = false;

  bool needs_planning() const { return is_sequential || is_continuous; }

  int reward() const { return features + actions; }
  // In a sequential log, 1 where the episode ended. In another, the propensity or else 1.
  int mark() const { return reward() + 1; }
  int next() const { return reward() + 2; }
  int width() const { return next() + (is_sequential ? features : 0); }
};

struct UserFacts {
  std::uint32_t rows = 0;
  std::uint32_t episodes = 0;
  std::uint32_t lost_rows = 0;  // They lack an action, a reward or a propensity.
  // A number's comma may set thousands apart, or surely marks decimals.
  bool has_doubtful_comma = false, has_decimal_comma = false;
};

class FeatureLog {
 public:
  LogLayout layout;
  StringIds names;
  std::vector<UserFacts> users;

  explicit FeatureLog(const LogLayout& given) : layout(given) {}

  // Users' rows may come in any order. Returns the row's number.
  std::size_t add_row(User user, std::span<const double> cells);
  // After the last row.
  void sort_by_user();

  // In the order in which they came.
  std::span<const std::uint32_t> rows_of(User user) const {
    return std::span(order_).subspan(starts_[user], users[user].rows);
  }
  const double* row(std::size_t number) const {
    return &blocks_[number / kBlockRows][number % kBlockRows * layout.width()];
  }
  std::size_t rows() const { return order_.size(); }
  std::vector<User> all_users() const;

 private:
  static constexpr std::size_t kBlockRows = 4096;

  std::vector<std::vector<double>> blocks_;
  std::vector<std::uint32_t> order_;  // Until it is sorted, each row's user.
  std::vector<std::uint32_t> starts_;
};

}  // namespace tacit
