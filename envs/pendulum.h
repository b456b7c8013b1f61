// A rod that a weak motor must swing up and hold, as Gymnasium's Pendulum-v1 defines it.
#pragma once

#include "envs/environment.h"

namespace tacit {

struct Pendulum {
  static constexpr int kObservations = 3, kActionSize = 1, kMaxSteps = 200;
  static constexpr float kStrongest = 2;
  static constexpr float kActionLow[] = {-kStrongest}, kActionHigh[] = {kStrongest};  // A torque.
  static constexpr float kScales[] = {1, 1, 4};

  struct State {
    float angle, spin;  // An angle of 0 is upright.
  };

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

  TACIT_FN Outcome step(State& state, const float* action, Random& /*random*/) const {
    constexpr float kSeconds = 0.05F;
    constexpr float kSpinLimit = 8;
    const float torque = clamp_magnitude(action[0], kStrongest);
    const float tilt = state.angle - 2 * kPi * to_real(nearest_int(state.angle * (0.5F / kPi)));
    const float cost = angle_weight * tilt * tilt + spin_weight * state.spin * state.spin +
                       torque_weight * torque * torque;
    const float turning = 1.5F * gravity / length * sine_and_cosine(state.angle).sine +
                          3 / (mass * length * length) * torque;
    state.spin = clamp_magnitude(state.spin + kSeconds * turning, kSpinLimit);
    state.angle += kSeconds * state.spin;
    return {.reward = -cost};
  }

  TACIT_FN static void observe(const State& state, float* out) {
    const auto [sine, cosine] = sine_and_cosine(state.angle);
    out[0] = cosine;
    out[1] = sine;
    out[2] = state.spin;
  }
};
TACIT_ENVIRONMENT(Pendulum, gravity, mass, length, angle_weight, spin_weight, torque_weight)

}  // namespace tacit
