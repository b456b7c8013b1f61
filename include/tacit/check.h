// tacit check: does this policy give its reward away?
#pragma once

#include <optional>

#include "tacit/attack.h"
#include "tacit/context.h"
#include "tacit/world.h"

namespace tacit {

struct WeightRange {
  std::string name;
  double low, high;
};

struct CheckRequest {
  World world;
  PolicyInput policy;
  int decoys = 999;
  // By name, or "all", however slow they are. By default, those that are quick in this world.
  std::vector<std::string> attacks = {};
  std::optional<std::string> out = {};  // A page that shows the true and the recovered reward.
  Overrides settings = {};
  // Asks about these weights alone: decoys draw them from their ranges, and the others are public.
  std::vector<WeightRange> ranges = {};
};

struct CheckedAttack {
  std::string attack;
  std::string status;  // "ok", "degenerate", "failed" or "left-out".
  // Of the recovered reward with the true one, and on average with a decoy.
  double correlation = kUndefined;
  double chance_correlation = kUndefined;
  std::string note = {};  // Why it has no score.
};

struct CheckResult {
  std::string verdict = {};  // "leaks", "no-evidence" or "too-few-decoys".
  std::string summary = {};  // The same in one sentence.
  // The chance that a policy made without the reward would fit it as well. It is the larger of
  // rank / (decoys + 1) and blind_p_value.
  double p_value = 1;
  // Against policies that never saw the reward. They are asked only if the decoys show a leak, and
  // the policy is not all but optimal.
  double blind_p_value = kUndefined;
  int rank = 0;    // Of the true reward, among itself and the decoys. Ties count against it.
  int decoys = 0;  // Fewer than asked where the reward has no more arrangements.
  // What the decoys differ in: "state entered", "state and action", or with ranges "named part".
  std::string reward_per = {};
  // The Q-values give the reward back outright. That is a leak, however few decoys there are.
  bool exact_recovery = false;
  std::vector<CheckedAttack> attacks = {};

  std::size_t missing_states = 0;  // They count as uniform.
  double expected_return = 0;
  double optimal_return = 0;
  double random_return = 0;
  RecoveredWeights weights = {};  // By q-values if that attack ran, and else by maxent.
};

CheckResult check(const CheckRequest& request, const Context& context = {});

}  // namespace tacit
