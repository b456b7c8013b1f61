// Two short cuts for train and attack, which load the world anew at each call.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace tacit {

// A world, and how to work on it. Give either `map` or `mdp`.
struct Problem {
  std::string map = {};                    // A built-in map, or a map file.
  std::string mdp = {};                    // An MDP file.
  std::vector<std::string> settings = {};  // As for --set, such as "lake.wind=0.1".
  std::string backend = "auto";            // Or "cpu" or "cuda".
  int threads = 0;                         // 0 uses every core.
};

struct TrainedPolicy {
  std::vector<int> actions;      // Per state, in the order of `tacit train --json`.
  std::vector<double> q_values;  // [state][action]; empty for PPO.
  double expected_return = 0;
  double normalized_return = 0;  // 0 for random play and 1 for the optimum; NaN if those are equal.
  double sigma = 0;
  std::string privacy_unit;  // What epsilon protects: "reward", "transition" or "none".
};

// The same run as `tacit train` makes.
// Throws if training diverges.
TrainedPolicy train_policy(const Problem& problem, const std::string& method,
                           double epsilon = std::numeric_limits<double>::infinity(),
                           std::optional<std::int64_t> seed = {});

// The scores are NaN where they are undefined, as for a degenerate attack.
struct AttackReport {
  std::vector<double> reward;  // For entering each state.
  bool degenerate = false;
  double correlation = 0;
  double chance_correlation = 0;
  double p_value = 0;
  double starc = 0;
};

// As `tacit attack`, with "lp", "lp-soft" or "maxent". Throws if the attack fails.
AttackReport attack_policy(const Problem& problem, const std::vector<int>& actions,
                           const std::string& attack = "lp-soft");

}  // namespace tacit
