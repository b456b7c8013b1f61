#include "host/studies/identity/planner.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/studies/identity/agents.h"

namespace tacit {

CarPlanner::Noise velocity_noise(CarPlanner::Settings& settings) {
  using namespace car::grid;
  // A change of a whole row's length reaches the speed limit from anywhere.
  constexpr double kFarthest = kStride;
  const double deviation = settings.physics.noise_deviation / kSpacing;
  const double radius = std::min(std::ceil(5 * deviation), kFarthest);
  settings.taps = 2 * static_cast<int>(radius) + 1;
  settings.reach = 0;
  CarPlanner::Noise noise;
  for (int position = -kPositions / 2; position <= kPositions / 2; ++position) {
    for (int action = 0; action < car::kActions; ++action) {
      const double mean =
          car::mean_velocity(settings.physics, position * kSpacing, 0, action) / kSpacing;
      const double centre = std::clamp(std::round(mean), radius - kFarthest, kFarthest - radius);
      noise.shifts.push_back(static_cast<int>(centre - radius));
      settings.reach = std::max(
          settings.reach, round_up(static_cast<int>(std::abs(centre) + radius), kLaneMultiple));
      // Each change takes the noise that rounds to it, and the two ends take the tails.
      double below = 0;
      for (int tap = 0; tap < settings.taps; ++tap) {
        const double edge = (centre - radius + tap + 0.5 - mean) / deviation;
        const double up_to =
            tap + 1 == settings.taps ? 1 : std::erfc(-edge / std::numbers::sqrt2) / 2;
        noise.chances.push_back(static_cast<float>(up_to - below));
        below = up_to;
      }
    }
  }
  return noise;
}

CarPlanner::Settings planning(const Settings& settings, const std::string& agent, double lambda) {
  CarPlanner::Settings plan;
  plan.physics = car_physics(settings);
  plan.reward = reward_weights(settings, agent);
  plan.lambda = static_cast<float>(lambda);
  plan.damping = 0.7F;
  plan.tolerance =
      1e-4F * std::max(std::abs(plan.reward.speed), 0.01F * std::abs(plan.reward.crash));
  plan.sweeps = settings.integer("planner.sweeps");
  return plan;
}

std::shared_ptr<const CarPlanner::Result> OptimalReferences::get(const Settings& settings,
                                                                 float discount, Backend& backend,
                                                                 const OnProgress& on_progress) {
  CarPlanner::Settings plan = planning(settings, "a", 0);
  plan.discount = discount;
  return solved_.get({plan.physics.force, plan.physics.gravity, plan.physics.noise_deviation,
                      plan.reward.speed, plan.reward.crash, plan.discount, 1.0 * plan.sweeps},
                     [&] {
                       const CarPlanner::Noise noise = velocity_noise(plan);
                       return backend.run<CarPlanner>({{plan, &noise}}, on_progress)[0];
                     });
}

}  // namespace tacit
