// The exact KL divergence between the next states that two actions lead to.
// The new velocity is a normal clipped to the speed limit: a density inside and an atom at each
// end. Position and rebound are one-to-one functions of it, so they change nothing.
#pragma once

#include <cmath>

#include "core/normal.h"
#include "envs/paper_car_physics.h"

namespace tacit::car {

// Before noise and clipping, at a position measured from the valley's floor.
TACIT_INLINE double mean_velocity(const Physics& physics, double position, double velocity,
                                  int action) {
  const double angle = 0.15 * position;
  const double square = angle * angle;
  const double slope =
      angle * (1 - square / 6 * (1 - square / 20 * (1 - square / 42 * (1 - square / 72))));
  return velocity + (action - 1) * physics.force - slope * physics.gravity;
}

// In deviations of the noise: the speed limits from the own action's mean, and that mean from the
// other action's.
struct ActionContrast {
  double low, high, shift;

  TACIT_INLINE ActionContrast(const Physics& physics, double position, double velocity,
                              int own_action, int other_action) {
    constexpr double kLimit = 0.7;
    const double mean = mean_velocity(physics, position, velocity, own_action);
    low = (-kLimit - mean) / physics.noise_deviation;
    high = (kLimit - mean) / physics.noise_deviation;
    shift = (own_action - other_action) * physics.force / physics.noise_deviation;
  }
};

// ln P(next state | own action) / P(next state | other action), where the own action was taken and
// the noise was `noise` deviations. Its mean is step_kl.
TACIT_INLINE double step_log_ratio(const Physics& physics, double position, double velocity,
                                   int own_action, int other_action, double noise) {
  if (own_action == other_action) return 0;
  const auto [low, high, shift] =
      ActionContrast(physics, position, velocity, own_action, other_action);
  if (noise > low && noise < high) return shift * (noise + 0.5 * shift);
  const double edge = noise <= low ? low : -high;
  return log_normal_cdf(edge) - log_normal_cdf(edge + (noise <= low ? shift : -shift));
}

// KL(own || reference) in nats.
TACIT_INLINE double step_kl(const Physics& physics, double position, double velocity,
                            int own_action, int reference_action) {
  if (own_action == reference_action) return 0;
  const auto [low, high, shift] =
      ActionContrast(physics, position, velocity, own_action, reference_action);

  // Each limit adds its atom and takes away the density beyond it. The two mirror each other.
  double nats = 0.5 * shift * shift;
  for (int side = 0; side < 2; ++side) {
    const double edge = side == 0 ? low : -high;
    const double toward = side == 0 ? shift : -shift;
    if (edge < -9) continue;  // Less than 1e-18 of the mass is clipped here.
    const double log_atom = log_normal_cdf(edge);
    nats += toward * exp(-0.5 * edge * edge - kLogRootTwoPi) +
            exp(log_atom) * (log_atom - log_normal_cdf(edge + toward) - 0.5 * shift * shift);
  }
  return fmax(nats, 0.0);
}

}  // namespace tacit::car
