#include "envs/finite/mdp.h"

#include <algorithm>
#include <cmath>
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
  const auto action = static_cast<int>((row_starts_.size() - 1) % actions_);
  if (outcomes_.size() > row_starts_.back()) offered_.push_back(action);
  if (action + 1 == actions_) offer_starts_.push_back(offered_.size());
  row_starts_.push_back(outcomes_.size());
}

std::vector<int> Mdp::offered_rows() const {
  std::vector<int> rows;
  for (int state = 0; state < states(); ++state) {
    for (const int action : actions_in(state)) rows.push_back(state * actions_ + action);
  }
  return rows;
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

Mdp Mdp::with_outcome_rewards(std::span<const double> rewards) const {
  Mdp changed = *this;
  for (std::size_t i = 0; i < rewards.size(); ++i) changed.outcomes_[i].reward = rewards[i];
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

std::vector<double> Mdp::entering_rewards() const {
  std::vector<double> rewards(states(), NAN);
  for (const Successor& outcome : outcomes_) {
    double& known = rewards[outcome.next];
    if (std::abs(known - outcome.reward) > kSameReward * std::abs(known)) return {};
    known = outcome.reward;
  }
  return rewards;
}

}  // namespace tacit
