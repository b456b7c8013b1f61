// The grid on which the car is solved exactly, and a policy on it.
#pragma once

#include "envs/paper_car_physics.h"

namespace tacit::car::grid {

// Both axes have this spacing, so a position plus a velocity is a position of the grid again.
constexpr float kSpacing = 0.005F;
constexpr int kPositions = 801;
constexpr int kVelocities = 281;
constexpr int kStride = round_up(kVelocities, 16);
constexpr int kStates = kPositions * kStride;  // Padding included.

// A policy has two bits per state.
constexpr int kActionsPerWord = 16;
constexpr int kPolicyWords = kStates / kActionsPerWord;

// The action of the nearest state.
template <class Real>
TACIT_INLINE IntOf<Real> action(const std::int32_t* policy, State<Real> state) {
  using Int = IntOf<Real>;
  const auto nearest = [](Real value, int count) {
    const Int index = to_int(value * (1 / kSpacing) + 0.5F * to_real(count));
    return minimum(maximum(index, Int{}), splat<Int>(count - 1));
  };
  const Int cell =
      nearest(state.position, kPositions) * kStride + nearest(state.velocity, kVelocities);
  return (gather(policy, cell >> 4) >> (2 * (cell & 15))) & 3;
}

}  // namespace tacit::car::grid
