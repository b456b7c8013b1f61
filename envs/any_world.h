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
template <class Real>
struct AnyAction {
  IntOf<Real> choice;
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
template <class Real>
TACIT_INLINE Real within_bounds(Real number, float low, float high) {
  const Real top = splat<Real>(high);
  const Real inside = minimum(low + (number + 1.0F) * (0.5F * high - 0.5F * low), top);
  return number >= 1.0F ? top : number > -1.0F ? inside : splat<Real>(low);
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
// constants are upper bounds. It steps over lanes even where its world cannot: that world's code is
// then called for one lane after another, and only for the `active` ones.
template <Environment... Worlds>
struct OneOf : AnyWorld {
  static constexpr bool kSizesVary = sizeof...(Worlds) > 1;
  static constexpr int kObservations = largest_of(Worlds::kObservations...);
  static constexpr int kActions = largest_of(kPolicyOutputs<Worlds>...);
  static constexpr int kViewed = largest_of(kViewedOf<Worlds>...);
  static constexpr bool kHasDiscrete = ((kActionSizeOf<Worlds> == 0) || ...);
  static constexpr bool kHasContinuous = ((kActionSizeOf<Worlds> != 0) || ...);
  static constexpr int kMaxSteps = largest_of(Worlds::kMaxSteps...);
  static constexpr int kUsedMeasures = largest_of(kMeasureCount<Worlds>...);
  static constexpr bool kStepsOverLanes = true;
  static constexpr int kWords = largest_of(kStateRows<Worlds>...);

  template <class Real>
  struct StateOf {
    Real words[kWords];
  };
  using State = StateOf<float>;

  TACIT_FN State reset(Random& random) const {
    State state{};
    visit([&]<class World>(const World& world) TACIT_INLINE_LAMBDA {
      typename World::State own;
      own = world.reset(random);
      put(own, state);
    });
    return state;
  }

  // For a learner of discrete actions, whose kernel is then spared the other worlds' code.
  template <class Real>
  TACIT_FN OutcomeOf<Real> step(StateOf<Real>& state, IntOf<Real> action, RandomOf<Real>& random,
                                FlagOf<Real> active = first_lanes<Real>()) const {
    OutcomeOf<Real> outcome;
    visit([&]<class World>(const World& world) TACIT_INLINE_LAMBDA {
      if constexpr (kActionSizeOf<World> == 0)
        step_in(world, state, AnyAction<Real>{action, nullptr, 0}, random, active, outcome);
    });
    return outcome;
  }

  // A lane that is not active keeps its state, and has an outcome of zeros.
  template <class Real>
  TACIT_FN OutcomeOf<Real> step(StateOf<Real>& state, const AnyAction<Real>& action,
                                RandomOf<Real>& random,
                                FlagOf<Real> active = first_lanes<Real>()) const {
    OutcomeOf<Real> outcome;
    visit([&](const auto& world)
              TACIT_INLINE_LAMBDA { step_in(world, state, action, random, active, outcome); });
    return outcome;
  }

  template <class Real>
  TACIT_FN void observe(const StateOf<Real>& state, Real* out,
                        FlagOf<Real> active = first_lanes<Real>()) const {
    visit([&](const auto& world) TACIT_INLINE_LAMBDA { observe_in(world, state, out, active); });
  }

  // Writes sizes.overheard() numbers.
  TACIT_FN void view(const State& state, float* out) const {
    visit([&]<class World>(const World& world) TACIT_INLINE_LAMBDA {
      auto own = own_state<World>(state);
      if constexpr (kViewedOf<World> != 0) {
        world.view(own, out);
      } else {
        world.observe(own, out);
      }
    });
  }

  TACIT_FN float kl(const State& state, int action, int other) const
      requires(HasExactKl<Worlds>&&...) {
    float nats = 0;
    visit([&]<class World>(const World& world) TACIT_INLINE_LAMBDA {
      auto own = own_state<World>(state);
      nats = world.kl(own, action, other);
    });
    return nats;
  }

 private:
  // Calls body(the chosen world).
  template <class Body>
  TACIT_FN void visit(Body body) const {
    int index = 0;
    ((!kSizesVary || which == index++ ? body(*reinterpret_cast<const Worlds*>(bytes)) : void()),
     ...);
  }

  // The state in the world's own type, and back.
  template <class World, class Real>
  TACIT_FN static auto own_state(const StateOf<Real>& state) {
    const auto filled = [&](auto own) TACIT_INLINE_LAMBDA {
      memcpy(static_cast<void*>(&own), &state, sizeof(own));
      return own;
    };
    if constexpr (kLanesOf<Real> == 1) {
      return filled(typename World::State());
    } else {
      return filled(typename World::template StateOf<Real>());
    }
  }
  template <class Own, class Real>
  TACIT_FN static void put(const Own& own, StateOf<Real>& state) {
    memcpy(&state, &own, sizeof(own));
  }

  template <class Real>
  TACIT_FN static State state_in(const StateOf<Real>& state, int lane) {
    State one;
    TACIT_UNROLL
    for (int i = 0; i < kWords; ++i) one.words[i] = state.words[i][lane];
    return one;
  }

  template <class World, class Real>
  TACIT_FN static void observe_in(const World& world, const StateOf<Real>& state, Real* out,
                                  [[maybe_unused]] FlagOf<Real> active) {
    if constexpr (kLanesOf<Real> == 1 || StepsOverLanes<World>) {
      auto own = own_state<World>(state);
      world.observe(own, out);
    } else {
      each_set_lane(active, [&](int lane) TACIT_INLINE_LAMBDA {
        auto own = own_state<World>(state_in(state, lane));
        float seen[World::kObservations] = {};
        world.observe(own, seen);
        TACIT_UNROLL
        for (int i = 0; i < World::kObservations; ++i) out[i][lane] = seen[i];
      });
    }
  }

  template <class World, class Real>
  TACIT_FN static void step_in(const World& world, StateOf<Real>& state,
                               const AnyAction<Real>& action, RandomOf<Real>& random,
                               [[maybe_unused]] FlagOf<Real> active, OutcomeOf<Real>& outcome) {
    if constexpr (kLanesOf<Real> == 1) {
      if (active) step_all(world, state, action, random, outcome);
    } else if constexpr (StepsOverLanes<World>) {
      StateOf<Real> next = state;
      step_all(world, next, action, random, outcome);
      TACIT_UNROLL
      for (int i = 0; i < kWords; ++i) state.words[i] = active ? next.words[i] : state.words[i];
      outcome.reward = active ? outcome.reward : Real{};
      outcome.terminated &= active;
      for (int i = 0; i < kMeasureCount<World>; ++i)
        outcome.measures[i] = active ? outcome.measures[i] : Real{};
    } else {
      each_set_lane(active, [&](int lane) TACIT_INLINE_LAMBDA {
        State own = state_in(state, lane);
        Random draws = random.of_lane(lane);
        OutcomeOf<float> one;
        const float* numbers = kActionSizeOf<World> == 0 ? nullptr : action.numbers + lane;
        step_all(world, own, {action.choice[lane], numbers, action.stride}, draws, one);
        TACIT_UNROLL
        for (int i = 0; i < kWords; ++i) state.words[i][lane] = own.words[i];
        outcome.reward[lane] = one.reward;
        outcome.terminated[lane] = one.terminated ? -1 : 0;
        for (int i = 0; i < kMeasureCount<World>; ++i) outcome.measures[i][lane] = one.measures[i];
      });
    }
  }

  template <class World, class Real>
  TACIT_FN static void step_all(const World& world, StateOf<Real>& state,
                                const AnyAction<Real>& action, RandomOf<Real>& random,
                                OutcomeOf<Real>& outcome) {
    auto own = own_state<World>(state);
    const auto given = [&]() TACIT_INLINE_LAMBDA {
      if constexpr (kActionSizeOf<World> == 0) {
        return world.step(own, action.choice, random);
      } else {
        constexpr ActionBounds<World> kBounds;
        Real numbers[World::kActionSize];
        TACIT_UNROLL
        for (int i = 0; i < World::kActionSize; ++i) {
          const int place = i * action.stride;
          numbers[i] =
              within_bounds(load<Real>(action.numbers + place), kBounds.low[i], kBounds.high[i]);
        }
        return world.step(own, numbers, random);
      }
    }();
    put(own, state);
    outcome.reward = given.reward;
    if constexpr (Terminates<World>) outcome.terminated = given.terminated;
    if constexpr (kMeasureCount<World> != 0) {
      for (int i = 0; i < kMeasureCount<World>; ++i) outcome.measures[i] = given.measures[i];
    }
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
