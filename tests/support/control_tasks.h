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

inline Scaling uneven_scaling(int observations, float reward_factor) {
  Scaling scaling{{}, {}, reward_factor};
  for (int i = 0; i < observations; ++i) {
    scaling.centres.push_back(0.1F * to_real(i - 1));
    scaling.factors.push_back(1.5F - 0.2F * to_real(i));
  }
  return scaling;
}

inline ControlPpo::Task small_control_ppo(const ControlEnv& env, int envs, int horizon) {
  return {{.key = {51, 52},
           .env = env,
           .episode_steps = 5,
           .pair = small_pair(env.sizes.observations, env.sizes.actions),
           .optimizer = {Optimizer::Rule::kSgd, 0.3F, 8},
           .discount = 0.9F,
           .gae_lambda = 0.8F,
           .ratio_clip = 0.02F,
           .entropy_weight = 0.3F,
           .value_weight = 0.5F,
           .gradient_clip = 0.5F,
           .envs = envs,
           .horizon = horizon,
           .epochs = 2,
           .minibatches = 2,
           .rounds = 2},
          uneven_scaling(env.sizes.observations, 0.5F)};
}

}  // namespace tacit::test
