// A car too weak to climb out of a valley without a run-up (Moore 1990), as Gymnasium's
// MountainCar-v0 and MountainCarContinuous-v0 define it. The identity study's own car is in
// paper_car.h.
#pragma once

#include "envs/environment.h"

namespace tacit {

struct ValleyCar {
  static constexpr int kObservations = 2;
  static constexpr float kScales[] = {1.2F, 0.07F};

  struct State {
    float position, velocity;
  };

  TACIT_FN static State reset(Random& random) { return {random.uniform(-0.6F, -0.4F), 0}; }

  TACIT_FN static void observe(const State& state, float* out) {
    out[0] = state.position;
    out[1] = state.velocity;
  }

  // Returns whether the car has reached the goal.
  TACIT_FN static bool drive(State& state, float push, float gravity, float goal) {
    constexpr float kLeftWall = -1.2F;
    constexpr float kRightWall = 0.6F;
    constexpr float kSpeedLimit = 0.07F;
    const float slope = sine_and_cosine(3 * state.position).cosine;
    state.velocity = clamp_magnitude(state.velocity + push - gravity * slope, kSpeedLimit);
    state.position = minimum(maximum(state.position + state.velocity, kLeftWall), kRightWall);
    if (state.position == kLeftWall) state.velocity = maximum(state.velocity, 0.0F);
    return state.position >= goal && state.velocity >= 0;
  }
};

struct MountainCar : ValleyCar {
  static constexpr int kActions = 3, kMaxSteps = 200;  // Left, coast or right.

  float gravity = 0.0025F;
  float force = 0.001F;

  TACIT_FN Outcome step(State& state, int action, Random& /*random*/) const {
    return {.reward = -1, .terminated = drive(state, to_real(action - 1) * force, gravity, 0.5F)};
  }
};
TACIT_ENVIRONMENT(MountainCar, gravity, force)

struct ContinuousCar : ValleyCar {
  static constexpr int kActionSize = 1, kMaxSteps = 999;
  static constexpr float kActionLow[] = {-1}, kActionHigh[] = {1};  // The throttle.

  float gravity = 0.0025F;
  float force = 0.0015F;

  TACIT_FN Outcome step(State& state, const float* action, Random& /*random*/) const {
    const bool arrives = drive(state, clamp_magnitude(action[0], 1) * force, gravity, 0.45F);
    return {.reward = (arrives ? 100.0F : 0.0F) - 0.1F * action[0] * action[0],
            .terminated = arrives};
  }
};
TACIT_ENVIRONMENT(ContinuousCar, gravity, force)

}  // namespace tacit
