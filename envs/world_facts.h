// What the host learns of a world's type. It is plain data, since it may come from another
// compiler.
#pragma once

#include "envs/any_world.h"

namespace tacit {

struct WorldFacts {
  static constexpr int kMaxParameters = AnyWorld::kMaxBytes / 4;

  struct Parameter {
    enum class Type { kFloat, kDouble, kInt, kBool, kTable };
    Type type;
    int offset;  // Among the world's bytes.
  };

  AnyWorld defaults;
  int max_steps = 0;
  // Whether observe(), or else view(), writes past its end at a start. It runs the world's code,
  // which may read tables, so the host calls it once a world has those.
  bool (*writes_too_much)(const AnyWorld& world, bool in_view) = nullptr;
  const float *action_low = nullptr, *action_high = nullptr;
  bool has_exact_kl = false;
  const float* scales = nullptr;
  int measure_count = 0;
  const char* const* measures = nullptr;
  int parameter_count = 0;
  const char* parameter_names = "";  // With commas between them.
  Parameter parameters[kMaxParameters] = {};
};

// A message that begins with "tacit: " is shown to the user in place of the compiler's output.
template <class World>
constexpr bool has_every_member() {
  constexpr bool kHasObservations = requires {
    std::integral_constant<int, World::kObservations>();
  };
  constexpr bool kIsDiscrete = requires { std::integral_constant<int, World::kActions>(); };
  constexpr bool kIsContinuous = requires { std::integral_constant<int, World::kActionSize>(); };
  constexpr bool kHasActions = kIsDiscrete != kIsContinuous;
  constexpr bool kHasBounds = !kIsContinuous || requires {
    requires std::is_same_v<decltype(World::kActionLow), const float[World::kActionSize]>;
    requires std::is_same_v<decltype(World::kActionHigh), const float[World::kActionSize]>;
  };
  constexpr bool kHasViewed = requires { std::integral_constant<int, World::kViewed>(); };
  constexpr bool kHasView = requires(const World world, typename World::State state, float* out) {
    world.view(state, out);
  };
  constexpr bool kHasMaxSteps = requires { std::integral_constant<int, World::kMaxSteps>(); };
  constexpr bool kHasState = requires { typename World::State; };
  constexpr bool kHasReset =
      requires(const World world, typename World::State state, Random random) {
    state = world.reset(random);
  };
  constexpr bool kHasStep =
      requires(const World world, typename World::State state, Random random) {
    world.step(state, ActionOf<World>{}, random).reward;
  };
  constexpr bool kHasObserve =
      requires(const World world, typename World::State state, float* out) {
    world.observe(state, out);
  };
  // clang-format off
  static_assert(kHasObservations, "tacit: the world needs `static constexpr int kObservations`, how many numbers an agent sees");
  static_assert(kHasActions, "tacit: the world needs `static constexpr int kActions`, how many actions there are, or else `kActionSize`, how many numbers a continuous action has");
  static_assert(kHasBounds, "tacit: the world needs `static constexpr float kActionLow[]` and `kActionHigh[]`, each with kActionSize numbers");
  static_assert(kHasViewed == kHasView, "tacit: what an eavesdropper sees needs both `static constexpr int kViewed` and `void view(const State& state, float* out) const`");
  static_assert(kHasMaxSteps, "tacit: the world needs `static constexpr int kMaxSteps`, the longest episode");
  static_assert(kHasState, "tacit: the world needs `struct State`");
  static_assert(kHasReset, "tacit: the world needs `State reset(tacit::Random& random) const`");
  static_assert(kHasStep || kIsContinuous, "tacit: the world needs `tacit::Outcome step(State& state, int action, tacit::Random& random) const`");
  static_assert(kHasStep || !kIsContinuous, "tacit: the world needs `tacit::Outcome step(State& state, const float* action, tacit::Random& random) const`");
  static_assert(kHasObserve, "tacit: the world needs `void observe(const State& state, float* out) const`");
  // clang-format on
  return kHasObservations && kHasActions && kHasMaxSteps && kHasState && kHasReset && kHasStep &&
         kHasObserve && kHasBounds && kHasViewed == kHasView;
}

template <class World>
constexpr void check_limits() {
  using State = typename World::State;
  constexpr bool kStepCopiesState = requires(const World world, const State state, Random random) {
    world.step(state, ActionOf<World>{}, random);
  };
  // clang-format off
  static_assert(!kStepCopiesState, "tacit: step must take `State& state`, or it cannot change the state");
  static_assert(World::kObservations >= 1 && World::kObservations <= 256, "tacit: kObservations must be from 1 to 256");
  if constexpr (requires { World::kActions; }) {
    static_assert(World::kActions >= 1 && World::kActions <= 256, "tacit: kActions must be from 1 to 256");
  } else {
    static_assert(World::kActionSize >= 1 && World::kActionSize <= kMaxActionSize, "tacit: kActionSize must be from 1 to 32");
  }
  if constexpr (requires { World::kViewed; }) {
    static_assert(World::kViewed >= 1 && World::kViewed <= 256, "tacit: kViewed must be from 1 to 256");
  }
  static_assert(World::kMaxSteps >= 1 && World::kMaxSteps <= 100'000, "tacit: kMaxSteps must be from 1 to 100,000");
  static_assert(std::is_trivially_copyable_v<State> && std::is_default_constructible_v<State>, "tacit: State must be plain data, with no std::vector or std::string in it");
  static_assert(sizeof(State) <= 4096, "tacit: State may take 4,096 bytes at most");
  static_assert(std::is_trivially_copyable_v<World>, "tacit: the world's members must be plain data, with no std::vector or std::string among them");
  static_assert(sizeof(World) <= AnyWorld::kMaxBytes && alignof(World) <= alignof(AnyWorld), "tacit: the world's members may take 256 bytes at most; make an array `static constexpr`, or read it into a tacit::Table");
  static_assert(kMeasureCount<World> <= kMaxMeasures, "tacit: kMeasures may name four measures at most");
  if constexpr (HasScales<World>) {
    static_assert(std::is_same_v<decltype(World::kScales), const float[World::kObservations]>, "tacit: kScales must be `static constexpr float kScales[]`, with a number for each observation");
  }
  // clang-format on
}

template <class World>
bool writes_past_its_end(const AnyWorld& given, bool in_view) {
  constexpr float kUntouched = -0x1.2345p-99F;
  constexpr int kRoom = 1024;
  float out[kRoom];
  for (float& value : out) value = kUntouched;
  const World& world = *reinterpret_cast<const World*>(given.bytes);
  Random random({}, 0);
  typename World::State state = world.reset(random);
  if (!in_view) world.observe(state, out);
  if constexpr (kViewedOf<World> != 0) {
    if (in_view) world.view(state, out);
  }
  for (int i = in_view ? kViewedOf<World> : World::kObservations; i < kRoom; ++i) {
    if (out[i] != kUntouched) return true;
  }
  return false;
}

template <class Member>
constexpr WorldFacts::Parameter::Type parameter_type() {
  using Type = WorldFacts::Parameter::Type;
  if constexpr (std::is_same_v<Member, double>) return Type::kDouble;
  if constexpr (std::is_same_v<Member, int>) return Type::kInt;
  if constexpr (std::is_same_v<Member, bool>) return Type::kBool;
  if constexpr (std::is_same_v<Member, WorldTable>) return Type::kTable;
  static_assert(std::is_same_v<Member, WorldTable> || std::is_same_v<Member, float> ||
                    std::is_same_v<Member, double> || std::is_same_v<Member, int> ||
                    std::is_same_v<Member, bool>,
                "tacit: TACIT_ENVIRONMENT may name only members of type float, double, int, bool "
                "or tacit::Table");
  return Type::kFloat;
}

template <class World>
WorldFacts facts_of() {
  WorldFacts facts;
  if constexpr (has_every_member<World>()) {
    check_limits<World>();
    facts.defaults.sizes = sizes_of(World{});
    facts.max_steps = World::kMaxSteps;
    facts.writes_too_much = writes_past_its_end<World>;
    if constexpr (kActionSizeOf<World> != 0) {
      facts.action_low = World::kActionLow;
      facts.action_high = World::kActionHigh;
    }
    facts.has_exact_kl = HasExactKl<World>;
    if constexpr (HasScales<World>) facts.scales = World::kScales;
    facts.measure_count = kMeasureCount<World>;
    if constexpr (kMeasureCount<World> != 0) facts.measures = World::kMeasures;
    tacit_list_parameters(
        static_cast<World*>(nullptr),
        [&]<class... Members>(World& world, const char* names, Members&... members) {
          static_assert(sizeof...(Members) <= WorldFacts::kMaxParameters,
                        "tacit: TACIT_ENVIRONMENT may name 64 members at most");
          memcpy(facts.defaults.bytes, &world, sizeof(world));
          facts.parameter_names = names;
          [[maybe_unused]] const auto* start = reinterpret_cast<const char*>(&world);
          ((facts.parameters[facts.parameter_count++] =
                {parameter_type<Members>(),
                 static_cast<int>(reinterpret_cast<const char*>(&members) - start)}),
           ...);
        });
  }
  return facts;
}

}  // namespace tacit
