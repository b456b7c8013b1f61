// All that is measured of users' logs. It is private, so whatever is made from it is private too.
#pragma once

#include <string>
#include <vector>

namespace tacit {

// The rewards that many users got, as powers of two. A reward between two points is split between
// them in such a way that its mean is kept.
struct RewardGrid {
  // Beyond each end lie two more cells: for rewards within so many times the end's size, and for
  // all the rest.
  static constexpr double kNearFactor = 8;
  enum { kFarBelow, kNearBelow, kNearAbove, kFarAbove, kOutsideCells };

  std::vector<double> points = {0};  // In rising order.
  double near_low = -kNearFactor, near_high = kNearFactor;

  // The points' cells come after the outside ones.
  std::size_t cells() const { return kOutsideCells + points.size(); }
};

// Noisy counts of the users who took one action in one state, by what followed.
struct Outcomes {
  std::vector<float> links = {};   // By the state's links.
  std::vector<float> groups = {};  // Other named states, by their group.
  float unnamed = 0;
  std::vector<float> step_rewards = {};  // Of the users above, by the cells of the grid.
  std::vector<float> end_rewards = {};   // Of the users whose episode ended.
};

struct NoisyAction {
  std::string name;  // Empty for the pool of all the actions that few users took.
  double users = 0;  // Not measured for that pool.
  Outcomes outcomes = {};
};

struct NoisyState {
  std::string name;
  std::vector<NoisyAction> actions = {};  // In order of name, and then the pool.
  std::vector<int> links = {};            // The named states that many users went on to.
  double starts = 0;                      // The users who began here.
};

struct NoisyLog {
  bool is_bandit = false;
  double users = 0;  // Of the whole log.
  int visits_per_user = 1;
  double name_threshold = 0;  // In users, as are the deviations.
  double next_sigma = 0, step_reward_sigma = 0, end_reward_sigma = 0, start_sigma = 0;
  RewardGrid step_grid = {}, end_grid = {};
  // In order of name. The last has no name, and is the pool of all the states that few users had.
  std::vector<NoisyState> states = {};
  std::vector<std::vector<int>> groups = {};  // Named states of similar value.

  int named_states() const { return static_cast<int>(states.size()) - 1; }
};

}  // namespace tacit
