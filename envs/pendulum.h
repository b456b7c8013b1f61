// A rod that a weak motor must swing up and hold, as Gymnasium's Pendulum-v1 defines it.
#pragma once

#include "envs/environment.h"

namespace tacit {

struct Pendulum {
  static constexpr int kObservations = 3, kActionSize = 1, kMaxSteps = 200;
  static constexpr float kStrongest = 2;
  static constexpr float kActionLow[] = {-kStrongest}, kActionHigh[] = {kStrongest};  // A torque.
  static constexpr bool kStepsOverLanes = true;
  static constexpr float kScales[] = {1, 1, 4};

  template <class Real>
  struct StateOf {
    Real angle, spin;  // An angle of 0 is upright.
  };
  using State = StateOf<float>;

  float gravity = 10;
  float mass = 1;
  float length = 1;
  // The cost of a step is the sum of three squares, with these weights.
  float angle_weight = 1;
  float spin_weight = 0.1F;
  float torque_weight = 0.001F;

  TACIT_FN static State reset(Random& random) {
    const float angle = random.uniform(-kPi, kPi);
    return {angle, random.uniform(-1, 1)};
  }

  template <class Real>
  TACIT_FN OutcomeOf<Real> step(StateOf<Real>& state, const Real* action,
                                RandomOf<Real>& /*random*/) const {
    constexpr float kSeconds = 0.05F;
    constexpr float kSpinLimit = 8;
    const Real torque = clamp_magnitude(action[0], kStrongest);
    const Real tilt = state.angle - 2 * kPi * to_real(nearest_int(state.angle * (0.5F / kPi)));
    const Real cost = angle_weight * tilt * tilt + spin_weight * state.spin * state.spin +
                      torque_weight * torque * torque;
    const Real turning = 1.5F * gravity / length * sine_and_cosine(state.angle).sine +
                         3 / (mass * length * length) * torque;
    state.spin = clamp_magnitude(state.spin + kSeconds * turning, kSpinLimit);
    state.angle += kSeconds * state.spin;
    return {.reward = -cost};
  }

  template <class Real>
  TACIT_FN static void observe(const StateOf<Real>& state, Real* out) {
    const auto [sine, cosine] = sine_and_cosine(state.angle);
    out[0] = cosine;
    out[1] = sine;
    out[2] = state.spin;
  }
};
TACIT_ENVIRONMENT(Pendulum, gravity, mass, length, angle_weight, spin_weight, torque_weight)

}  // namespace tacit
