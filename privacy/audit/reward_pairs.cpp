#include "privacy/audit/reward_pairs.h"

#include <algorithm>
#include <cmath>

#include "core/random.h"
#include "core/stop_scope.h"
#include "envs/finite/planning.h"
#include "host/base/limits.h"
#include "irl/vectors.h"

namespace tacit {
namespace {

using Direction = std::vector<double>;

// An action that is not the optimal policy's, and how much worse it is.
struct Rival {
  int state, action;
  double gap;
  Direction shift;  // Where it leads, less where the optimal action does.
};

std::vector<Rival> nearest_rivals(const RewardSpace& space, const Mdp& mdp, const Plan& optimum) {
  // Each rival costs several exact solutions, so a large world gets fewer.
  const auto count = std::clamp<std::size_t>(50'000 / mdp.states(), 2, 96);
  std::vector<Rival> all;
  for (int state = 0; state < mdp.states(); ++state) {
    for (const int action : mdp.actions_in(state)) {
      if (action == optimum.policy[state]) continue;
      const double gap = optimum.values[state] - action_value(mdp, optimum.values, state, action);
      all.push_back({state, action, std::max(gap, 0.0), {}});
    }
  }
  std::stable_sort(all.begin(), all.end(),
                   [](const Rival& a, const Rival& b) { return a.gap < b.gap; });
  std::vector<Rival> rivals;
  for (Rival& rival : all) {
    if (rivals.size() == count) break;
    Direction shift(mdp.states(), 0.0);
    for (const Successor& outcome : mdp.outcomes(rival.state, rival.action)) {
      shift[outcome.next] += outcome.probability;
    }
    for (const Successor& outcome : mdp.outcomes(rival.state, optimum.policy[rival.state])) {
      shift[outcome.next] -= outcome.probability;
    }
    // No reward per state can tell two actions apart that do the same.
    if (space.form == RewardForm::kPerState && dot_product(shift, shift) < 1e-18) continue;
    rival.shift = std::move(shift);
    rivals.push_back(std::move(rival));
  }
  return rivals;
}

// How the reward moves the rival's value against the optimal action's: through the first step
// alone, and through all steps.
std::pair<Direction, Direction> slopes(const RewardSpace& space, const Policy& policy,
                                       const Rival& rival, const Direction& visits) {
  if (space.form == RewardForm::kPerState) return {rival.shift, visits};
  const Mdp& mdp = space.dynamics;
  const int actions = mdp.actions();
  Direction first(visits.size() * actions, 0.0);
  first[rival.state * actions + rival.action] = 1;
  first[rival.state * actions + policy[rival.state]] = -1;
  Direction all = first;
  for (int state = 0; state < mdp.states(); ++state) {
    all[state * actions + policy[state]] += mdp.discount() * visits[state];
  }
  return {space.from_table(first), space.from_table(all)};
}

Direction moved(Direction point, const Direction& direction, double length) {
  for (std::size_t i = 0; i < point.size(); ++i) point[i] += length * direction[i];
  return point;
}

double distance_between(const Direction& a, const Direction& b) {
  const Direction difference = moved(a, b, -1);
  return std::sqrt(dot_product(difference, difference));
}

// From `rewards` to the tie with each of its nearest rivals: the shortest way, and with
// `first_steps` also the way that changes only what the two actions pay at once.
std::vector<RewardLine> lines_to_ties(const RewardSpace& space, const Direction& rewards,
                                      bool first_steps) {
  const Mdp mdp = space.paying(rewards);
  const Plan optimum = value_iteration(mdp);
  const std::vector<Rival> rivals = nearest_rivals(space, mdp, optimum);
  std::vector<Direction> shifts;
  for (const Rival& rival : rivals) shifts.push_back(rival.shift);
  const std::vector<Direction> visits = discounted_visits(mdp, optimum.policy, shifts);
  std::vector<RewardLine> lines;
  for (std::size_t i = 0; i < rivals.size(); ++i) {
    const auto [first_step, slope] = slopes(space, optimum.policy, rivals[i], visits[i]);
    for (Direction direction : {first_steps ? first_step : Direction(slope.size()), slope}) {
      const double length = std::sqrt(dot_product(direction, direction));
      if (!(dot_product(direction, slope) > 1e-9 * length)) continue;
      for (double& value : direction) value /= length;
      const double offset = rivals[i].gap / dot_product(direction, slope);
      lines.push_back({moved(rewards, direction, offset),
                       direction,
                       {rivals[i].state, rivals[i].action},
                       offset});
    }
  }
  return lines;
}

// Whether the best policy is the same all around the tie, but for the cue.
bool stands_alone(const RewardSpace& space, const RewardLine& line, double reach) {
  const RewardPair pair = line.pair(2 * reach);
  Policy before = value_iteration(space.paying(pair.first)).policy;
  if (before[line.cue.state] == line.cue.action) return false;
  before[line.cue.state] = line.cue.action;
  return before == value_iteration(space.paying(pair.second)).policy;
}

// Over the states, how much each reward's optimal action would lose under the other reward.
double disagreement(const RewardSpace& space, const RewardPair& pair) {
  const Mdp first = space.paying(pair.first);
  const Mdp second = space.paying(pair.second);
  const Plan a = value_iteration(first);
  const Plan b = value_iteration(second);
  double total = 0;
  for (int state = 0; state < first.states(); ++state) {
    if (first.is_terminal(state)) continue;
    const double loss =
        std::min(a.values[state] - action_value(first, a.values, state, b.policy[state]),
                 b.values[state] - action_value(second, b.values, state, a.policy[state]));
    total += std::log1p(std::max(loss, 0.0));
  }
  return total;
}

}  // namespace

RewardPair RewardLine::pair(double distance, double shift) const {
  return {.first = moved(tie, direction, -shift - distance / 2),
          .second = moved(tie, direction, -shift + distance / 2),
          .contested_state = cue.state,
          .offset = std::abs(offset - shift),
          .distance = distance,
          .magnified = is_magnified};
}

std::vector<RewardLine> find_near_lines(const RewardSpace& space,
                                        const std::vector<double>& rewards, double distance,
                                        std::size_t count) {
  std::vector<std::pair<double, RewardLine>> candidates;
  for (RewardLine& line : lines_to_ties(space, rewards, true)) {
    stop_if_requested();
    const double promise =
        distance > 0 ? disagreement(space, line.pair(distance)) / (1 + line.offset / distance) : 0;
    candidates.emplace_back(promise, std::move(line));
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });

