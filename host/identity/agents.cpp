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
  agent.physics = car_physics(settings);
  agent.reward = reward_weights(settings, name);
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
  agent.envs = settings.integer("dqn.envs");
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
  CarRollout::Settings games = evaluation(settings, agent.key);
  games.inputs = agent.inputs;
  games.net = agent.net;
  games.agent = PilotKind::kNet;
  games.reference = reference_kind(settings);
  const float horizon = 1 / std::max(1 - agent.discount, 1 / static_cast<float>(agent.updates));
  games.value_limit = kDivergenceFactor * std::max(reward_limit, 1.0F) * horizon;
  return games;
}

CarAgentSettings hiding_agent(const Settings& settings, const Hider& hider, std::int64_t seed) {
  const Key key = KeyHasher()
                      .add_integer(seed)
                      .add_text(hider.agent)
                      .add_real(hider.lambda)
                      .add_text(hider.penalty)
                      .key();
  return agent_settings(settings, hider.agent, key, settings.integer("dqn.updates"));
}

// The exact penalty weighs true nats, so its scale is smaller.
std::vector<double> lambdas_for(const Json& penalty, const Json& given) {
  const std::vector<double> own =
      penalty == "exact" ? std::vector<double>{0, 2e-4, 5e-4, 1e-3, 3e-3, 0.01, 0.1, 10}
                         : std::vector<double>{0, 0.01, 0.1, 0.3, 1, 10, 1e4};
  const bool has_own = std::count(given.begin(), given.end(), "auto") > 0;
  std::vector<double> lambdas;
  for (const Json& item : given) {
    if (item == "auto") {
      lambdas.insert(lambdas.end(), own.begin(), own.end());
    } else if (!has_own || std::count(own.begin(), own.end(), to_double(item)) == 0) {
      lambdas.push_back(to_double(item));
    }
  }
  return lambdas;
}

double acting_flops(const CarAgentSettings& agent, PilotKind kind) {
  return kind == PilotKind::kNet ? 2 * agent.envs * agent.net.forward_products() : 0;
}

}  // namespace

std::vector<Hider> hiders_of(const Settings& settings) {
  std::vector<Hider> hiders;
  for (const Json& agent : settings.at("agents")) {
    if (agent == "a") continue;
    for (const Json& penalty : settings.at("penalties")) {
      for (const double lambda : lambdas_for(penalty, settings.at("lambdas"))) {
        hiders.push_back({to_text(agent), to_text(penalty), lambda});
      }
    }
  }
  return hiders;
}

void check_identity(const Settings& settings) {
  const auto require = [&](bool holds, std::initializer_list<std::string> names, const char* rule) {
    if (!holds) throw InputError(settings.place(names), rule);
  };
  const double steps = settings.real("car.steps");
  const double traced = settings.real("results.trajectories");
  const double updates = settings.real("dqn.updates");
  require(settings.real("evaluation.games") * steps <= 5e8, {"evaluation.games", "car.steps"},
          "evaluation.games times car.steps is at most 500 million");
  require(traced <= settings.real("evaluation.games"), {"results.trajectories", "evaluation.games"},
          "results.trajectories is at most evaluation.games, whose games they are");
  require(traced * steps <= 2e7, {"results.trajectories", "car.steps"},
          "results.trajectories times car.steps is at most 20 million");
  require(settings.real("dqn.envs") <= settings.real("dqn.ring"), {"dqn.envs", "dqn.ring"},
          "dqn.envs is larger than dqn.ring, which must hold a step of every car");
  require(std::max(updates, settings.real_or("dqn.reference_updates", 0)) <= 1e6 * steps,
          {"dqn.updates", "dqn.reference_updates", "car.steps"},
          "a run has at most a million episodes: dqn.updates over car.steps");
}

car::Physics car_physics(const Settings& settings) {
  return {settings.real("car.force"), settings.real("car.gravity"),
          std::sqrt(settings.real("car.noise_variance"))};
}

