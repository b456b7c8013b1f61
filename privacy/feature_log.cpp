#include "privacy/feature_log.h"

#include <numeric>

namespace tacit {

std::size_t FeatureLog::add_row(User user, std::span<const double> cells) {
  constexpr std::size_t kMostRows = 1'000'000'000;
  constexpr std::size_t kMostNames = 60'000'000;  // Each must fit a float.
  if (order_.size() == kMostRows || names.size() > kMostNames)
    throw std::length_error("a log has at most a billion rows, and 60 million names");
  if (order_.size() % kBlockRows == 0) blocks_.emplace_back().reserve(kBlockRows * cells.size());
  blocks_.back().insert(blocks_.back().end(), cells.begin(), cells.end());
  ++users[user].rows;
  order_.push_back(user);
  return order_.size() - 1;
}

void FeatureLog::sort_by_user() {
  starts_.assign(1, 0);
  for (const UserFacts& user : users) starts_.push_back(starts_.back() + user.rows);
  std::vector<std::uint32_t> next = starts_;
  std::vector<std::uint32_t> sorted(order_.size());
  for (std::uint32_t row = 0; row < order_.size(); ++row) sorted[next[order_[row]]++] = row;
  order_ = std::move(sorted);
}

std::vector<User> FeatureLog::all_users() const {
  std::vector<User> all(users.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace tacit
