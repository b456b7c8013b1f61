#include "envs/finite/mdp.h"

#include <algorithm>
#include <utility>

namespace tacit {

Mdp::Mdp(int actions, double discount, std::vector<double> start_probabilities)
    : actions_(actions), discount_(discount), start_(std::move(start_probabilities)) {}

void Mdp::add_row(std::vector<Successor> outcomes) {
  std::stable_sort(outcomes.begin(), outcomes.end(),
                   [](const Successor& a, const Successor& b) { return a.next < b.next; });
  for (const Successor& outcome : outcomes) {
    if (outcome.probability == 0) continue;
    if (outcomes_.size() == row_starts_.back() || outcomes_.back().next != outcome.next) {
      outcomes_.push_back(outcome);
      continue;
    }
    Successor& merged = outcomes_.back();
    merged.probability += outcome.probability;
    merged.reward += (outcome.reward - merged.reward) * outcome.probability / merged.probability;
  }
  row_starts_.push_back(outcomes_.size());
}

std::span<const Successor> Mdp::outcomes(int state, int action) const {
  const std::size_t row = static_cast<std::size_t>(state) * actions_ + action;
  return std::span(outcomes_).subspan(row_starts_[row], row_starts_[row + 1] - row_starts_[row]);
}

Mdp Mdp::with_state_rewards(std::span<const double> rewards) const {
  Mdp changed = *this;
  for (Successor& outcome : changed.outcomes_) outcome.reward = rewards[outcome.next];
  return changed;
}

Mdp Mdp::with_action_rewards(std::span<const double> rewards) const {
  Mdp changed = *this;
  for (std::size_t row = 0; row < rewards.size(); ++row) {
    for (std::size_t i = row_starts_[row]; i < row_starts_[row + 1]; ++i) {
      changed.outcomes_[i].reward = rewards[row];
    }
  }
  return changed;
}

Mdp Mdp::with_discount(double discount) const {
  Mdp changed = *this;
  changed.discount_ = discount;
  return changed;
}

std::vector<double> Mdp::expected_rewards() const {
  std::vector<double> rewards(row_starts_.size() - 1, 0.0);
  for (std::size_t row = 0; row < rewards.size(); ++row) {
    for (std::size_t i = row_starts_[row]; i < row_starts_[row + 1]; ++i) {
      rewards[row] += outcomes_[i].probability * outcomes_[i].reward;
    }
  }
  return rewards;
}

}  // namespace tacit
