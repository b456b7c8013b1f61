// tacit train: one policy in a finite world. Only vi-reward-noise without a seed protects its
// secret; every other run is a simulation of its method.
#pragma once

#include <optional>

#include "tacit/context.h"
#include "tacit/world.h"

namespace tacit {

struct TrainRequest {
  World world;
  std::string method;
  std::optional<double> epsilon = {};  // A method with noise needs one; infinity turns it off.
  // With one, the run is the same as a sweep's, and protects nothing. Without, a finite epsilon
  // takes a secret seed, and any other run takes 0.
  std::optional<std::int64_t> seed = {};
  Overrides settings = {};
  // Files to write. An earlier one of the same kind is replaced, and any other is refused.
  std::optional<std::string> policy_file = {};
  std::optional<std::string> q_values_file = {};
};

struct TrainResult {
  double epsilon = 0;
  double delta = 0;
  double sigma = 0;
  double sensitivity = 0;
  std::string privacy_unit = {};  // Of the method's epsilon: "reward", "transition" or "none".
  std::optional<std::int64_t> seed = {};  // Nothing if it was secret.
  bool is_simulation = true;              // Then this run protects nothing, whatever the unit.
  std::string guarantee = {};             // The same, in words.
  std::string note = {};                  // Why this is a simulation, or else what is not covered.
  double optimal_return = 0;
  double random_return = 0;

  bool diverged = false;  // Then no file is written, and the members below stay as they are.
  double expected_return = kUndefined;
  double normalized_return = kUndefined;  // 0 for random play and 1 for the optimum.
  double optimal_actions = kUndefined;    // Their share, over the states that are not terminal.
  double test_return = kUndefined;        // From sampled episodes.
  std::vector<int> policy = {};
  std::vector<double> q_values = {};  // PPO has none.

  // "rdp" where the accountant pld could show no smaller epsilon, even if the run diverged.
  std::string fallback = {};
};

TrainResult train(const TrainRequest& request, const Context& context = {});

}  // namespace tacit
