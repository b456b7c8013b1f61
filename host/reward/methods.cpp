#include "host/reward/methods.h"

#include <array>

#include "host/reward/dqn.h"
#include "host/reward/ppo.h"
#include "host/reward/vi.h"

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
    Method{"vi", "value iteration: the exact optimum", &kViFamily},
    Method{"vi-dp-bellman", "noise on every Q-value of every sweep", &kViFamily, Mechanism::kBackup},
    Method{"vi-reward-noise", "noise on the reward once, then the exact optimum", &kViFamily,
           Mechanism::kReward},
    Method{"dqn", "DQN with Adam, no clipping", &kDqnFamily, kNone, kAdam, kRelu, 0.005},
    Method{"dqn-dp-sgd", "DQN with DP-SGD", &kDqnFamily, kGradient, kSgd, kRelu, 1.5},
    Method{"dqn-dp-shoe", "DQN with DP-SGD and tanh", &kDqnFamily, kGradient, kSgd, kTanh, 1.5},
    Method{"dqn-dp-adam", "DQN with DP-Adam", &kDqnFamily, kGradient, kAdam, kRelu, 0.005},
    Method{"dqn-dp-fn", "DQN with a Gaussian process added to Q", &kDqnFamily,
           Mechanism::kQFunction, kAdam, kRelu, 0.005},
    Method{"ppo", "PPO with Adam, no clipping", &kPpoFamily, kNone, kAdam, kRelu, 0.005, 0.01},
    Method{"ppo-dp-sgd", "PPO with DP-SGD", &kPpoFamily, kGradient, kSgd, kRelu, 4, 0.5},
    Method{"ppo-dp-shoe", "PPO with DP-SGD and tanh", &kPpoFamily, kGradient, kSgd, kTanh, 4, 0.5},
    Method{"ppo-dp-adam", "PPO with DP-Adam", &kPpoFamily, kGradient, kAdam, kRelu, 0.005, 0.01},
  };
  // clang-format on
  return kMethods;
}

}  // namespace tacit
