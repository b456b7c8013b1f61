// The agents of the identity study: from settings to their kernels' settings.
#pragma once

#include "host/sweep/settings/settings.h"
#include "kernels/dense/car_kernels.h"

namespace tacit {

// An agent that pays lambda for being told from A.
struct Hider {
  std::string agent;
  std::string penalty;
  double lambda = 0;

  bool is_exact() const { return penalty == "exact"; }
};

// Each agent but A, under each penalty, at each lambda.
std::vector<Hider> hiders_of(const Settings& settings);

int reference_updates(const Settings& settings);
Key hider_key(const Hider& hider, std::int64_t seed);

template <class Env>
DqnSettings<Env> under_penalty(const AgentSettings<Env>& agent, const Env& reference_env,
                               PolicyKind reference, const Settings& settings, const Hider& hider) {
  if (hider.is_exact()) return {agent, {reference, static_cast<float>(hider.lambda)}};
  const double divisor = settings.flag("penalty.normalize") ? 1 + hider.lambda : 1;
  const int inputs = (hider.penalty == "transition" ? 2 : 1) * sizes_of(agent.env).overheard();
  return {agent,
          {reference,
           static_cast<float>(hider.lambda / divisor),
           static_cast<float>(1 / divisor),
           {Mlp(inputs, settings.widths("discriminator.hidden"), 1, Activation::kRelu),
            settings.real32("discriminator.bound")},
           {Optimizer::Rule::kAdam, settings.real32("discriminator.rate"), 0},
           settings.integer("discriminator.steps"),
           reference_env}};
}

car::Physics car_physics(const Settings& settings);
car::RewardWeights reward_weights(const Settings& settings, const std::string& agent);
PolicyKind reference_kind(const Settings& settings);

using CarTraining = DqnSettings<PaperCar>;

CarTraining reference_training(const Settings& settings, std::int64_t seed);
CarTraining hider_training(const Settings& settings, const Hider& hider, std::int64_t seed);

// The games that measure an agent: a policy on the grid, or a trained one.
CarRollout::Settings evaluation(const Settings& settings, Key key);
CarRollout::Settings evaluation(const Settings& settings, const CarTraining& training);

// Floating-point operations in the products of one update, acting included.
template <class Env>
double update_flops(const DqnSettings<Env>& training) {
  const Mlp& net = training.agent.net;
  const Mlp& theta = training.penalty.discriminator.net;
  const int acting_nets = training.penalty.reference == PolicyKind::kNet ? 2 : 1;
  // The Q net makes two forward passes, and a discriminator one on each of its two halves.
  const double per_example = 3 * net.forward_products() + net.delta_products() +
                             2 * training.penalty.discriminator_steps *
                                 (2 * theta.forward_products() + theta.delta_products());
  return 2 * (training.agent.batch * per_example +
              acting_nets * training.agent.envs * net.forward_products());
}

// The same for one step of one game.
double step_flops(const CarRollout::Settings& games);

}  // namespace tacit
