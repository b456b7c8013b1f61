#include "host/study/presets.h"

#include <array>

namespace tacit {

std::span<const Preset> presets() {
  static constexpr std::array kPresets = {
      Preset{"identity", "PPDQN for B and B′ over seven λ, with settings that learn", R"(
study = "identity"
)"},
      Preset{"identity-paper", "the settings of Tian et al.; some runs diverge", R"(
study = "identity"
lambdas = [0, 0.01, 10, 10000]
[dqn]
inputs = "raw"
discount = 1
rate = 0.02
schedule = "constant"
loss = "squares"
reference_updates = 250000
updates = 300000
exploration_decays = 0
[discriminator]
bound = inf
[penalty]
normalize = false
)"},
      Preset{"identity-demo", "the identity half of `tacit demo`", R"(
study = "identity"
lambdas = [0, 0.1, 0.3, 1, 10]
seeds = 3
[dqn]
updates = 20000
)"},
      Preset{"reward", "every method on the 24 built-in maps, over nine ε", R"(
study = "reward"
methods = ["vi", "dqn", "dqn-dp-sgd", "dqn-dp-shoe", "dqn-dp-adam"]
epsilons = [0.1, 0.105, 0.2, 0.5, 1, 2, 5, 10, inf]
)"},
      Preset{"reward-demo", "the reward half of `tacit demo`", R"(
study = "reward"
methods = ["vi", "dqn", "dqn-dp-sgd", "dqn-dp-shoe", "dqn-dp-adam"]
seeds = 1
)"},
  };
  return kPresets;
}

}  // namespace tacit
