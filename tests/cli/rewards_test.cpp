// Rewards that hold a large constant, and returns that are summed over many steps.
#include <fmt/format.h>

#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// A right answer earns `prize` beside the wage. So many in a row end the shift early.
constexpr const char* kShift = R"(#include <tacit/environment.h>
struct Shift {
  static constexpr int kObservations = 2, kActions = 2, kMaxSteps = 50000;
  static constexpr const char* kMeasures[] = {"earned"};
  struct State { int time, streak; bool asks_for_one; };
  float wage = 0, prize = 1;
  int length = 30, early_leave = kMaxSteps;
  TACIT_FN State reset(tacit::Random& random) const { return {0, 0, random.below(2) == 1}; }
  TACIT_FN tacit::Outcome step(State& state, int action, tacit::Random& random) const {
    const bool is_right = state.asks_for_one == (action == 1);
    state = {state.time + 1, is_right ? state.streak + 1 : 0, random.below(2) == 1};
    const float earned = is_right ? wage + prize : wage;
    return {earned, state.time == length || state.streak == early_leave, {earned}};
  }
  TACIT_FN void observe(const State& state, float* out) const {
    out[0] = state.asks_for_one;
    out[1] = state.streak < early_leave - 2 ? 0 : 1;
  }
};
TACIT_ENVIRONMENT(Shift, wage, prize, length, early_leave)
)";

struct Workplace : Terminal {
  Workplace() { write("shift.h", kShift); }

  Json trained(const std::string& flags) const {
    return answer("tacit train --env shift.h --seed 0 --method " + flags);
  }
};

}  // namespace

TEST_SUITE_BEGIN("worlds");

TEST_CASE_FIXTURE(Workplace, "a constant in the reward does not hide the rest from a learner") {
  for (const char* method : {"dqn --set dqn.steps=20000", "ppo --set ppo.steps=40000",
                             "actor-critic --set actor_critic.users=1024"}) {
    for (const double wage : {-1e3, 1e6}) {
      CAPTURE(method);
      CHECK(trained(fmt::format("{} --set env.wage={}", method, wage))["return"] ==
            30 * (wage + 1));
    }
  }
}

// Random play never finds that ending.
TEST_CASE_FIXTURE(Workplace, "a constant still decides whether to end an episode early") {
  const std::string flags = "dqn --set dqn.steps=100000 --set env.early_leave=20 --set env.wage=";
  const Json paying = trained(flags + "-1000");
  REQUIRE(std::abs(to_double(paying["random_return"]) + 29'985) < 1);
  CHECK(paying["return"] > -29'000);  // No whole shift costs less than 29,970.
  CHECK(trained(flags + "1000")["return"] >= 30'000);
}

TEST_CASE_FIXTURE(Workplace, "a long episode's return and measures are summed without drift") {
  const Json found = trained(
      "dqn --set dqn.steps=1000 --set evaluation.episodes=2 --set env.length=50000 "
      "--set env.wage=0.1 --set env.prize=0");
  for (const char* column : {"return", "random_return", "measure.earned"})
    CHECK(to_double(found[column]) == doctest::Approx(50'000.0 * 0.1F).epsilon(1e-10));
}

TEST_SUITE_END();
