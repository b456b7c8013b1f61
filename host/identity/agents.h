// The agents of the identity study: from settings to their kernels' settings.
#pragma once

#include "host/settings/settings.h"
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

// Throws InputError for settings that do not fit together.
void check_identity(const Settings& settings);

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
double update_flops(const CarTraining& training);
// The same for one step of one game.
double step_flops(const CarRollout::Settings& games);

}  // namespace tacit
