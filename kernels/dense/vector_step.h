// One step of many instances of a world, for an agent that lives outside tacit. It is for the CPU
// alone, and works in its caller's arrays: a copy at each step would cost more than the step.
#pragma once

#include "kernels/dense/intake.h"

namespace tacit {

// The length of an episode that has ended. That instance's next step starts another.
constexpr int kEndedEpisode = -1;

struct VectorTotals {
  int steps = 0;  // Without those that only started an episode.
  int episodes = 0;
  double returns = 0;  // Of the episodes that ended.
  WorldFault fault = {};
};

// Each array has a row for each instance. Without actions, only ended episodes start again.
struct VectorArrays {
  float* observations = nullptr;
  const std::int64_t* choices = nullptr;  // Discrete actions, each below kActions.
  const float* numbers = nullptr;         // Continuous ones, which are held to their bounds.
  double* rewards = nullptr;
  bool *terminated = nullptr, *truncated = nullptr;
  float* measures = nullptr;
};

struct VectorStep {
  AnyWorld world;
  Key key = {};
  int time = 0;  // No two calls with one key may share it.
  int instances = 0;
  float* states = nullptr;
  int* lengths = nullptr;
  double* returns = nullptr;
  VectorArrays arrays = {};
  VectorTotals totals = {};
};

template <class World>
TACIT_INLINE auto step_instance(const World& world, typename World::State& state,
                                const VectorArrays& arrays, std::size_t i, Random& random) {
  if constexpr (kActionSizeOf<World> == 0) {
    return world.step(state, static_cast<int>(arrays.choices[i]), random);
  } else {
    float action[World::kActionSize];
    for (int k = 0; k < World::kActionSize; ++k) {
      const float given = arrays.numbers[i * World::kActionSize + k];
      action[k] = minimum(maximum(given, World::kActionLow[k]), World::kActionHigh[k]);
    }
    return world.step(state, action, random);
  }
}

template <class World>
void step_instances(VectorStep& given) {
  // Copies need not be read again after each store.
  const VectorStep call = given;
  const World& world = *reinterpret_cast<const World*>(call.world.bytes);
  const VectorArrays& arrays = call.arrays;
  const bool acts = arrays.rewards != nullptr;
  VectorTotals totals;
  for (int instance = 0; instance < call.instances; ++instance) {
    const std::size_t i = instance;
    typename World::State state;
    memcpy(static_cast<void*>(&state), call.states + i * kStateRows<World>, sizeof(state));
    Outcome outcome;
    bool is_cut = false;
    if (call.lengths[i] == kEndedEpisode) {
      Random random({call.key, Purpose::kStart, call.time}, instance);
      state = world.reset(random);
      call.lengths[i] = 0;
      call.returns[i] = 0;
    } else if (acts) {
      Random random({call.key, Purpose::kStep, call.time}, instance);
      const auto own = step_instance(world, state, arrays, i, random);
      outcome.reward = own.reward;
      if constexpr (Terminates<World>) outcome.terminated = own.terminated;
      for (int k = 0; k < kMeasureCount<World>; ++k)
        outcome.measures[k] = tally_of<World>(own, k + 1);
      if (!is_finite(outcome.reward)) totals.fault.reward = true;
      ++totals.steps;
      call.returns[i] += outcome.reward;
      is_cut = ++call.lengths[i] == World::kMaxSteps;
      if (outcome.terminated || is_cut) {
        call.lengths[i] = kEndedEpisode;
        ++totals.episodes;
        totals.returns += call.returns[i];
      }
    }
    memcpy(call.states + i * kStateRows<World>, &state, sizeof(state));
    float seen[World::kObservations] = {};
    world.observe(state, seen);
    TACIT_UNROLL
    for (int k = World::kObservations - 1; k >= 0; --k) {
      if (!is_finite(seen[k])) totals.fault.observation = k;
      arrays.observations[i * World::kObservations + k] = seen[k];
    }
    if (!acts) continue;
    arrays.rewards[i] = outcome.reward;
    arrays.terminated[i] = outcome.terminated;
    arrays.truncated[i] = is_cut;
    for (int k = 0; k < kMeasureCount<World>; ++k)
      arrays.measures[i * kMeasureCount<World> + k] = outcome.measures[k];
  }
  given.totals = totals;
}

// It has as much of a kernel's form as compiling it for a user's world takes.
template <class Env>
struct VectorStepper;

template <class... Worlds>
struct VectorStepper<OneOf<Worlds...>> {
  struct Settings {
    VectorStep* call;
  };
  using Memory = NoScratch;
  using Scratch = NoScratch;

  static void step(VectorStep& call) {
    int index = 0;
    ((call.world.which == index++ ? step_instances<Worlds>(call) : void()), ...);
  }

  template <class Team>
  static void advance(Team /*team*/, const Settings& settings, const Memory& /*memory*/,
                      const Scratch& /*scratch*/, Slice /*slice*/) {
    step(*settings.call);
  }
};

constexpr KernelTemplate kVectorStepTemplate{"kernels/dense/vector_step.h", "VectorStepper<Env>"};

}  // namespace tacit
