// A world with all that the car lacks: it terminates, shows five numbers, has a state that is not
// all floats, draws many times a step, and offers none of the optional members.
#pragma once

#include "envs/environment.h"

namespace tacit::test {

struct Walk {
  static constexpr int kObservations = 5, kActions = 4, kMaxSteps = 6;
  struct State {
    float x, y;
    int steps;
  };
  float stride = 0.4F;

  TACIT_FN static State reset(Random& random) {
    return {0.3F * random.normal(), random.uniform(-0.5F, 0.5F), 0};
  }

  TACIT_FN Outcome step(State& state, int action, Random& random) const {
    float push = 0;
    for (int i = 0; i < 1 + action * 3; ++i) push += random.uniform() / to_real(1 + action * 3);
    (action < 2 ? state.x : state.y) += (action % 2 == 0 ? stride : -stride) * (0.5F + push);
    ++state.steps;
    return {.reward = state.x - 0.1F * random.normal(),
            .terminated = state.x * state.x + state.y * state.y > 0.7F};
  }

  TACIT_FN static void observe(const State& state, float* out) {
    const float seen[] = {state.x, state.y, state.x * state.y, 0.2F * to_real(state.steps),
                          1 - state.x};
    for (int i = 0; i < kObservations; ++i) out[i] = seen[i];
  }
};

}  // namespace tacit::test
