#include "host/reward/methods.h"

#include <array>

#include "host/reward/dqn.h"
#include "host/reward/vi.h"

namespace tacit {

std::span<const Method> methods() {
  constexpr auto kSgd = Optimizer::Rule::kSgd;
  constexpr auto kAdam = Optimizer::Rule::kAdam;
  constexpr auto kRelu = Activation::kRelu;
  constexpr auto kTanh = Activation::kTanh;
  static constexpr std::array kMethods = {
      Method{"vi", "value iteration: the exact optimum", "none", &kViFamily},
      Method{"dqn", "DQN with Adam, no clipping", "none", &kDqnFamily, kAdam, kRelu, 0.005},
      Method{"dqn-dp-sgd", "DQN with DP-SGD", "transition", &kDqnFamily, kSgd, kRelu, 1.5},
      Method{"dqn-dp-shoe", "DQN with DP-SGD and tanh", "transition", &kDqnFamily, kSgd, kTanh,
             1.5},
      Method{"dqn-dp-adam", "DQN with DP-Adam", "transition", &kDqnFamily, kAdam, kRelu, 0.005},
  };
  return kMethods;
}

std::string explain_unit(std::string_view unit) {
  if (unit == "transition") {
    return "ε covers one stored transition's gradient, with all others as they are; it does not "
           "cover the reward.";
  }
  return "nothing is protected.";
}

}  // namespace tacit
