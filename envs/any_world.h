// A world whose type the host does not know. The host lays out a kernel's memory from its sizes,
// and fills in its parameters as bytes. The kernel is compiled for the real type, whether with
// tacit or on first use.
#pragma once

#include "envs/environment.h"

namespace tacit {

struct WorldSizes {
  int observations = 0;
  int actions = 0;
  int state_words = 0;
};

struct AnyWorld {
  static constexpr int kMaxBytes = 256;  // It travels in a block's copy of the settings.

  WorldSizes sizes;
  int which = 0;  // Among the worlds of a OneOf.
  alignas(8) unsigned char bytes[kMaxBytes] = {};
};

template <class Env>
constexpr bool kIsAnyWorld = std::is_base_of_v<AnyWorld, Env>;

template <class Env>
constexpr int kStateRows = divide_up<int>(sizeof(typename Env::State), 4);

template <class... Rest>
TACIT_INLINE constexpr int largest_of(int first, Rest... rest) {
  ((first = rest > first ? rest : first), ...);
  return first;
}

// An AnyWorld as an environment. With several worlds in it, one kernel serves them all, and its
// constants are upper bounds.
template <Environment... Worlds>
struct OneOf : AnyWorld {
  static constexpr bool kSizesVary = sizeof...(Worlds) > 1;
  static constexpr int kObservations = largest_of(Worlds::kObservations...);
  static constexpr int kActions = largest_of(Worlds::kActions...);
  static constexpr int kMaxSteps = largest_of(Worlds::kMaxSteps...);

  struct State {
    float words[largest_of(kStateRows<Worlds>...)];
  };

  TACIT_FN State reset(Random& random) const {
    State state{};
    visit(state,
          [&](const auto& world, auto& own) TACIT_INLINE_LAMBDA { own = world.reset(random); });
    return state;
  }

  TACIT_FN Outcome step(State& state, ActionOf<OneOf> action, Random& random) const {
    Outcome outcome;
    visit(state, [&]<class World>(const World& world, auto& own) TACIT_INLINE_LAMBDA {
      const auto given = world.step(own, action, random);
      outcome.reward = given.reward;
      if constexpr (Terminates<World>) outcome.terminated = given.terminated;
      if constexpr (kMeasureCount<World> != 0) {
        for (int i = 0; i < kMeasureCount<World>; ++i) outcome.measures[i] = given.measures[i];
      }
    });
    return outcome;
  }

  TACIT_FN void observe(State state, float* out) const {
    visit(state,
          [&](const auto& world, auto& own) TACIT_INLINE_LAMBDA { world.observe(own, out); });
  }

  TACIT_FN float kl(State state, int action, int other) const requires(HasExactKl<Worlds>&&...) {
    float nats = 0;
    visit(state, [&](const auto& world, auto& own)
                     TACIT_INLINE_LAMBDA { nats = world.kl(own, action, other); });
    return nats;
  }

 private:
  // Calls body(the chosen world, the state in that world's type).
  template <class Body>
  TACIT_FN void visit(State& state, Body body) const {
    int index = 0;
    ((!kSizesVary || which == index++ ? visit_as<Worlds>(state, body) : void()), ...);
  }

  template <class World, class Body>
  TACIT_FN void visit_as(State& state, Body& body) const {
    typename World::State own;
    memcpy(static_cast<void*>(&own), &state, sizeof(own));
    body(*reinterpret_cast<const World*>(bytes), own);
    memcpy(&state, &own, sizeof(own));
  }
};

// Every OneOf has room for all measures, so that one layout serves them all.
template <class... Worlds>
constexpr int kMeasureCount<OneOf<Worlds...>> = kMaxMeasures;

// Constants, wherever the type tells them.
template <class Env>
TACIT_INLINE constexpr WorldSizes sizes_of([[maybe_unused]] const Env& env) {
  if constexpr (kIsAnyWorld<Env>) {
    if (Env::kSizesVary) return env.sizes;
  }
  return {Env::kObservations, Env::kActions, kStateRows<Env>};
}

}  // namespace tacit
