#include "irl/decoys.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "irl/baseline.h"
#include "irl/vectors.h"

namespace tacit {
namespace {

// 0 for an action that never ends the episode, 1 if it may, and 2 if it mostly does.
int ending_class(const Mdp& mdp, int state, int action) {
  double probability = 0;
  for (const Successor& outcome : mdp.outcomes(state, action)) {
    if (mdp.is_terminal(outcome.next)) probability += outcome.probability;
  }
  return probability == 0 ? 0 : probability < 0.5 + 1e-9 ? 1 : 2;
}

// Makes values equal that differ by rounding, so that they count as one.
void merge_near_values(std::vector<double>& values) {
  std::vector<double*> sorted;
  for (double& value : values) sorted.push_back(&value);
  std::sort(sorted.begin(), sorted.end(), [](const double* a, const double* b) { return *a < *b; });
  const double near = kSameReward * std::max(std::abs(*sorted.front()), std::abs(*sorted.back()));
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (*sorted[i] - *sorted[i - 1] <= near) *sorted[i] = *sorted[i - 1];
  }
}

// The multinomial coefficient, built up one value at a time.
double count_arrangements(std::span<const double> values) {
  std::map<double, int> repeats;
  double count = 1;
  for (std::size_t i = 0; i < values.size(); ++i)
    count = count * static_cast<double>(i + 1) / ++repeats[values[i]];
  return count;
}

}  // namespace

Decoys::Decoys(const Mdp& mdp, WorldOrder order, Key key, std::optional<WeightRanges> ranges)
    : mdp_(mdp), order_(std::move(order)), key_(key), ranges_(std::move(ranges)) {
  std::vector<double> values = ranges_ ? std::vector<double>() : mdp.entering_rewards();
  form_ = values.empty() ? RewardForm::kPerAction : RewardForm::kPerState;
  if (values.empty()) values = mdp.expected_rewards();

  std::array<std::vector<int>, 3> classes;
  for (const int state : order_.states) {
    if (form_ == RewardForm::kPerState) {
      if (!std::isnan(values[state])) classes[mdp.is_terminal(state) ? 2 : 0].push_back(state);
      continue;
    }
    for (const int action : order_.actions) {
      if (mdp.offers(state, action))
        classes.at(ending_class(mdp, state, action)).push_back(state * mdp.actions() + action);
    }
  }
  for (const std::vector<int>& members : classes) {
    pools_.push_back({entries_.size(), entries_.size() + members.size(), 1});
    entries_.insert(entries_.end(), members.begin(), members.end());
  }
  truth_ = entries_at(values, entries_);
  merge_near_values(truth_);
  for (Pool& pool : pools_)
    pool.arrangements =
        count_arrangements(std::span(truth_).subspan(pool.begin, pool.end - pool.begin));
  std::erase_if(pools_, [](const Pool& pool) { return pool.arrangements == 1; });
}

double Decoys::arrangements() const {
  if (ranges_) return HUGE_VAL;
  double count = 1;
  for (const Pool& pool : pools_) count *= pool.arrangements;
  return count;
}

std::vector<double> Decoys::drawn(int draw) const {
  if (ranges_) return entries_at(ranges_->parts->table(ranges_->drawn(key_, draw)), entries_);
  std::vector<double> reward = truth_;
  for (std::size_t i = 0; i < pools_.size(); ++i) {
    shuffle_values(std::span(reward).subspan(pools_[i].begin, pools_[i].end - pools_[i].begin),
                   {key_, Purpose::kShuffle, 3 * draw + static_cast<int>(i)});
  }
  return reward;
}

std::vector<double> Decoys::listed(int index) const {
  std::vector<double> reward = truth_;
  for (const Pool& pool : pools_) {
    const auto count = static_cast<int>(pool.arrangements);
    // After the last arrangement comes the first again.
    for (int step = 0; step < index % count; ++step)
      std::next_permutation(reward.data() + pool.begin, reward.data() + pool.end);
    index /= count;
  }
  return reward;
}

std::vector<double> Decoys::table(std::span<const double> reward) const {
  const int rows = mdp_.states() * mdp_.actions();
  std::vector<double> spread(form_ == RewardForm::kPerState ? mdp_.states() : rows);
  for (std::size_t i = 0; i < entries_.size(); ++i) spread[entries_[i]] = reward[i];
  if (form_ == RewardForm::kPerAction) return spread;
  std::vector<double> expected(rows);
  for (int row = 0; row < rows; ++row) {
    for (const Successor& outcome : mdp_.outcomes(row))
      expected[row] += outcome.probability * spread[outcome.next];
  }
  return expected;
}

std::vector<double> Decoys::from_recovery(const Recovery& recovery) const {
  std::vector<double> all =
      form_ == RewardForm::kPerState ? recovery.reward : recovery.action_rewards;
  if (all.empty()) all = mdp_.with_state_rewards(recovery.reward).expected_rewards();
  return entries_at(all, entries_);
}

}  // namespace tacit
