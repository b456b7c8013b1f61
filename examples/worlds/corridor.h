// The smallest world: walk right until the end of a corridor.
#include <tacit/environment.h>

struct Corridor {
  static constexpr int kObservations = 1, kActions = 2, kMaxSteps = 50;
  struct State {
    float x;
  };
  float stride = 0.1F;

  TACIT_FN State reset(tacit::Random& random) const { return {0.1F * random.normal()}; }

  TACIT_FN tacit::Outcome step(State& state, int action, tacit::Random& random) const {
    state.x += (action == 1 ? stride : -stride) * random.uniform();
    return {.reward = -1, .terminated = state.x > 1};
  }

  TACIT_FN void observe(const State& state, float* out) const { out[0] = state.x; }
};
TACIT_ENVIRONMENT(Corridor, stride)
