// How a world's numbers reach a net. Those of an AnyWorld are scaled, and watched for any that is
// not finite. Those of other worlds pass as they are.
#pragma once

#include "kernels/dense/instances.h"

namespace tacit {

// What a world gave that was not finite.
struct WorldFault {
  bool reward = false;
  int observation = -1;  // The first such.

  TACIT_INLINE explicit operator bool() const { return reward || observation >= 0; }
};

// A net sees (observation - centre) * factor. A learner's reward has a factor too.
struct Scaling {
  std::vector<float> centres, factors;
  float reward_factor = 1;
};

template <class Env>
struct Intake {
  float *centres = nullptr, *factors = nullptr;
  float* faults = nullptr;  // Flags. As among the factors, the reward's follows the observations'.

  TACIT_INLINE Intake([[maybe_unused]] Arena& arena, [[maybe_unused]] const Env& env) {
    if constexpr (kIsAnyWorld<Env>) {
      const int observations = sizes_of(env).observations;
      centres = arena.take<float>(observations);
      factors = arena.take<float>(observations + 1);
      faults = arena.take<float>(observations + 1);
    }
  }

  // An empty scaling changes nothing.
  void upload(Port& port, const Env& env, Scaling scaling = {}) const {
    if (!kIsAnyWorld<Env>) return;
    const int observations = sizes_of(env).observations;
    scaling.centres.resize(observations, 0);
    scaling.factors.resize(observations, 1);
    scaling.factors.push_back(scaling.reward_factor);
    port.write(centres, scaling.centres);
    port.write(factors, scaling.factors);
    port.write(faults, std::vector<float>(observations + 1));
  }

  WorldFault collect(Port& port, const Env& env) const {
    if (!kIsAnyWorld<Env>) return {};
    const int observations = sizes_of(env).observations;
    const std::vector<float> flags = port.read(faults, observations + 1);
    WorldFault fault{flags.back() != 0};
    for (int i = observations - 1; i >= 0; --i) {
      if (flags[i] != 0) fault.observation = i;
    }
    return fault;
  }

  // Writes what a net sees of `state` into the rows of `target` from `first_row` on.
  template <class Real, class Team, class State>
  TACIT_TEAM void show([[maybe_unused]] Team team, const Env& env, const State& state,
                       const Matrix& target, int first_row, int column) const {
    Real seen[Env::kObservations] = {};
    env.observe(state, seen);
    TACIT_UNROLL
    for (int i = 0; i < Env::kObservations; ++i) {
      if constexpr (kIsAnyWorld<Env>) {
        if (i >= sizes_of(env).observations) continue;
        if (!is_finite(seen[i])) team.claim(faults[i]);
        seen[i] = (seen[i] - centres[i]) * factors[i];
      }
      store(target.at(first_row + i, column), seen[i]);
    }
  }

  // What a learner gets of it.
  template <class Real, class Team>
  TACIT_TEAM Real reward([[maybe_unused]] Team team, [[maybe_unused]] const Env& env,
                         Real given) const {
    if constexpr (kIsAnyWorld<Env>) {
      const int place = sizes_of(env).observations;
      if (!is_finite(given)) team.claim(faults[place]);
      given *= factors[place];
    }
    return given;
  }
};

}  // namespace tacit
