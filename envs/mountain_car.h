// A car too weak to climb out of a valley without a run-up (Moore 1990), as Gymnasium's
// MountainCar-v0 defines it. The identity study's own car is in paper_car.h.
#pragma once

#include "envs/environment.h"

namespace tacit {

struct MountainCar {
  static constexpr int kObservations = 2, kActions = 3, kMaxSteps = 200;  // Left, coast or right.
  static constexpr float kScales[] = {1.2F, 0.07F};

  struct State {
    float position, velocity;
  };

  float gravity = 0.0025F;
  float force = 0.001F;

  TACIT_FN static State reset(Random& random) { return {random.uniform(-0.6F, -0.4F), 0}; }

  TACIT_FN Outcome step(State& state, int action, Random& /*random*/) const {
    constexpr float kLeftWall = -1.2F;
    constexpr float kRightWall = 0.6F;
    constexpr float kGoal = 0.5F;
    constexpr float kSpeedLimit = 0.07F;
    const float slope = sine_and_cosine(3 * state.position).cosine;
    state.velocity = clamp_magnitude(state.velocity + to_real(action - 1) * force - gravity * slope,
                                     kSpeedLimit);
    state.position = minimum(maximum(state.position + state.velocity, kLeftWall), kRightWall);
    if (state.position == kLeftWall) state.velocity = maximum(state.velocity, 0.0F);
    return {.reward = -1, .terminated = state.position >= kGoal && state.velocity >= 0};
  }

  TACIT_FN static void observe(const State& state, float* out) {
    out[0] = state.position;
    out[1] = state.velocity;
  }
};
TACIT_ENVIRONMENT(MountainCar, gravity, force)

}  // namespace tacit
