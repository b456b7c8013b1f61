#include "host/identity/agents.h"

#include <algorithm>
#include <cmath>

#include "core/key.h"
#include "host/input/error.h"

namespace tacit {
namespace {

CarAgentSettings agent_settings(const Settings& settings, const std::string& name, Key key,
                                int updates) {
  CarAgentSettings agent;
  agent.key = key;
  agent.physics = {settings.real("car.force"), settings.real("car.gravity"),
                   std::sqrt(settings.real("car.noise_variance"))};
  agent.reward = {settings.real32("rewards." + name + ".speed"),
                  settings.real32("rewards." + name + ".crash")};
  agent.inputs = settings.is("dqn.inputs", "raw") ? car::Inputs::kRaw : car::Inputs::kScaled;
  agent.episode_steps = settings.integer("car.steps");
  agent.net = Mlp(2, settings.widths("dqn.hidden"), car::kActions,
                  settings.is("dqn.activation", "tanh") ? Activation::kTanh : Activation::kRelu);
  agent.optimizer = {
      settings.is("dqn.optimizer", "sgd") ? Optimizer::Rule::kSgd : Optimizer::Rule::kAdam,
      settings.real32("dqn.rate"), settings.is("dqn.schedule", "linear") ? updates : 0};
  agent.loss = settings.is("dqn.loss", "squares") ? CarAgentSettings::Loss::kSummedSquares
                                                  : CarAgentSettings::Loss::kMeanHuber;
  const int decays = settings.integer("dqn.exploration_decays");
  agent.exploration = {
      settings.real32("dqn.exploration"), settings.real32("dqn.exploration_floor"),
      static_cast<float>(std::log(settings.real("dqn.exploration_decay")) * std::max(decays, 1)),
      decays == 0};
  agent.discount = settings.real32("dqn.discount");
  agent.updates = updates;
  agent.batch = settings.integer("dqn.batch");
  agent.ring = settings.integer("dqn.ring");
  agent.target_period = settings.integer("dqn.target_period");
  return agent;
}

float largest_reward(const CarAgentSettings& agent) {
  return std::abs(agent.reward.speed) * car::kSpeedLimit + std::abs(agent.reward.crash);
}

CarRollout::Settings games_of(const Settings& settings, const CarAgentSettings& agent,
                              float reward_limit) {
  CarRollout::Settings games;
  games.key = agent.key;
  games.physics = agent.physics;
  games.inputs = agent.inputs;
  games.games = settings.integer("evaluation.games");
  games.steps = agent.episode_steps;
  games.net = agent.net;
  const float horizon = 1 / std::max(1 - agent.discount, 1 / static_cast<float>(agent.updates));
  games.value_limit = kDivergenceFactor * std::max(reward_limit, 1.0F) * horizon;
  return games;
}

}  // namespace

void check_identity(const Settings& settings) {
  if (settings.real("evaluation.games") * settings.real("car.steps") > 5e8) {
    throw InputError(settings.place({"evaluation.games", "car.steps"}),
                     "evaluation.games times car.steps is at most 500 million");
  }
}

CarDqn::Settings reference_training(const Settings& settings, std::int64_t seed) {
  const bool own_count = !settings.is("dqn.reference_updates", "auto");
  return agent_settings(settings, "a", key_of(seed),
                        settings.integer(own_count ? "dqn.reference_updates" : "dqn.updates"));
}

Ppdqn::Settings hider_training(const Settings& settings, const Hider& hider, std::int64_t seed) {
  const Key key = KeyHasher()
                      .add_integer(seed)
                      .add_text(hider.agent)
                      .add_real(hider.lambda)
                      .add_text(hider.penalty)
                      .key();
  const double divisor = settings.flag("penalty.normalize") ? 1 + hider.lambda : 1;
  return {agent_settings(settings, hider.agent, key, settings.integer("dqn.updates")),
          {Mlp(2, settings.widths("discriminator.hidden"), 1, Activation::kRelu),
           settings.real32("discriminator.bound")},
          {Optimizer::Rule::kAdam, settings.real32("discriminator.rate"), 0},
          settings.integer("discriminator.steps"),
          static_cast<float>(1 / divisor),
          static_cast<float>(hider.lambda / divisor)};
}

CarRollout::Settings evaluation(const Settings& settings, const CarDqn::Settings& reference) {
  return games_of(settings, reference, largest_reward(reference));
}

CarRollout::Settings evaluation(const Settings& settings, const Ppdqn::Settings& hider) {
  // An unbounded discriminator has no largest penalty, so it is held to that of a generous bound.
  const float theta = std::min(hider.discriminator.bound, 10.0F);
  CarRollout::Settings games = games_of(settings, hider.agent,
                                        hider.reward_weight * largest_reward(hider.agent) +
                                            hider.penalty_weight * (theta + std::exp(theta - 1)));
  games.has_reference = true;
  games.discriminator = hider.discriminator;
  return games;
}

double update_flops(const CarDqn::Settings& training) {
  // Two forward passes, the gradient and the deltas; and one example to act.
  const Mlp& net = training.net;
  return 2 * (training.batch * (3 * net.forward_products() + net.delta_products()) +
              net.forward_products());
}

double update_flops(const Ppdqn::Settings& training) {
  const Mlp& theta = training.discriminator.net;
  const double examples = 2.0 * training.agent.batch * training.discriminator_steps;
  return update_flops(training.agent) + 2 * training.agent.net.forward_products() +
         2 * examples * (2 * theta.forward_products() + theta.delta_products());
}

double step_flops(const CarRollout::Settings& games) {
  const double products = games.net.forward_products() + games.discriminator.net.forward_products();
  return 2 * (games.has_reference ? 2 : 1) * products;
}

}  // namespace tacit
