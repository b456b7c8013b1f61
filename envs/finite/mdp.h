// A finite Markov decision process with sparse transitions, in float64 on the host.
#pragma once

#include <span>
#include <vector>

namespace tacit {

struct Successor {
  int next = 0;
  double probability = 0;
  double reward = 0;
};

// An action per state. The actions of terminal states are never used.
using Policy = std::vector<int>;

// How a vector of numbers stands for a reward: one for entering each state, or the expected one of
// each state and action.
enum class RewardForm { kPerState, kPerAction };

// Rewards that are closer than this share of their size differ only by rounding.
constexpr double kSameReward = 1e-11;

class Mdp {
 public:
  Mdp(int actions, double discount, std::vector<double> start_probabilities);

  // Appends the outcomes of the next (state, action), counting actions fastest. A state lacks an
  // action that has none, and is terminal if it lacks all. Repeated next states are merged, and
  // impossible ones dropped.
  void add_row(std::vector<Successor> outcomes);

  int states() const { return static_cast<int>(start_.size()); }
  int actions() const { return actions_; }
  double discount() const { return discount_; }
  // For methods that need finite values of every policy, even of one that never ends.
  double damped_discount() const { return discount_ < 1 ? discount_ : 0.999; }
  const std::vector<double>& start() const { return start_; }

  // In order of next state. A row is state * actions + action.
  std::span<const Successor> outcomes(int row) const {
    return {outcomes_.data() + row_starts_[row], outcomes_.data() + row_starts_[row + 1]};
  }
  std::span<const Successor> outcomes(int state, int action) const {
    return outcomes(state * actions_ + action);
  }
  // Those of every row, one after the other.
  std::span<const Successor> all_outcomes() const { return outcomes_; }

  // In rising order.
  std::span<const int> actions_in(int state) const {
    return {offered_.data() + offer_starts_[state], offered_.data() + offer_starts_[state + 1]};
  }
  bool offers(int state, int action) const { return !outcomes(state, action).empty(); }
  bool is_terminal(int state) const { return actions_in(state).empty(); }
  // The row of each action that each state has.
  std::vector<int> offered_rows() const;

  // The same dynamics, paying `rewards[s]` on entering s.
  Mdp with_state_rewards(std::span<const double> rewards) const;
  // The same, paying `rewards[s * actions + a]` for action a in state s.
  Mdp with_action_rewards(std::span<const double> rewards) const;
  // The same, with a reward for each of all_outcomes().
  Mdp with_outcome_rewards(std::span<const double> rewards) const;
  Mdp with_discount(double discount) const;

  // In the order that with_action_rewards takes. An action that a state lacks has 0.
  std::vector<double> expected_rewards() const;
  // The reward for entering each state, and NaN where none enters. Empty if it depends on more.
  std::vector<double> entering_rewards() const;
  // Per state where the reward depends only on the state that is entered.
  RewardForm reward_form() const {
    return entering_rewards().empty() ? RewardForm::kPerAction : RewardForm::kPerState;
  }

 private:
  int actions_;
  double discount_;
  std::vector<double> start_;
  std::vector<std::size_t> row_starts_{0};
  std::vector<Successor> outcomes_;
  std::vector<std::size_t> offer_starts_{0};
  std::vector<int> offered_;
};

}  // namespace tacit
