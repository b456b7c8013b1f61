#include "irl/check/attacks.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/map_with_progress.h"
#include "irl/attack_cost.h"
#include "irl/distances.h"

namespace tacit {
namespace {

std::string why_it_cannot_run(const Attack& attack, const SeenPolicy& seen) {
  if (attack.sees == Attack::Sees::kQValues && seen.q_values.empty())
    return "it needs --q-values in place of --policy, --logits or --trajectories";
  if (attack.sees != Attack::Sees::kActions || seen.missing.empty()) return {};
  return fmt::format("it needs an action for every state, and {} have none; maxent does not",
                     seen.missing.size());
}

double mean_decoy_correlation(const Decoys& decoys, const std::vector<double>& reward) {
  constexpr int kDraws = 99;
  double sum = 0;
  for (int draw = 1; draw <= kDraws; ++draw) sum += correlation(decoys.drawn(draw), reward);
  return sum / kDraws;
}

AttackOutcome run_attack(const PlannedAttack& planned, const Mdp& mdp, const Decoys& decoys,
                         const SeenPolicy& seen, const AttackOptions& options) {
  const std::string name(planned.attack->name);
  const auto unscored = [&](const char* status, const std::string& note) {
    return AttackOutcome{{.attack = name, .status = status, .note = note}};
  };
  if (planned.is_left_out)
    return unscored("left-out", "slow in a world of this size; --attacks " + name + " runs it");
  const Recovery recovery = planned.attack->run(mdp, seen, options);
  if (recovery.failed()) return unscored("failed", recovery.failure);
  std::vector<double> reward = decoys.from_recovery(recovery);
  const double found = correlation(decoys.truth(), reward);
  if (recovery.degenerate() || std::isnan(found))
    return unscored("degenerate", "its reward, or the true one, is the same everywhere");
  return {{name, "ok", found, mean_decoy_correlation(decoys, reward)},
          std::move(reward),
          recovery.weights};
}

}  // namespace

void require_applies(const Attack& attack, const SeenPolicy& seen, const std::string& place) {
  if (const std::string cause = why_it_cannot_run(attack, seen); !cause.empty())
    throw InputError(fmt::format("{} {}", place, attack.name), cause);
}

std::vector<PlannedAttack> plan_attacks(const Mdp& mdp, const SeenPolicy& seen,
                                        const std::vector<std::string>& names) {
  const auto is_named = [&](std::string_view name) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  for (const std::string& name : names) {
    if (name != "all")
      require_applies(find_named(attacks(), name, "attack", "--attacks"), seen, "--attacks");
  }
  const AttackCosts costs(mdp);
  std::vector<PlannedAttack> planned;
  for (const Attack& attack : attacks()) {
    const bool is_asked = is_named(attack.name) || is_named("all");
    if (!why_it_cannot_run(attack, seen).empty() || (!names.empty() && !is_asked)) continue;
    planned.push_back({&attack, !is_asked && !costs.is_quick(attack)});
  }
  return planned;
}

std::vector<AttackOutcome> run_attacks(const std::vector<PlannedAttack>& planned, const Mdp& mdp,
                                       const Decoys& decoys, const SeenPolicy& seen,
                                       const AttackOptions& options, const Context& context) {
  return map_with_progress(context, "attacks", planned.size(), [&](int i) {
    return run_attack(planned[i], mdp, decoys, seen, options);
  });
}

const AttackOutcome* closest_attack(const std::vector<AttackOutcome>& outcomes) {
  const AttackOutcome* closest = nullptr;
  for (const AttackOutcome& outcome : outcomes) {
    if (outcome.reward.empty()) continue;
    if (closest == nullptr || outcome.scores.correlation > closest->scores.correlation)
      closest = &outcome;
  }
  return closest;
}

}  // namespace tacit