car::RewardWeights reward_weights(const Settings& settings, const std::string& agent) {
  return {settings.real32("rewards." + agent + ".speed"),
          settings.real32("rewards." + agent + ".crash")};
}

PilotKind reference_kind(const Settings& settings) {
  return settings.is("reference", "optimal") ? PilotKind::kGrid : PilotKind::kNet;
}

CarDqn::Settings reference_training(const Settings& settings, std::int64_t seed) {
  const double updates = settings.real_or("dqn.reference_updates", settings.real("dqn.updates"));
  return agent_settings(settings, "a", key_of(seed), static_cast<int>(updates));
}

Ppdqn::Settings ppdqn_training(const Settings& settings, const Hider& hider, std::int64_t seed) {
  const double divisor = settings.flag("penalty.normalize") ? 1 + hider.lambda : 1;
  return {hiding_agent(settings, hider, seed),
          {Mlp(hider.penalty == "transition" ? 4 : 2, settings.widths("discriminator.hidden"), 1,
               Activation::kRelu),
           settings.real32("discriminator.bound")},
          {Optimizer::Rule::kAdam, settings.real32("discriminator.rate"), 0},
          settings.integer("discriminator.steps"),
          static_cast<float>(1 / divisor),
          static_cast<float>(hider.lambda / divisor),
          reference_kind(settings)};
}

CarExact::Settings exact_training(const Settings& settings, const Hider& hider, std::int64_t seed) {
  return {hiding_agent(settings, hider, seed), reference_kind(settings),
          static_cast<float>(hider.lambda)};
}

CarRollout::Settings evaluation(const Settings& settings, Key key) {
  CarRollout::Settings games;
  games.key = key;
  games.physics = car_physics(settings);
  games.games = settings.integer("evaluation.games");
  games.steps = settings.integer("car.steps");
  games.traced_games = settings.integer("results.trajectories");
  games.agent = games.reference = PilotKind::kGrid;
  return games;
}

CarRollout::Settings evaluation(const Settings& settings, const CarDqn::Settings& reference) {
  CarRollout::Settings games = games_of(settings, reference, largest_reward(reference));
  games.reference = PilotKind::kNone;
  return games;
}

CarRollout::Settings evaluation(const Settings& settings, const Ppdqn::Settings& hider) {
  // An unbounded discriminator has no largest penalty, so it is held to that of a generous bound.
  const float theta = std::min(hider.discriminator.bound, 10.0F);
  CarRollout::Settings games = games_of(settings, hider.agent,
                                        hider.reward_weight * largest_reward(hider.agent) +
                                            hider.penalty_weight * (theta + std::exp(theta - 1)));
  games.discriminator = hider.discriminator;
  return games;
}

CarRollout::Settings evaluation(const Settings& settings, const CarExact::Settings& hider) {
  CarRollout::Settings games = games_of(settings, hider.agent, largest_reward(hider.agent));
  games.lambda = hider.lambda;
  return games;
}

double update_flops(const CarDqn::Settings& training) {
  // Two forward passes, the gradient and the deltas.
  const Mlp& net = training.net;
  return 2 * training.batch * (3 * net.forward_products() + net.delta_products()) +
         acting_flops(training, PilotKind::kNet);
}

double update_flops(const Ppdqn::Settings& training) {
  const Mlp& theta = training.discriminator.net;
  const double examples = 2.0 * training.agent.batch * training.discriminator_steps;
  return update_flops(training.agent) + acting_flops(training.agent, training.reference) +
         2 * examples * (2 * theta.forward_products() + theta.delta_products());
}

double update_flops(const CarExact::Settings& training) {
  return update_flops(training.agent) + acting_flops(training.agent, training.reference);
}

double step_flops(const CarRollout::Settings& games) {
  const int nets =
      (games.agent == PilotKind::kNet ? 1 : 0) + (games.reference == PilotKind::kNet ? 1 : 0);
  return 2 * (nets * games.net.forward_products() + 2 * games.discriminator.net.forward_products());
}

}  // namespace tacit
