#include "host/sweep/settings/methods.h"

#include <array>

namespace tacit {

std::span<const Method> methods() {
  constexpr auto kSgd = Optimizer::Rule::kSgd;
  constexpr auto kAdam = Optimizer::Rule::kAdam;
  constexpr auto kRelu = Activation::kRelu;
  constexpr auto kTanh = Activation::kTanh;
  constexpr auto kNone = Mechanism::kNone;
  constexpr auto kGradient = Mechanism::kGradient;
  // clang-format off
  static constexpr std::array kMethods = {
    Method{"vi", "value iteration: the exact optimum", Learner::kVi},
    Method{"vi-dp-bellman", "noise on every Q-value of every sweep", Learner::kVi, Mechanism::kBackup},
    Method{"vi-reward-noise", "noise on the reward once, then the exact optimum", Learner::kVi,
           Mechanism::kReward},
    Method{"dqn", "DQN with Adam, no clipping", Learner::kDqn, kNone, kAdam, kRelu, 0.005},
    Method{"dqn-dp-sgd", "DQN with DP-SGD", Learner::kDqn, kGradient, kSgd, kRelu, 1.5},
    Method{"dqn-dp-shoe", "DQN with DP-SGD and tanh", Learner::kDqn, kGradient, kSgd, kTanh, 1.5},
    Method{"dqn-dp-adam", "DQN with DP-Adam", Learner::kDqn, kGradient, kAdam, kRelu, 0.005},
    Method{"dqn-dp-fn", "DQN with a Gaussian process added to Q", Learner::kDqn,
           Mechanism::kQFunction, kAdam, kRelu, 0.005},
    Method{"ppo", "PPO with Adam, no clipping", Learner::kPpo, kNone, kAdam, kRelu, 0.005, 0.01},
    Method{"ppo-dp-sgd", "PPO with DP-SGD", Learner::kPpo, kGradient, kSgd, kRelu, 4, 0.5},
    Method{"ppo-dp-shoe", "PPO with DP-SGD and tanh", Learner::kPpo, kGradient, kSgd, kTanh, 4, 0.5},
    Method{"ppo-dp-adam", "PPO with DP-Adam", Learner::kPpo, kGradient, kAdam, kRelu, 0.005, 0.01},
  };
  // clang-format on
  return kMethods;
}

std::span<const Method> control_methods() {
  static constexpr std::array kMethods = {
      Method{"dqn", "deep Q-learning", Learner::kDqn},
      Method{"ppo", "proximal policy optimisation", Learner::kPpo},
      Method{"actor-critic", "learns once from each user's episode", Learner::kActorCritic},
      Method{"actor-critic-dp", "actor-critic, with noise that hides each user",
             Learner::kActorCritic, Mechanism::kGradient},
  };
  return kMethods;
}

std::span<const Method> offline_methods() {
  static constexpr std::array kMethods = {
      Method{"cloning", "copies the logged behaviour, with no privacy", Learner::kCloning},
      Method{"logs", "the learner of release --logs, with noise that hides each user",
             Learner::kLogs, Mechanism::kGradient},
  };
  return kMethods;
}

}  // namespace tacit
