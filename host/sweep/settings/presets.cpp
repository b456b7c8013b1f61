#include "host/sweep/settings/presets.h"

#include <array>

namespace tacit {

std::span<const Preset> presets() {
  static constexpr std::array kPresets = {
      Preset{"identity", "B and B′ under all three penalties, and the exact frontier", R"(
study = "identity"
penalties = ["next-state", "transition", "exact"]
frontier = true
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
      Preset{"identity-demo", "the identity part of `tacit demo`", R"(
study = "identity"
penalties = ["next-state", "exact"]
lambdas = [0, 0.001, 0.3, 10]
seeds = 2
dqn.updates = 20000
evaluation.games = 250
)"},
      Preset{"reward", "every method on the 24 built-in maps, over nine ε", R"(
study = "reward"
methods = ["vi", "vi-dp-bellman", "vi-reward-noise",
           "dqn", "dqn-dp-sgd", "dqn-dp-shoe", "dqn-dp-adam", "dqn-dp-fn",
           "ppo", "ppo-dp-sgd", "ppo-dp-shoe", "ppo-dp-adam"]
epsilons = [0.1, 0.105, 0.2, 0.5, 1, 2, 5, 10, inf]
attacks = ["lp-soft", "maxent"]
)"},
      Preset{"reward-paper", "the 17,280 runs of Prakash et al., with their budget and attack", R"(
study = "reward"
methods = ["vi-dp-bellman", "dqn-dp-sgd", "dqn-dp-shoe", "dqn-dp-adam", "dqn-dp-fn",
           "ppo-dp-sgd", "ppo-dp-shoe", "ppo-dp-adam"]
epsilons = [0.1, 0.105, 0.2, 0.5, 1, 2, 5, 10, inf]
attacks = ["lp"]
[attack]
l1_weight = 5
discount = 0.999
[dqn]
rate = 0.15
episode_steps = 200
steps_per_update = 50
updates = 60     # 15 episodes
fn_updates = 84  # 21 episodes
ring = 200
batch = 50       # The authors' sample rate of a quarter.
[ppo]
rate = 0.15
critic_rate = 0.15
noise = "actor"
rounds = 30
round_steps = 128
batch = 64
)"},
      Preset{"reward-demo", "the reward part of `tacit demo`", R"(
study = "reward"
methods = ["vi", "vi-reward-noise", "dqn-dp-adam", "ppo-dp-adam"]
attacks = ["lp-soft", "maxent"]
seeds = 1
)"},
      Preset{"control", "every learner on the classic control worlds, over ε and the users", R"(
study = "control"
epsilons = [0.1, 0.2, 0.5, 1, 2, inf]
seeds = 16
[grid]
"actor_critic.users" = [256, 1024, 4096, 16384]
)"},
      Preset{"control-demo", "the control part of `tacit demo`", R"(
study = "control"
envs = ["cartpole"]
methods = ["ppo", "actor-critic-dp"]
epsilons = [0.1, 1, inf]
seeds = 4
ppo.steps = 100000
[grid]
"actor_critic.users" = [512, 4096]
)"},
      Preset{"offline", "policies from a played log of CartPole, over ε and the users", R"(
study = "offline"
env = "cartpole"
users = [1000, 3000, 10000]
behaviour.steps = 6144
behaviour.random = 0.6
)"},
  };
  return kPresets;
}

}  // namespace tacit
