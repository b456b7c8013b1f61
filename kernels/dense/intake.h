// How a world's numbers reach a net. Those of an AnyWorld are scaled, and watched for any that is
// not finite. Those of other worlds pass as they are.
#pragma once

#include "kernels/dense/instances.h"

namespace tacit {

// What a world gave that was not finite.
struct WorldFault {
  bool reward = false;
  // The index of the first that was not finite, if any. A view's numbers follow the observations.
  int observation = -1;

  TACIT_INLINE explicit operator bool() const { return reward || observation >= 0; }
};

// `size` comes off the reward at each of an episode's first `steps` steps. A step that terminates
// also pays, discounted, for the steps that it cuts off. Every episode thus loses the same sum, and
// the best policy stays the same even where actions decide when an episode ends.
struct RewardConstant {
  float size = 0;
  float steps = 0;  // May be infinite.

  // The part of the step that brings an episode to `length` steps.
  template <class Real>
  TACIT_INLINE Real part_of(IntOf<Real> length, FlagOf<Real> terminated, float discount,
                            int longest) const {
    const Real left = steps - to_real(length);
    const Real own = left < 0.0F ? Real{} : splat<Real>(size);
    if (!any(terminated && left >= 0.0F)) return own;
    const Real cut_off =
        discount == 1
            ? minimum(left, to_real(longest - length))
            : discount * (1.0F - exponential(left * natural_log(discount))) / (1 - discount);
    return terminated && left >= 0.0F ? size + size * cut_off : own;
  }
};

// A net sees (observation - centre) * factor, and a view's numbers follow the observations here. A
// learner gets (reward - constant) * its factor.
struct Scaling {
  std::vector<float> centres, factors;
  float reward_factor = 1;
  RewardConstant reward_constant = {};
};

template <class Env>
struct Intake {
  float *centres = nullptr, *factors = nullptr;
  float* faults = nullptr;  // Flags. Here and in `factors`, the reward's entry comes last.
  RewardConstant* constant = nullptr;

  TACIT_INLINE Intake([[maybe_unused]] Arena& arena, [[maybe_unused]] const Env& env) {
    if constexpr (kIsAnyWorld<Env>) {
      const int observations = numbers(env);
      centres = arena.take<float>(observations);
      factors = arena.take<float>(observations + 1);
      faults = arena.take<float>(observations + 1);
      constant = arena.take<RewardConstant>(1);
    }
  }

  TACIT_INLINE static int numbers(const Env& env) {
    return sizes_of(env).observations + sizes_of(env).viewed;
  }

  // An empty scaling changes nothing.
  void upload(Port& port, const Env& env, Scaling scaling = {}) const {
    if (!kIsAnyWorld<Env>) return;
    const int observations = numbers(env);
    scaling.centres.resize(observations, 0);
    scaling.factors.resize(observations, 1);
    scaling.factors.push_back(scaling.reward_factor);
    port.write(centres, scaling.centres);
    port.write(factors, scaling.factors);
    port.write(faults, std::vector<float>(observations + 1));
    const RewardConstant spared[] = {scaling.reward_constant};
    port.write(constant, spared);
  }

  WorldFault collect(Port& port, const Env& env) const {
    if (!kIsAnyWorld<Env>) return {};
    const int observations = numbers(env);
    const std::vector<float> flags = port.read(faults, observations + 1);
    WorldFault fault{flags.back() != 0};
    for (int i = observations - 1; i >= 0; --i) {
      if (flags[i] != 0) fault.observation = i;
    }
    return fault;
  }

  // Writes what a net sees of `state` into the rows of `target` from `first_row` on. Lanes that are
  // not active get any finite numbers.
  template <class Real, class Team, class State>
  TACIT_TEAM void show([[maybe_unused]] Team team, const Env& env, const State& state,
                       const Matrix& target, int first_row, int column,
                       [[maybe_unused]] FlagOf<Real> active = first_lanes<Real>()) const {
    Real seen[Env::kObservations] = {};
    if constexpr (kIsAnyWorld<Env>) {
      env.observe(state, seen, active);
    } else {
      env.observe(state, seen);
    }
    TACIT_UNROLL
    for (int i = 0; i < Env::kObservations; ++i) {
      if constexpr (kIsAnyWorld<Env>) {
        if (i >= sizes_of(env).observations) continue;
        seen[i] = active ? seen[i] : Real{};
        watch(team, seen[i], i);
        seen[i] = (seen[i] - centres[i]) * factors[i];
      }
      store(target.at(first_row + i, column), seen[i]);
    }
  }

  // Calls body(i, number) for what an eavesdropper sees of `state`, in the world's own units.
  template <class Team, class State, class Body>
  TACIT_TEAM void each_viewed(Team team, const Env& env, const State& state, Body body) const {
    constexpr int kMost = kViewedOf<Env> != 0 ? kViewedOf<Env> : Env::kObservations;
    const WorldSizes sizes = sizes_of(env);
    float seen[kMost] = {};
    env.view(state, seen);
    TACIT_UNROLL
    for (int i = 0; i < kMost; ++i) {
      if (i >= sizes.overheard()) continue;
      watch(team, seen[i], numbers(env) - sizes.overheard() + i);
      body(i, seen[i]);
    }
  }

  // As show, in a world with a view of its own.
  template <class Team, class State>
  TACIT_TEAM void show_view(Team team, const Env& env, const State& state, const Matrix& target,
                            int first_row, int column) const {
    each_viewed(team, env, state, [&](int i, float number) {
      const int place = sizes_of(env).observations + i;
      *target.at(first_row + i, column) = (number - centres[place]) * factors[place];
    });
  }

  // What a learner gets for the step that brings an episode to `length` steps.
  template <class Team, class StepOutcome, class Int>
  TACIT_TEAM auto reward([[maybe_unused]] Team team, [[maybe_unused]] const Env& env,
                         const StepOutcome& outcome, [[maybe_unused]] Int length,
                         [[maybe_unused]] float discount) const {
    if constexpr (kIsAnyWorld<Env>) {
      const int place = numbers(env);
      watch(team, outcome.reward, place);
      const auto spared = constant->part_of<RealOf<Int>>(length, outcome.terminated, discount,
                                                         sizes_of(env).max_steps);
      return (outcome.reward - spared) * factors[place];
    } else {
      return outcome.reward;
    }
  }

 private:
  template <class Team, class Real>
  TACIT_TEAM void watch(Team team, Real number, int place) const {
    if (any(!(magnitude(number) < kInfinity))) team.raise(faults[place]);
  }
};

}  // namespace tacit
