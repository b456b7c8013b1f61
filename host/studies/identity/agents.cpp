#include "host/studies/identity/agents.h"

#include <algorithm>
#include <cmath>

#include "core/key.h"
#include "host/studies/control/dqn_agent.h"

namespace tacit {
namespace {

AgentSettings<PaperCar> agent_settings(const Settings& settings, const std::string& name, Key key,
                                       int updates) {
  const PaperCar car{car_physics(settings), reward_weights(settings, name),
                     settings.is("dqn.inputs", "raw") ? car::Inputs::kRaw : car::Inputs::kScaled};
  return dqn_agent(settings, key, car, settings.integer("car.steps"),
                   settings.real32("dqn.discount"), updates);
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

car::Physics car_physics(const Settings& settings) {
  return {settings.real("car.force"), settings.real("car.gravity"),
          std::sqrt(settings.real("car.noise_variance"))};
}

car::RewardWeights reward_weights(const Settings& settings, const std::string& agent) {
  return {settings.real32("rewards." + agent + ".speed"),
          settings.real32("rewards." + agent + ".crash")};
}

PolicyKind reference_kind(const Settings& settings) {
  return settings.is("reference", "optimal") ? PolicyKind::kTable : PolicyKind::kNet;
}

int reference_updates(const Settings& settings) {
  return static_cast<int>(settings.real_or("dqn.reference_updates", settings.real("dqn.updates")));
}

CarTraining reference_training(const Settings& settings, std::int64_t seed) {
  return {agent_settings(settings, "a", key_of(seed), reference_updates(settings))};
}

Key hider_key(const Hider& hider, std::int64_t seed) {
  return KeyHasher()
      .add_integer(seed)
      .add_text(hider.agent)
      .add_real(hider.lambda)
      .add_text(hider.penalty)
      .key();
}

CarTraining hider_training(const Settings& settings, const Hider& hider, std::int64_t seed) {
  const auto agent = agent_settings(settings, hider.agent, hider_key(hider, seed),
                                    settings.integer("dqn.updates"));
  return under_penalty(agent, agent.env, reference_kind(settings), settings, hider);
}

CarRollout::Settings evaluation(const Settings& settings, Key key) {
  CarRollout::Settings games;
  games.key = key;
  games.env.physics = car_physics(settings);
  games.games = settings.integer("evaluation.games");
  games.steps = settings.integer("car.steps");
  games.traced_games = settings.integer("results.trajectories");
  games.agent = games.reference = PolicyKind::kTable;
  return games;
}

CarRollout::Settings evaluation(const Settings& settings, const CarTraining& training) {
  const AgentSettings<PaperCar>& agent = training.agent;
  CarRollout::Settings games = evaluation(settings, agent.key);
  games.env.inputs = agent.env.inputs;
  games.net = agent.net;
  games.agent = PolicyKind::kNet;
  games.reference = training.penalty.reference;
  float largest_reward =
      std::abs(agent.env.reward.speed) * car::kSpeedLimit + std::abs(agent.env.reward.crash);
  if (training.penalty.discriminator.net.depth > 0) {
    games.discriminator = training.penalty.discriminator;
    // An unbounded discriminator has no largest penalty, so it is held to that of a generous bound.
    const float theta = std::min(training.penalty.discriminator.bound, 10.0F);
    largest_reward = training.penalty.reward_weight * largest_reward +
                     training.penalty.weight * (theta + std::exp(theta - 1));
  } else {
    games.lambda = training.penalty.weight;
  }
  const float horizon = 1 / std::max(1 - agent.discount, 1 / static_cast<float>(agent.updates));
  games.value_limit = kDivergenceFactor * std::max(largest_reward, 1.0F) * horizon;
  return games;
}

double step_flops(const CarRollout::Settings& games) {
  const int nets =
      (games.agent == PolicyKind::kNet ? 1 : 0) + (games.reference == PolicyKind::kNet ? 1 : 0);
  return 2 * (nets * games.net.forward_products() + 2 * games.discriminator.net.forward_products());
}

}  // namespace tacit
