// Policy iteration from a policy that ends. A step changes an action only for a better one, and
// only so that the policy still ends. Where no loop gains, that rules out no better action.
#include "envs/finite/undiscounted.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <stdexcept>
#include <tuple>

#include "envs/finite/reach.h"

namespace tacit {
namespace {

// In place of an action: the state is terminal, or the agent idles from here on.
constexpr int kRests = -1;

// Against the best choice of each state. An infinite one bars that choice.
struct Losses {
  std::vector<double> of_rows, of_resting;
};

class EndingPlanner {
 public:
  explicit EndingPlanner(const Mdp& mdp) : mdp_(mdp), arrivals_(arrivals_of(mdp)) {}

  Plan plan() {
    constexpr int kMaxSteps = 10'000;
    const Policy idle = idle_actions();
    Losses none{std::vector<double>(mdp_.states() * mdp_.actions()), {}};
    for (int state = 0; state < mdp_.states(); ++state)
      none.of_resting.push_back(mdp_.is_terminal(state) || idle[state] != kRests ? 0 : HUGE_VAL);
    Policy choices = connected(none);
    for (int step = 0; step < kMaxSteps; ++step) {
      std::vector<double> values = values_of(choices);
      Policy better = improved(choices, values);
      if (better != choices) {
        choices = std::move(better);
        continue;
      }
      for (int state = 0; state < mdp_.states(); ++state) {
        if (choices[state] == kRests) choices[state] = std::max(idle[state], 0);
      }
      return {std::move(choices), std::move(values), unbounded_state_};
    }
    throw std::runtime_error("policy iteration did not converge");
  }

 private:
  // Per state, an action that pays nothing, and after which it can go on so for ever.
  Policy idle_actions() const {
    const std::vector<double> rewards = mdp_.expected_rewards();
    std::vector<bool> idles(rewards.size());
    std::vector<int> counts(mdp_.states());
    for (const int row : mdp_.offered_rows()) {
      idles[row] = rewards[row] == 0;
      counts[row / mdp_.actions()] += idles[row] ? 1 : 0;
    }
    std::vector<int> busy;
    for (int state = 0; state < mdp_.states(); ++state) {
      if (counts[state] == 0) busy.push_back(state);
    }
    for (std::size_t i = 0; i < busy.size(); ++i) {
      for (const auto& [row, probability] : arrivals_[busy[i]]) {
        if (idles[row] && --counts[row / mdp_.actions()] == 0) busy.push_back(row / mdp_.actions());
        idles[row] = false;
      }
    }
    Policy actions(mdp_.states(), kRests);
    for (const int row : mdp_.offered_rows()) {
      if (idles[row]) actions[row / mdp_.actions()] = row % mdp_.actions();
    }
    return actions;
  }

  std::vector<double> values_of(const Policy& choices) const {
    std::vector<double> probabilities(choices.size() * mdp_.actions());
    for (int state = 0; state < mdp_.states(); ++state) {
      if (choices[state] != kRests) probabilities[state * mdp_.actions() + choices[state]] = 1;
    }
    return evaluate_mixed_policy(mdp_, probabilities);
  }

  Policy improved(const Policy& choices, const std::vector<double>& values) {
    const double tolerance = 100 * tie_tolerance(values);
    Losses losses{q_table(mdp_, values), {}};
    for (int state = 0; state < mdp_.states(); ++state) {
      const auto own = std::span(losses.of_rows).subspan(state * mdp_.actions(), mdp_.actions());
      const double now = choices[state] == kRests ? 0 : own[choices[state]];
      double best = now;
      for (int action = 0; action < mdp_.actions(); ++action) {
        if (action != choices[state] && own[action] <= now + tolerance) own[action] = -HUGE_VAL;
        best = std::max(best, own[action]);
      }
      for (double& value : own) value = best - value;
      losses.of_resting.push_back(choices[state] == kRests ? best : HUGE_VAL);
    }
    return connected(losses);
  }

  // Each state in turn rests, or takes an action that can lead to a state that has chosen already.
  // Those that lose least go first, and then those that are likeliest to get there.
  Policy connected(const Losses& losses) {
    using Offer =
        std::tuple<double, double, int, int>;  // Loss, minus the probability, state, choice.
    std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
    for (int state = 0; state < mdp_.states(); ++state) {
      if (losses.of_resting[state] < HUGE_VAL)
        offers.emplace(losses.of_resting[state], -HUGE_VAL, state, kRests);
    }
    Policy choices(mdp_.states(), kRests);
    StateSet has_chosen(mdp_.states());
    while (!offers.empty()) {
      const auto [loss, probability, state, choice] = offers.top();
      offers.pop();
      if (has_chosen[state]) continue;
      // Its best action would never end, and so must gain.
      if (loss > 0 && unbounded_state_ < 0) unbounded_state_ = state;
      has_chosen[state] = true;
      choices[state] = choice;
      for (const auto& [row, probability] : arrivals_[state]) {
        const int source = row / mdp_.actions();
        if (losses.of_rows[row] < HUGE_VAL && !has_chosen[source])
          offers.emplace(losses.of_rows[row], -probability, source, row % mdp_.actions());
      }
    }
    return choices;
  }

  const Mdp& mdp_;
  std::vector<std::vector<Arrival>> arrivals_;
  int unbounded_state_ = -1;
};

}  // namespace

Plan plan_undiscounted(const Mdp& mdp) { return EndingPlanner(mdp).plan(); }

}  // namespace tacit
