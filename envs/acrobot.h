// Two links that hang from a pivot, with a motor between them (Sutton 1996), as Gymnasium's
// Acrobot-v1 defines them. The task is to swing the tip one link's length above the pivot.
#pragma once

#include "envs/environment.h"

namespace tacit {

struct Acrobot {
  static constexpr int kObservations = 6, kActions = 3, kMaxSteps = 500;  // Torques -1, 0 and 1.
  static constexpr bool kStepsOverLanes = true;
  static constexpr float kScales[] = {1, 1, 1, 1, 4, 8};

  // The upper link's angle is from straight down, and the lower one's from the upper link.
  template <class Real>
  struct StateOf {
    Real upper, lower, upper_spin, lower_spin;

    TACIT_FN StateOf moved(const StateOf& rates, float seconds) const {
      return {upper + seconds * rates.upper, lower + seconds * rates.lower,
              upper_spin + seconds * rates.upper_spin, lower_spin + seconds * rates.lower_spin};
    }
  };
  using State = StateOf<float>;

  float gravity = 9.8F;
  float upper_mass = 1;
  float lower_mass = 1;
  float torque = 1;

  template <class Real>
  TACIT_FN static StateOf<Real> reset(RandomOf<Real>& random) {
    const auto near_zero = [&]() TACIT_INLINE_LAMBDA { return random.uniform(-0.1F, 0.1F); };
    return {near_zero(), near_zero(), near_zero(), near_zero()};
  }

  // One step of the classical Runge-Kutta method.
  template <class Real>
  TACIT_FN OutcomeOf<Real> step(StateOf<Real>& state, IntOf<Real> action,
                                RandomOf<Real>& /*random*/) const {
    constexpr float kSeconds = 0.2F;
    StateOf<Real> next = state;
    StateOf<Real> probe = state;
    TACIT_UNROLL_NEVER
    for (int stage = 0; stage < 4; ++stage) {
      const StateOf<Real> rates = rates_at(probe, to_real(action - 1) * torque);
      next = next.moved(rates, stage == 0 || stage == 3 ? kSeconds / 6 : kSeconds / 3);
      probe = state.moved(rates, stage < 2 ? kSeconds / 2 : kSeconds);
    }
    state = {wrapped(next.upper), wrapped(next.lower), clamp_magnitude(next.upper_spin, 4 * kPi),
             clamp_magnitude(next.lower_spin, 9 * kPi)};
    const Real height =
        -sine_and_cosine(state.upper).cosine - sine_and_cosine(state.upper + state.lower).cosine;
    return {.reward = height > 1.0F ? Real{} : splat<Real>(-1.0F), .terminated = height > 1.0F};
  }

  template <class Real>
  TACIT_FN static void observe(const StateOf<Real>& state, Real* out) {
    const auto upper = sine_and_cosine(state.upper);
    const auto lower = sine_and_cosine(state.lower);
    out[0] = upper.cosine;
    out[1] = upper.sine;
    out[2] = lower.cosine;
    out[3] = lower.sine;
    out[4] = state.upper_spin;
    out[5] = state.lower_spin;
  }

 private:
  template <class Real>
  TACIT_FN static Real wrapped(Real angle) {
    return angle - 2 * kPi * to_real(nearest_int(angle * (0.5F / kPi)));
  }

  // Solves the two equations of motion. Each link has length 1, its mass at its middle, and a
  // moment of inertia of 1.
  template <class Real>
  TACIT_FN StateOf<Real> rates_at(const StateOf<Real>& state, Real applied) const {
    const auto upper = sine_and_cosine(state.upper);
    const auto lower = sine_and_cosine(state.lower);
    const float coupling = 0.5F * lower_mass;
    const float lower_inertia = 0.25F * lower_mass + 1;
    const Real shared_inertia = lower_inertia + coupling * lower.cosine;
    const Real upper_inertia =
        0.25F * upper_mass + 1 + lower_mass + shared_inertia + coupling * lower.cosine;
    const Real lower_weight =
        gravity * coupling * (upper.sine * lower.cosine + upper.cosine * lower.sine);
    const Real on_upper =
        coupling * lower.sine * state.lower_spin * (state.lower_spin + 2 * state.upper_spin) -
        gravity * (0.5F * upper_mass + lower_mass) * upper.sine - lower_weight;
    const Real on_lower =
        applied - coupling * lower.sine * state.upper_spin * state.upper_spin - lower_weight;
    const Real inverse = 1 / (upper_inertia * lower_inertia - shared_inertia * shared_inertia);
    return {state.upper_spin, state.lower_spin,
            (lower_inertia * on_upper - shared_inertia * on_lower) * inverse,
            (upper_inertia * on_lower - shared_inertia * on_upper) * inverse};
  }
};
TACIT_ENVIRONMENT(Acrobot, gravity, upper_mass, lower_mass, torque)

}  // namespace tacit
