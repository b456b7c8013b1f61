#include "envs/mdp.h"

#include <algorithm>
#include <utility>

namespace tacit {

Mdp::Mdp(int actions, double discount, std::vector<double> start_probabilities)
    : actions_(actions), discount_(discount), start_(std::move(start_probabilities)) {}

void Mdp::add_row(std::vector<Outcome> outcomes) {
  std::stable_sort(outcomes.begin(), outcomes.end(),
                   [](const Outcome& a, const Outcome& b) { return a.next < b.next; });
  for (const Outcome& outcome : outcomes) {
    if (outcome.probability == 0) continue;
    if (outcomes_.size() == row_starts_.back() || outcomes_.back().next != outcome.next) {
      outcomes_.push_back(outcome);
      continue;
    }
    Outcome& merged = outcomes_.back();
    merged.probability += outcome.probability;
    merged.reward += (outcome.reward - merged.reward) * outcome.probability / merged.probability;
  }
  row_starts_.push_back(outcomes_.size());
}

std::span<const Outcome> Mdp::outcomes(int state, int action) const {
  const std::size_t row = static_cast<std::size_t>(state) * actions_ + action;
  return std::span(outcomes_).subspan(row_starts_[row], row_starts_[row + 1] - row_starts_[row]);
}

Mdp Mdp::with_state_rewards(std::span<const double> rewards) const {
  Mdp changed = *this;
  for (Outcome& outcome : changed.outcomes_) outcome.reward = rewards[outcome.next];
  return changed;
}

}  // namespace tacit
