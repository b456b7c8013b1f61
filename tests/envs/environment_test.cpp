#include "envs/environment.h"

#include <set>

#include <doctest/doctest.h>

#include "envs/any_world.h"
#include "envs/paper_car.h"
#include "tests/support/walk.h"

using namespace tacit;

static_assert(Environment<PaperCar> && StepsOverLanes<PaperCar> && HasExactKl<PaperCar>);
static_assert(Environment<test::Walk> && Terminates<test::Walk> && !HasExactKl<test::Walk>);
static_assert(!Environment<test::Walk::State>);

namespace {

struct Level {
  static constexpr int kObservations = 1, kActions = 1, kMaxSteps = 1;
  using State = double;

  static float reset(Random& /*random*/) { return 1.5F; }
  static Outcome step(State& /*state*/, int /*action*/, Random& /*random*/) { return {}; }
  static void observe(const State& state, float* out) { out[0] = static_cast<float>(state); }
};

}  // namespace

TEST_CASE("what a world's reset returns is converted to its State") {
  Random random({}, 0);
  CHECK(same_bits<double>(OneOf<Level>{}.reset(random)) == 1.5);
}

TEST_CASE("a world's draws are never those of another instance, another step or its agent") {
  std::set<int> seen;
  constexpr int kAll = 1 << 30;
  constexpr int kDraws = 40;
  for (int step = 0; step < 5; ++step) {
    for (int instance = 0; instance < 5; ++instance) {
      Random random({{1, 2}, Purpose::kStep, step}, instance);
      seen.insert(
          {uniform_below(random.agent_word(0), kAll), uniform_below(random.agent_word(1), kAll)});
      for (int i = 0; i < kDraws; ++i) seen.insert(random.below(kAll));
    }
  }
  CHECK(seen.size() == 25 * (kDraws + 2));
}

TEST_CASE("a long run of one instance's draws has the right moments") {
  constexpr int kDraws = 40'000;
  Random random({{3, 4}, Purpose::kStep, 0}, 0);
  double uniform = 0, normal = 0, square = 0, product = 0;
  for (int i = 0; i < kDraws; ++i) {
    uniform += random.uniform(2, 4) / kDraws;
    const double first = random.normal();
    const double second = random.normal();
    normal += second / kDraws;
    square += second * second / kDraws;
    product += first * second / kDraws;
  }
  const double error = 4 / std::sqrt(kDraws);
  CHECK(std::abs(uniform - 3) < error / std::sqrt(3));
  CHECK(std::abs(normal) < error);
  CHECK(std::abs(square - 1) < error * std::sqrt(2));
  CHECK(std::abs(product) < error);
}

TEST_CASE(
    "a plain world is stepped lane by lane with each instance's own draws, and only where active") {
  using Env = OneOf<test::Walk>;
  const test::Walk walk;
  Env env{{sizes_of(walk)}};
  memcpy(env.bytes, &walk, sizeof(walk));
  const Stream stream{{1, 2}, Purpose::kStep, 3};
  const auto lanes = count_from<IntLanes>(0);
  Env::State starts[kLanes];
  Env::StateOf<FloatLanes> states{};
  for (int lane = 0; lane < kLanes; ++lane) {
    Random random({{1, 2}, Purpose::kStart, 0}, lane);
    starts[lane] = env.reset(random);
    for (int i = 0; i < Env::kWords; ++i) states.words[i][lane] = starts[lane].words[i];
  }
  RandomOf<FloatLanes> draws(stream, 16);
  const auto outcome = env.step(states, lanes & 3, draws, lanes != 1);
  FloatLanes seen[Env::kObservations] = {};
  env.observe(states, seen, lanes != 1);
  for (int lane = 0; lane < kLanes; ++lane) {
    auto own = same_bits<test::Walk::State>(starts[lane]);
    Outcome expected;
    float shown[Env::kObservations] = {};
    if (lane != 1) {
      Random random(stream, 16 + lane);
      expected = walk.step(own, lane & 3, random);
      test::Walk::observe(own, shown);
    }
    CHECK(outcome.reward[lane] == expected.reward);
    CHECK((outcome.terminated[lane] != 0) == expected.terminated);
    CHECK(states.words[0][lane] == own.x);
    CHECK(same_bits<int>(states.words[2][lane]) == own.steps);
    for (int i = 0; i < Env::kObservations; ++i) CHECK(seen[i][lane] == shown[i]);
  }
}
