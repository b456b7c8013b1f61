// Counts the transitions in users' logs so that no user adds more than 1 in L2, and publishes the
// frequent ones: the weighted Gaussian sparse histogram of Gopi et al. 2020.
#pragma once

#include <functional>

#include "privacy/string_ids.h"

namespace tacit {

// Of each user, the first visit to each state and action counts, up to so many.
constexpr int kVisitsPerUser = 64;

// One kind of transition. The names refer to text that lasts for the call that they are given to.
struct TransitionKind {
  std::string_view state, action;
  std::string_view next_state;  // Not kept for a terminal one.
  std::int64_t reward_steps = 0;
  bool terminal = false;
};

using VisitCell = std::function<void(const TransitionKind& kind, double count)>;

class UserHistogram {
 public:
  // Different users' steps may come in any order.
  void add(std::string_view user, const TransitionKind& step);

  // With t visits kept, a user adds 1 / sqrt(t) to each. The sums are exact, and so do not depend
  // on their order. These counts are not private.
  void each_cell(const VisitCell& visit) &&;

 private:
  struct Visit {
    std::uint32_t user;  // At the end, how many of that user's are kept.
    std::uint32_t pair, outcome;
  };

  // Drops the visits that do not count. Doing that now and then, in order of user, is far quicker
  // than to look each row's user up in memory.
  void prune();

  StringIds users_, pairs_, outcomes_;
  std::deque<Visit> visits_;
  std::size_t pruned_size_ = 0;
  std::string key_;
};

// Half of delta goes to the noise. With the other half, no cell that one user alone has passes the
// threshold.
double release_threshold(double sigma, double delta);

struct ReleasedCell {
  std::string state, action, next_state;
  std::int64_t reward_steps;
  bool terminal;
  double count;  // With its noise.
};

// Those whose count, with secret noise, is above the threshold. They are in order of their
// contents, since that of the log is private.
std::vector<ReleasedCell> release_cells(UserHistogram histogram, double sigma, double threshold);

}  // namespace tacit
