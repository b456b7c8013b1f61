#include <array>

#include <doctest/doctest.h>

#include "envs/acrobot.h"
#include "envs/cartpole.h"
#include "envs/mountain_car.h"
#include "envs/pendulum.h"
#include "host/base/json.h"
#include "tests/support/reference_files.h"

using namespace tacit;

namespace {

template <class World>
using StateWords = std::array<float, sizeof(typename World::State) / 4>;

template <class World>
void check_steps_of(const std::string& name) {
  int steps = 0;
  int terminations = 0;
  constexpr bool kIsContinuous = kActionSizeOf<World> != 0;
  for (const std::string& line :
       test::reference_lines(kIsContinuous ? "continuous_steps.jsonl" : "control_steps.jsonl")) {
    const Json row = Json::parse(line);
    if (row["env"] != name) continue;
    CAPTURE(line);
    auto state = same_bits<typename World::State>(row["state"].get<StateWords<World>>());
    Random random({}, 0);
    const auto outcome = [&] {
      if constexpr (kIsContinuous) {
        return World{}.step(state, row["action"].get<std::vector<float>>().data(), random);
      } else {
        return World{}.step(state, row["action"].get<int>(), random);
      }
    }();
    CHECK(std::abs(outcome.reward - to_double(row["reward"])) < 1e-4);
    CHECK(outcome.terminated == row["terminated"].get<bool>());
    const auto words = same_bits<StateWords<World>>(state);
    for (std::size_t i = 0; i < words.size(); ++i)
      CHECK(std::abs(words[i] - to_double(row["next_state"][i])) < 1e-4);
    float seen[World::kObservations];
    World::observe(state, seen);
    for (int i = 0; i < World::kObservations; ++i)
      CHECK(std::abs(seen[i] - to_double(row["observation"].at(i))) < 1e-4);
    ++steps;
    terminations += outcome.terminated ? 1 : 0;
  }
  CHECK(steps >= 40);
  CHECK((terminations > 0) == (name != "Pendulum-v1"));
}

// Each word of the state fills its range, and no more.
template <class World>
void check_starts(StateWords<World> low, StateWords<World> high) {
  StateWords<World> least = high;
  StateWords<World> most = low;
  for (int instance = 0; instance < 2000; ++instance) {
    Random random({{1, 2}, Purpose::kStart, 0}, instance);
    const auto words = same_bits<StateWords<World>>(World::reset(random));
    for (std::size_t i = 0; i < words.size(); ++i) {
      least[i] = std::min(least[i], words[i]);
      most[i] = std::max(most[i], words[i]);
    }
  }
  for (std::size_t i = 0; i < low.size(); ++i) {
    CHECK(std::abs(least[i] - low[i]) < 1e-3 + (high[i] - low[i]) / 300);
    CHECK(std::abs(most[i] - high[i]) < 1e-3 + (high[i] - low[i]) / 300);
  }
}

}  // namespace

TEST_CASE("the classic control worlds step as Gymnasium's do") {
  check_steps_of<CartPole>("CartPole-v1");
  check_steps_of<Acrobot>("Acrobot-v1");
  check_steps_of<MountainCar>("MountainCar-v0");
  check_steps_of<Pendulum>("Pendulum-v1");
  check_steps_of<ContinuousCar>("MountainCarContinuous-v0");
}

TEST_CASE("they start, and run out of time, as Gymnasium's do") {
  check_starts<CartPole>({-0.05F, -0.05F, -0.05F, -0.05F}, {0.05F, 0.05F, 0.05F, 0.05F});
  check_starts<Acrobot>({-0.1F, -0.1F, -0.1F, -0.1F}, {0.1F, 0.1F, 0.1F, 0.1F});
  check_starts<MountainCar>({-0.6F, 0}, {-0.4F, 0});
  check_starts<Pendulum>({-kPi, -1}, {kPi, 1});
  check_starts<ContinuousCar>({-0.6F, 0}, {-0.4F, 0});
  CHECK(std::vector{CartPole::kMaxSteps, Acrobot::kMaxSteps, MountainCar::kMaxSteps,
                    Pendulum::kMaxSteps,
                    ContinuousCar::kMaxSteps} == std::vector{500, 500, 200, 200, 999});
}

TEST_CASE("the sine and the cosine hold over many turns") {
  double worst = 0;
  for (int i = -100'000; i <= 100'000; ++i) {
    const float x = 0.01F * to_real(i);
    const auto [sine, cosine] = sine_and_cosine(x);
    worst =
        std::max({worst, std::abs(sine - std::sin(1.0 * x)), std::abs(cosine - std::cos(1.0 * x))});
  }
  CHECK(worst < 3e-7);
}
