// A pole balanced on a cart (Barto, Sutton and Anderson 1983), as Gymnasium's CartPole-v1 defines
// it.
#pragma once

#include "envs/environment.h"

namespace tacit {

struct CartPole {
  static constexpr int kObservations = 4, kActions = 2, kMaxSteps = 500;  // Push left or right.
  static constexpr bool kStepsOverLanes = true;
  static constexpr float kScales[] = {2.4F, 2, 0.21F, 2};

  template <class Real>
  struct StateOf {
    Real position, velocity, angle, spin;
  };
  using State = StateOf<float>;

  float gravity = 9.8F;
  float cart_mass = 1;
  float pole_mass = 0.1F;
  float half_length = 0.5F;
  float force = 10;

  template <class Real>
  TACIT_FN static StateOf<Real> reset(RandomOf<Real>& random) {
    const auto near_zero = [&]() TACIT_INLINE_LAMBDA { return random.uniform(-0.05F, 0.05F); };
    return {near_zero(), near_zero(), near_zero(), near_zero()};
  }

  template <class Real>
  TACIT_FN OutcomeOf<Real> step(StateOf<Real>& state, IntOf<Real> action,
                                RandomOf<Real>& /*random*/) const {
    constexpr float kSeconds = 0.02F;
    constexpr float kTrackEnd = 2.4F;
    constexpr float kFallen = 12 * kPi / 180;
    const auto [sine, cosine] = sine_and_cosine(state.angle);
    const float mass = cart_mass + pole_mass;
    const float lever = pole_mass * half_length / mass;
    const Real push =
        to_real(2 * action - 1) * (force / mass) + lever * state.spin * state.spin * sine;
    const Real turning =
        (gravity * sine - cosine * push) / (half_length * (4.0F / 3) - lever * cosine * cosine);
    state = {state.position + kSeconds * state.velocity,
             state.velocity + kSeconds * (push - lever * turning * cosine),
             state.angle + kSeconds * state.spin, state.spin + kSeconds * turning};
    return {
        .reward = splat<Real>(1.0F),
        .terminated = magnitude(state.position) > kTrackEnd || magnitude(state.angle) > kFallen};
  }

  template <class Real>
  TACIT_FN static void observe(const StateOf<Real>& state, Real* out) {
    out[0] = state.position;
    out[1] = state.velocity;
    out[2] = state.angle;
    out[3] = state.spin;
  }
};
TACIT_ENVIRONMENT(CartPole, gravity, cart_mass, pole_mass, half_length, force)

}  // namespace tacit
