// Small tasks in the classic control worlds. Episodes are short, so that a few steps hold both
// time-outs and terminations.
#pragma once

#include <vector>

#include "kernels/dense/control_kernels.h"

namespace tacit::test {

template <class World>
ControlEnv boxed(const World& world, int which) {
  ControlEnv env{{sizes_of(world), which}};
  env.sizes.state_words = kStateRows<ControlEnv>;
  memcpy(env.bytes, &world, sizeof(world));
  return env;
}

inline NetPair small_pair(int observations, int actions) {
  return {{Mlp(observations, std::vector{9, 5}, actions, Activation::kTanh),
           Mlp(observations, std::vector{7}, 1, Activation::kRelu)},
          {{0.5F, 1, 0.7F}, {0.5F, 1, 1}}};
}

inline UserSettings small_user_settings(int observations, int actions) {
  return {.key = {41, 42},
          .pair = small_pair(observations, actions),
          .rates = {0.3F, 0.1F},
          .discount = 0.9F,
          .gae_lambda = 0.8F,
          .noise_deviation = 0.2F,
          .noise_correlation = 0.6F,
          .users = 8,
          .batch = 3,
          .longest_episode = 5};
}

}  // namespace tacit::test