  std::vector<RewardLine> lines;
  for (std::pair<double, RewardLine>& candidate : candidates) {
    const bool is_new = std::none_of(lines.begin(), lines.end(), [&](const RewardLine& other) {
      return std::abs(dot_product(other.direction, candidate.second.direction)) > 0.95;
    });
    if (is_new && lines.size() < count) lines.push_back(std::move(candidate.second));
  }
  return lines;
}

// A world's own reward has many exact ties, so this starts from a random one.
std::optional<RewardLine> find_magnified_line(const RewardSpace& space,
                                              const std::vector<double>& rewards, double noise) {
  constexpr int kTries = 8;
  const double size = std::min(1e4 * noise, kMaxReward / 10);
  for (int attempt = 0; attempt < kTries; ++attempt) {
    stop_if_requested();
    const Stream stream{{}, Purpose::kRewardNoise, attempt};
    Direction start;
    for (int i = 0; i < std::ssize(rewards); ++i)
      start.push_back(size * (2 * unit_uniform(stream.draw(i).x) - 1));
    std::vector<RewardLine> lines = lines_to_ties(space, start, false);
    if (lines.empty()) break;
    RewardLine& line =
        *std::min_element(lines.begin(), lines.end(),
                          [](const auto& a, const auto& b) { return a.offset < b.offset; });
    if (!stands_alone(space, line, 8 * noise)) continue;
    line.offset = distance_between(line.tie, rewards);
    line.is_magnified = true;
    return std::move(line);
  }
  return std::nullopt;
}

RewardPair fitted_to_files(RewardPair pair, const RewardSpace& space) {
  const double in_files = distance_between(space.paying(pair.first).expected_rewards(),
                                           space.paying(pair.second).expected_rewards());
  if (space.form == RewardForm::kPerAction || in_files <= pair.distance) return pair;
  const Direction difference = moved(pair.second, pair.first, -1);
  const double excess = (1 - pair.distance / in_files) / 2;
  pair.first = moved(pair.first, difference, excess);
  pair.second = moved(pair.second, difference, -excess);
  return pair;
}

}  // namespace tacit
