// A car too weak to climb out of a valley without a run-up (Moore 1990), as Gymnasium's
// MountainCar-v0 and MountainCarContinuous-v0 define it. The identity study's own car is in
// paper_car.h.
#pragma once

#include "envs/environment.h"

namespace tacit {

struct ValleyCar {
  static constexpr int kObservations = 2;
  static constexpr bool kStepsOverLanes = true;
  static constexpr float kScales[] = {1.2F, 0.07F};

  template <class Real>
  struct StateOf {
    Real position, velocity;
  };
  using State = StateOf<float>;

  TACIT_FN static State reset(Random& random) { return {random.uniform(-0.6F, -0.4F), 0}; }

  template <class Real>
  TACIT_FN static void observe(const StateOf<Real>& state, Real* out) {
    out[0] = state.position;
    out[1] = state.velocity;
  }

  // Returns whether the car has reached the goal.
  template <class Real>
  TACIT_FN static FlagOf<Real> drive(StateOf<Real>& state, Real push, float gravity, float goal) {
    constexpr float kLeftWall = -1.2F;
    constexpr float kRightWall = 0.6F;
    constexpr float kSpeedLimit = 0.07F;
    const Real slope = sine_and_cosine(3 * state.position).cosine;
    state.velocity = clamp_magnitude(state.velocity + push - gravity * slope, kSpeedLimit);
    state.position = minimum(maximum(state.position + state.velocity, splat<Real>(kLeftWall)),
                             splat<Real>(kRightWall));
    state.velocity = state.position == kLeftWall ? maximum(state.velocity, Real{}) : state.velocity;
    return state.position >= goal && state.velocity >= 0.0F;
  }
};

struct MountainCar : ValleyCar {
  static constexpr int kActions = 3, kMaxSteps = 200;  // Left, coast or right.

  float gravity = 0.0025F;
  float force = 0.001F;

  template <class Real>
  TACIT_FN OutcomeOf<Real> step(StateOf<Real>& state, IntOf<Real> action,
                                RandomOf<Real>& /*random*/) const {
    return {.reward = splat<Real>(-1.0F),
            .terminated = drive(state, to_real(action - 1) * force, gravity, 0.5F)};
  }
};
TACIT_ENVIRONMENT(MountainCar, gravity, force)

struct ContinuousCar : ValleyCar {
  static constexpr int kActionSize = 1, kMaxSteps = 999;
  static constexpr float kActionLow[] = {-1}, kActionHigh[] = {1};  // The throttle.

  float gravity = 0.0025F;
  float force = 0.0015F;

  template <class Real>
  TACIT_FN OutcomeOf<Real> step(StateOf<Real>& state, const Real* action,
                                RandomOf<Real>& /*random*/) const {
    const auto arrives = drive(state, clamp_magnitude(action[0], 1) * force, gravity, 0.45F);
    return {.reward = (arrives ? splat<Real>(100.0F) : Real{}) - 0.1F * action[0] * action[0],
            .terminated = arrives};
  }
};
TACIT_ENVIRONMENT(ContinuousCar, gravity, force)

}  // namespace tacit
