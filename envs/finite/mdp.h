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

class Mdp {
 public:
  Mdp(int actions, double discount, std::vector<double> start_probabilities);

  // Appends the outcomes of the next (state, action), counting actions fastest. A terminal state
  // has none for any action. Repeated next states are merged, and impossible ones dropped.
  void add_row(std::vector<Successor> outcomes);

  int states() const { return static_cast<int>(start_.size()); }
  int actions() const { return actions_; }
  double discount() const { return discount_; }
  const std::vector<double>& start() const { return start_; }

  // In order of next state.
  std::span<const Successor> outcomes(int state, int action) const;
  bool is_terminal(int state) const { return outcomes(state, 0).empty(); }

  // The same dynamics, paying `rewards[s]` on entering s.
  Mdp with_state_rewards(std::span<const double> rewards) const;
  // The same, paying `rewards[s * actions + a]` for action a in state s.
  Mdp with_action_rewards(std::span<const double> rewards) const;
  Mdp with_discount(double discount) const;

  // In the order that with_action_rewards takes. A terminal state's are 0.
  std::vector<double> expected_rewards() const;

 private:
  int actions_;
  double discount_;
  std::vector<double> start_;
  std::vector<std::size_t> row_starts_{0};
  std::vector<Successor> outcomes_;
};

}  // namespace tacit
