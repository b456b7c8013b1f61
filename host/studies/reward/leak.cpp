#include "host/studies/reward/leak.h"

#include <algorithm>
#include <cmath>

#include "irl/baseline.h"

namespace tacit {

AttackOptions attack_options(const FiniteWorld& world, const Settings& settings) {
  return {settings.real("attack.l1_weight"), settings.real("attack.prior_deviation"),
          settings.real_or("attack.discount", -1), world.paid_per,
          world.weights.empty() ? nullptr : &world.parts};
}

RecoveredWeights scored_weights(const FiniteWorld& world, const FittedWeights& fitted,
                                const WeightRanges* ranges) {
  if (fitted.values.empty()) return {};
  return {world.names.parts,
          world.weights,
          fitted.values,
          fitted.has_scale,
          cosine(world.parts, fitted.values, world.weights),
          baseline_cosine(world.parts, fitted.values, world.weights, ranges)};
}

Leak measure_leak(const FiniteWorld& world, const Attack& attack, const SeenPolicy& seen,
                  const Settings& settings, const Context& context) {
  const AttackOptions options = attack_options(world, settings);
  const auto recovery = world.recover(attack, options, seen);
  const Distances found = recovery_distances(world.space, world.rewards, *recovery);
  std::vector<Distances> shuffled =
      world.null_scores(FiniteWorld::Null::kShuffledReward, attack, options, seen.visits,
                        recovery->usable() ? settings.integer("attack.shuffles") : 0, context);
  Distances baseline = baseline_of(shuffled);
  for (const auto& [name, measure] : kMeasures) {
    if (std::isnan(found.*measure)) baseline.*measure = kUndefined;
  }
  return {recovery, found, baseline, seen.visits, std::move(shuffled)};
}

Json leak_cells(const Distances& found, const Distances& baseline) {
  Json cells;
  for (const auto& [name, measure] : kMeasures) cells[name] = json_number(found.*measure);
  if (!std::isnan(found.sign_changes)) cells["sign_changes"] = static_cast<int>(found.sign_changes);
  for (const auto& [name, measure] : kMeasures)
    cells[std::string("chance_") + name] = json_number(baseline.*measure);
  return cells;
}

double leak_p_value(const FiniteWorld& world, const Attack& attack, const Leak& leak,
                    const Settings& settings, const Context& context) {
  const double observed = leak.found.correlation;
  if (std::isnan(observed)) return observed;
  const int draws = settings.integer("attack.shuffles");
  const auto random_scores = [&](int count) {
    return world.null_scores(FiniteWorld::Null::kRandomPolicy, attack,
                             attack_options(world, settings), leak.visits, count, context);
  };
  // A sparse reward is often shuffled back into itself, and would then tie with its own leak.
  std::vector<Distances> others;
  int shuffle = 0;
  for (const Distances& found : leak.shuffled) {
    if (shuffled_reward(world.rewards, world.key, shuffle++) != world.rewards)
      others.push_back(found);
  }
  const double against_shuffles = correlation_p_value(others, observed);
  // In a large world, `lp` takes seconds to fail on each random policy. An attack that seldom
  // scores one cannot often call one a leak, so the rest are spared.
  constexpr int kLargeWorld = 256;
  constexpr int kProbes = 4;
  if (world.mdp.states() > kLargeWorld && draws > kProbes) {
    const std::vector<Distances> probes = random_scores(kProbes);
    const auto is_scored = [](const Distances& probe) { return !std::isnan(probe.correlation); };
    if (std::count_if(probes.begin(), probes.end(), is_scored) <= 1) return against_shuffles;
  }
  return std::max(against_shuffles, correlation_p_value(random_scores(draws), observed));
}

}  // namespace tacit
