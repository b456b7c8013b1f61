// The agents of the identity study: from settings to their kernels' settings.
#pragma once

#include "host/study/settings.h"
#include "kernels/car_dqn.h"
#include "kernels/car_exact.h"
#include "kernels/car_rollout.h"
#include "kernels/ppdqn.h"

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

// Throws InputError for settings that do not fit together.
void check_identity(const Settings& settings);

car::Physics car_physics(const Settings& settings);
car::RewardWeights reward_weights(const Settings& settings, const std::string& agent);
PilotKind reference_kind(const Settings& settings);

CarDqn::Settings reference_training(const Settings& settings, std::int64_t seed);
Ppdqn::Settings ppdqn_training(const Settings& settings, const Hider& hider, std::int64_t seed);
CarExact::Settings exact_training(const Settings& settings, const Hider& hider, std::int64_t seed);

// The games that measure an agent: a policy on the grid, or a trained one.
CarRollout::Settings evaluation(const Settings& settings, Key key);
CarRollout::Settings evaluation(const Settings& settings, const CarDqn::Settings& reference);
CarRollout::Settings evaluation(const Settings& settings, const Ppdqn::Settings& hider);
CarRollout::Settings evaluation(const Settings& settings, const CarExact::Settings& hider);

// Floating-point operations in the products of one update, acting included.
double update_flops(const CarDqn::Settings& training);
double update_flops(const Ppdqn::Settings& training);
double update_flops(const CarExact::Settings& training);
// The same for one step of one game.
double step_flops(const CarRollout::Settings& games);

}  // namespace tacit
