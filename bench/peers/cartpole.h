// The built-in CartPole as a user would write it, to time a world's file beside the built-in one.
#include <tacit/environment.h>

struct Pole {
  static constexpr int kObservations = 4, kActions = 2, kMaxSteps = 500;
  struct State {
    float position, velocity, angle, spin;
  };
  float force = 10;

  TACIT_FN State reset(tacit::Random& random) const {
    return {random.uniform(-0.05F, 0.05F), random.uniform(-0.05F, 0.05F),
            random.uniform(-0.05F, 0.05F), random.uniform(-0.05F, 0.05F)};
  }

  TACIT_FN tacit::Outcome step(State& state, int action, tacit::Random& /*random*/) const {
    const float sine = sinf(state.angle);
    const float cosine = cosf(state.angle);
    const float push =
        ((action == 1 ? force : -force) + 0.05F * state.spin * state.spin * sine) / 1.1F;
    const float turning =
        (9.8F * sine - cosine * push) / (0.5F * (4.0F / 3 - 0.1F * cosine * cosine / 1.1F));
    state = {state.position + 0.02F * state.velocity,
             state.velocity + 0.02F * (push - 0.05F * turning * cosine / 1.1F),
             state.angle + 0.02F * state.spin, state.spin + 0.02F * turning};
    return {.reward = 1,
            .terminated = fabsf(state.position) > 2.4F || fabsf(state.angle) > 0.2094F};
  }

  TACIT_FN void observe(const State& state, float* out) const {
    out[0] = state.position;
    out[1] = state.velocity;
    out[2] = state.angle;
    out[3] = state.spin;
  }
};
TACIT_ENVIRONMENT(Pole, force)
