// A world whose type the host does not know. The host lays out a kernel's memory from its sizes,
// and fills in its parameters as bytes. The kernel is compiled for the real type, whether with
// tacit or on first use.
#pragma once

#include "envs/environment.h"

namespace tacit {

struct WorldSizes {
  int observations = 0;
  int actions = 0;  // The outputs of a policy's net: one per action, or per number of an action.
  int state_words = 0;
  int max_steps = 0;
  bool is_continuous = false;
  std::int16_t viewed = 0;  // 0 in a world without a view of its own.

  TACIT_INLINE constexpr int overheard() const { return viewed > 0 ? viewed : observations; }
};

// An action of either kind. A continuous one has numbers that lie `stride` apart, and in which -1
// and 1 stand for the bounds.
struct AnyAction {
  int choice;
  const float* numbers;
  int stride;
};

// A copy that device code can read.
template <class World>
struct ActionBounds {
  float low[World::kActionSize] = {}, high[World::kActionSize] = {};

  constexpr ActionBounds() {
    for (int i = 0; i < World::kActionSize; ++i) {
      low[i] = World::kActionLow[i];
      high[i] = World::kActionHigh[i];
    }
  }
};

// A diverged net's NaN becomes the lower bound, so a world gets only actions that it declared.
TACIT_INLINE float within_bounds(float number, float low, float high) {
  if (number >= 1) return high;
  return number > -1 ? minimum(low + (number + 1) * (0.5F * high - 0.5F * low), high) : low;
}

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
  static constexpr int kActions = largest_of(kPolicyOutputs<Worlds>...);
  static constexpr int kViewed = largest_of(kViewedOf<Worlds>...);
  static constexpr bool kHasDiscrete = ((kActionSizeOf<Worlds> == 0) || ...);
  static constexpr bool kHasContinuous = ((kActionSizeOf<Worlds> != 0) || ...);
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

  // For a learner of discrete actions, whose kernel is then spared the other worlds' code.
  TACIT_FN Outcome step(State& state, int action, Random& random) const {
    Outcome outcome;
    visit(state, [&]<class World>(const World& world, auto& own) TACIT_INLINE_LAMBDA {
      if constexpr (kActionSizeOf<World> == 0)
        take<World>(world.step(own, action, random), outcome);
    });
    return outcome;
  }

  TACIT_FN Outcome step(State& state, const AnyAction& action, Random& random) const {
    Outcome outcome;
    visit(state, [&]<class World>(const World& world, auto& own) TACIT_INLINE_LAMBDA {
      if constexpr (kActionSizeOf<World> == 0) {
        take<World>(world.step(own, action.choice, random), outcome);
      } else {
        constexpr ActionBounds<World> kBounds;
        float numbers[World::kActionSize];
        TACIT_UNROLL
        for (int i = 0; i < World::kActionSize; ++i) {
          const int place = i * action.stride;
          numbers[i] = within_bounds(action.numbers[place], kBounds.low[i], kBounds.high[i]);
        }
        take<World>(world.step(own, numbers, random), outcome);
      }
    });
    return outcome;
  }

  TACIT_FN void observe(State state, float* out) const {
    visit(state,
          [&](const auto& world, auto& own) TACIT_INLINE_LAMBDA { world.observe(own, out); });
  }

  // Writes sizes.overheard() numbers.
  TACIT_FN void view(State state, float* out) const {
    visit(state, [&]<class World>(const World& world, auto& own) TACIT_INLINE_LAMBDA {
      if constexpr (kViewedOf<World> != 0) {
        world.view(own, out);
      } else {
        world.observe(own, out);
      }
    });
  }

  TACIT_FN float kl(State state, int action, int other) const requires(HasExactKl<Worlds>&&...) {
    float nats = 0;
    visit(state, [&](const auto& world, auto& own)
                     TACIT_INLINE_LAMBDA { nats = world.kl(own, action, other); });
    return nats;
  }

 private:
  template <class World, class Given>
  TACIT_FN static void take(const Given& given, Outcome& outcome) {
    outcome.reward = given.reward;
    if constexpr (Terminates<World>) outcome.terminated = given.terminated;
    if constexpr (kMeasureCount<World> != 0) {
      for (int i = 0; i < kMeasureCount<World>; ++i) outcome.measures[i] = given.measures[i];
    }
  }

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

// The kinds of action for which a kernel needs code.
template <class Env>
constexpr bool kMayBeContinuous = kActionSizeOf<Env> != 0 || requires {
  requires Env::kHasContinuous;
};
template <class Env>
constexpr bool kMayBeDiscrete = !kMayBeContinuous<Env> || requires {
  requires Env::kHasDiscrete;
};

// Constants, wherever the type tells them.
template <class Env>
TACIT_INLINE constexpr WorldSizes sizes_of([[maybe_unused]] const Env& env) {
  if constexpr (kIsAnyWorld<Env>) {
    if (Env::kSizesVary) return env.sizes;
  }
  return {Env::kObservations, kPolicyOutputs<Env>,   kStateRows<Env>,
          Env::kMaxSteps,     kMayBeContinuous<Env>, kViewedOf<Env>};
}

}  // namespace tacit
