// Small tasks for the kernels. Rings, episodes and target periods are tiny, so that a few updates
// cross every boundary.
#pragma once

#include <random>

#include "envs/finite/frozen_lake.h"
#include "kernels/dense/car_kernels.h"
#include "kernels/tabular/dqn.h"
#include "kernels/tabular/ppo.h"

namespace tacit::test {

inline std::vector<float> random_floats(std::mt19937& random, int count, float scale) {
  std::vector<float> values(count);
  for (float& value : values)
    value = scale * (2 * unit_uniform(static_cast<std::uint32_t>(random())) - 1);
  return values;
}

inline std::vector<std::int32_t> random_grid_policy(std::mt19937& random) {
  std::vector<std::int32_t> words(car::grid::kPolicyWords);
  for (std::int32_t& word : words) {
    const auto bits = static_cast<std::uint32_t>(random());
    word = to_int(bits & ~((bits & 0x55555555U) << 1U));  // No action is 3.
  }
  return words;
}

// Each action has two outcomes with rewards of their own. The last state is terminal.
inline Mdp random_mdp(int states, int actions, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> start(states, 0.0);
  start[0] = 1;
  Mdp mdp(actions, 0.9, start);
  const auto outcome = [&](double chance) {
    return Successor{static_cast<int>(random() % states), chance,
                     static_cast<int>(random() % 21) - 10.0};
  };
  for (int row = 0; row < states * actions; ++row) {
    mdp.add_row(row / actions + 1 < states ? std::vector{outcome(0.75), outcome(0.25)}
                                           : std::vector<Successor>{});
  }
  return mdp;
}

// Each state loses about half of its actions, and keeps one at the least.
inline Mdp with_gaps(const Mdp& full, unsigned seed) {
  std::mt19937 random(seed);
  Mdp mdp(full.actions(), full.discount(), full.start());
  for (int state = 0; state < full.states(); ++state) {
    const auto kept = static_cast<int>(random() % full.actions());
    for (int action = 0; action < full.actions(); ++action) {
      const auto outcomes = full.outcomes(state, action);
      mdp.add_row({outcomes.begin(),
                   action == kept || random() % 2 == 0 ? outcomes.end() : outcomes.begin()});
    }
  }
  return mdp;
}

template <class Env = PaperCar>
DqnSettings<Env> small_ppdqn(const std::vector<int>& hidden, const std::vector<int>& theta_hidden,
                             int batch) {
  DqnSettings<Env> settings;
  AgentSettings<Env>& agent = settings.agent;
  agent.key = {11, 12};
  if constexpr (std::is_same_v<Env, PaperCar>) agent.env.reward = {1, -3};
  agent.episode_steps = 9;
  agent.net = Mlp(Env::kObservations, hidden, Env::kActions, Activation::kRelu);
  agent.updates = 7;
  agent.optimizer = {Optimizer::Rule::kAdam, 0.01F, agent.updates};
  agent.exploration = {0.9F, 0.2F, -3};
  agent.discount = 0.95F;
  agent.batch = batch;
  agent.ring = batch + 2;
  agent.target_period = 3;
  settings.penalty.reference = PolicyKind::kNet;
  settings.penalty.discriminator = {Mlp(Env::kObservations, theta_hidden, 1, Activation::kRelu), 5};
  settings.penalty.discriminator_optimizer = {Optimizer::Rule::kAdam, 0.003F, 0};
  settings.penalty.reward_weight = 0.25F;
  settings.penalty.weight = 0.75F;
  return settings;
}

inline Mdp windy_lake() { return make_lake({"windy", 4, "SFOHFAFFSFHG"}, {.wind = 0.4}); }

inline TabularDqn::Settings small_lake_dqn(const PackedMdp& mdp, const std::vector<int>& hidden,
                                           Activation activation = Activation::kRelu) {
  TabularDqn::Settings settings;
  settings.key = {21, 22};
  settings.sizes = mdp.sizes;
  settings.net = Mlp(mdp.sizes.states, hidden, mdp.sizes.actions, activation, Input::kOneHot);
  settings.weights = {0.3F, 1.41F, 0.5F};
  settings.updates = 7;
  settings.optimizer = {Optimizer::Rule::kSgd, 0.3F, settings.updates};
  settings.privacy = {0.8F, 0.5F};
  settings.discount = 0.9F;
  settings.reward_scale = 0.1F;
  settings.exploration = 0.3F;
  settings.batch = 10;
  settings.ring = 30;
  settings.steps_per_update = 7;
  settings.episode_steps = 3;
  settings.target_period = 3;
  return settings;
}

inline TabularPpo::Settings small_lake_ppo(const PackedMdp& mdp, const std::vector<int>& hidden,
                                           Activation activation = Activation::kRelu) {
  TabularPpo::Settings settings;
  settings.key = {31, 32};
  settings.sizes = mdp.sizes;
  settings.rounds = 2;
  settings.updates_per_round = 3;
  for (const int role : {TabularPpo::kActor, TabularPpo::kCritic}) {
    const int outputs = role == TabularPpo::kActor ? mdp.sizes.actions : 1;
    settings.parts[role] = {Mlp(mdp.sizes.states, hidden, outputs, activation, Input::kOneHot),
                            {0.3F, 1.41F, 0.5F},
                            {Optimizer::Rule::kSgd, 0.5F, 6},
                            {0.6F, 0.5F}};
  }
  settings.round = {
      .steps = 29, .envs = 4, .episode_steps = 3, .discount = 0.9F, .reward_scale = 0.1F};
  settings.ratio_clip = 0.05F;
  settings.entropy_weight = 0.5F;
  settings.batch = 10;
  return settings;
}

}  // namespace tacit::test
