// The modified Mountain Car of Tian et al. 2024, Section VI, as pure functions over lanes.
#pragma once

#include "core/random.h"

namespace tacit::car {

constexpr int kActions = 3;  // Push left, coast, push right.
constexpr float kHalfWidth = 2.0F;
constexpr float kSpeedLimit = 0.7F;
constexpr double kValleyFloor = -10.471975511965977;  // The paper's x there: -10 pi / 3.

struct Physics {
  double force = 0.6;
  double gravity = 0.75;
  double noise_deviation = 0.017320508075688773;  // sqrt(0.0003)
};

// Physics as the kernels use it. The exact KL needs the doubles.
struct Dynamics {
  float force, gravity, noise_deviation;

  TACIT_INLINE explicit Dynamics(const Physics& physics)
      : force(static_cast<float>(physics.force)),
        gravity(static_cast<float>(physics.gravity)),
        noise_deviation(static_cast<float>(physics.noise_deviation)) {}
};

// The position is measured from the valley's floor, where a float resolves it best.
template <class Real>
struct State {
  Real position, velocity;
};

template <class Real>
struct Step {
  State<Real> next;
  Real crashed;  // 1 or 0.
};

struct RewardWeights {
  float speed = 0;
  float crash = 0;
};

// At rest on the left slope.
template <class Real>
TACIT_INLINE State<Real> start(Real uniform) {
  return {0.25F * uniform - 1.0F, Real{}};
}

// `noise` is a standard normal draw.
template <class Real>
TACIT_INLINE Step<Real> step(const Dynamics& dynamics, State<Real> state, IntOf<Real> action,
                             Real noise) {
  // The paper's cos(0.15 x) is this sine, since 0.15 x is -pi/2 at the floor.
  const Real slope = small_sine(0.15F * state.position);
  const Real velocity =
      clamp_magnitude(state.velocity + to_real(action - 1) * dynamics.force -
                          slope * dynamics.gravity + noise * dynamics.noise_deviation,
                      kSpeedLimit);
  const Real position = state.position + velocity;
  const auto crashed = magnitude(position) >= kHalfWidth;
  return {{clamp_magnitude(position, kHalfWidth), crashed ? -velocity : velocity},
          crashed ? splat<Real>(1.0F) : Real{}};
}

template <class Real>
TACIT_INLINE Real reward(const RewardWeights& weights, const Step<Real>& step) {
  return weights.speed * magnitude(step.next.velocity) + weights.crash * step.crashed;
}

// What a net sees of a state: scaled to [-1, 1], or the paper's raw x and v.
enum class Inputs { kScaled, kRaw };

template <class Real>
TACIT_INLINE void observe(Inputs inputs, State<Real> state, Real* out) {
  const bool raw = inputs == Inputs::kRaw;
  out[0] =
      raw ? state.position + static_cast<float>(kValleyFloor) : state.position * (1 / kHalfWidth);
  out[1] = raw ? state.velocity : state.velocity * (1 / kSpeedLimit);
}

// The paper's grid for its histogram estimate.
constexpr int kPositionCells = 20;
constexpr int kVelocityCells = 25;
constexpr int kCells = kPositionCells * kVelocityCells;

template <class Real>
TACIT_INLINE IntOf<Real> cell(State<Real> state) {
  const auto bin = [](Real value, float limit, int bins) {
    const Real place = (value + limit) * (to_real(bins) / (2 * limit));
    return minimum(to_int(place), splat<IntOf<Real>>(bins - 1));
  };
  return bin(state.position, kHalfWidth, kPositionCells) * kVelocityCells +
         bin(state.velocity, kSpeedLimit, kVelocityCells);
}

}  // namespace tacit::car
