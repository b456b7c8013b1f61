// What the DQN and the PPO methods make of their settings alike. `prefix` is "dqn" or "ppo".
#pragma once

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/studies/reward/family.h"
#include "host/worlds/finite_world.h"
#include "nets/initialize.h"
#include "nets/trainable.h"

namespace tacit {

inline Mlp table_net(const Method& method, const Settings& settings, const std::string& prefix,
                     int states, int outputs) {
  return {states, settings.widths(prefix + ".hidden"), outputs, method.activation, Input::kOneHot};
}

inline NormalWeights starting_weights(const Settings& settings, const std::string& prefix) {
  return {settings.real32(prefix + ".first_deviation"), settings.real32(prefix + ".hidden_gain"),
          settings.real32(prefix + ".last_gain")};
}

inline void check_batch(const Settings& settings, const std::string& batch,
                        const std::string& source) {
  if (settings.integer(batch) <= settings.integer(source)) return;
  throw InputError(settings.place({batch, source}),
                   fmt::format("{} ({}) is larger than {} ({}), from which it is drawn", batch,
                               settings.integer(batch), source, settings.integer(source)));
}

// A net has outputs for the actions that states lack too. Adding this bars them.
inline void add_mask(std::vector<Tensor>& weights, const FiniteWorld& world) {
  if (world.packed.gaps.empty()) return;
  std::vector<float> mask(std::size_t{1} * world.mdp.states() * world.mdp.actions());
  for (const int row : world.packed.gaps) mask[row] = -kInfinity;
  weights.push_back({"mask", {world.mdp.states(), world.mdp.actions()}, std::move(mask)});
}

// Null for a run with noise, whose guarantee allows no look at the rewards.
inline const CentredRewards* centred_for(const Training& run) {
  return run.sigma == 0 ? run.world->centred() : nullptr;
}

inline const PackedMdp& mdp_to_learn(const Training& run) {
  const CentredRewards* centred = centred_for(run);
  return centred == nullptr ? run.world->packed : centred->packed;
}

struct ValueScales {
  float error = 1;  // Of an ordinary TD error.
  float limit = 0;  // A value beyond this means divergence.

  ValueScales(const Training& run, float reward_scale) {
    for (const float reward : mdp_to_learn(run).rewards) {
      error = std::max(error, std::abs(reward) * reward_scale);
    }
    // Noise alone makes values large, and that is the mechanism at work, not divergence.
    limit = (run.sigma > 0 ? 1e14F : kDivergenceFactor) * error /
            (1 - static_cast<float>(run.world->mdp.discount()));
  }
};

}  // namespace tacit
