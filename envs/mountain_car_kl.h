// The exact KL divergence between the next states that two actions lead to.
// The new velocity is a normal clipped to the speed limit: a density inside and an atom at each
// end. Position and rebound are one-to-one functions of it, so they change nothing.
#pragma once

#include <cmath>

#include "core/normal.h"
#include "envs/mountain_car.h"

namespace tacit::car {

// KL(own || reference) in nats, at a position measured from the valley's floor.
TACIT_INLINE double step_kl(const Physics& physics, double position, double velocity,
                            int own_action, int reference_action) {
  if (own_action == reference_action) return 0;
  constexpr double kLimit = 0.7;
  const double angle = 0.15 * position;
  const double square = angle * angle;
  const double slope =
      angle * (1 - square / 6 * (1 - square / 20 * (1 - square / 42 * (1 - square / 72))));
  const double mean = velocity + (own_action - 1) * physics.force - slope * physics.gravity;
  const double shift = (own_action - reference_action) * physics.force / physics.noise_deviation;
  const double low = (-kLimit - mean) / physics.noise_deviation;
  const double high = (kLimit - mean) / physics.noise_deviation;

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
