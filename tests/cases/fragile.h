// A world whose fifth step fails in the way that `fault` chooses.
#include <array>
#include <cassert>
#include <cstdint>
#include <cstdlib>

#include <tacit/environment.h>

struct Fragile {
  static constexpr int kObservations = 1, kActions = 2, kMaxSteps = 10;
  struct State {
    int steps;
  };
  int fault = 0, zero = 0;

  static int descend(int depth) {
    volatile int kept = depth;
    return depth < 0 ? 0 : descend(depth + 1) + kept;
  }

  TACIT_FN State reset(tacit::Random& /*random*/) const { return {0}; }

  TACIT_FN tacit::Outcome step(State& state, int action, tacit::Random& /*random*/) const {
    if (++state.steps < 5) return {};
    if (fault == 1) action /= zero;
    if (fault == 2) action = *reinterpret_cast<volatile int*>(static_cast<std::intptr_t>(zero));
    assert(fault != 3);
    if (fault == 4) action = descend(zero);
    if (fault == 5) action = std::array{0, 1}.at(fault);
    return {.reward = static_cast<float>(action)};
  }

  TACIT_FN void observe(const State& state, float* out) const { out[0] = state.steps; }
};
TACIT_ENVIRONMENT(Fragile, fault, zero)
