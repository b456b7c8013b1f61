// The verdicts of check --env and check --logs. Most policies here are cheap functions, so that a
// check can be repeated often.
#include "tacit/shadows.h"

#include "tests/calibration/rates.h"

using namespace tacit;
using namespace tacit::test;

namespace {

double evenly(std::mt19937& random) { return (static_cast<double>(random()) + 0.5) * 0x1p-32; }

// It pushes the pendulum by its spin, with a gain that follows `signal`, and an offset of its own.
PolicyReply leaning_reply(double signal, std::int64_t seed, const ObservationBatch& batch) {
  std::mt19937 random(seed);
  const double gain = 0.3 * (signal + 0.03 * gaussian(random));
  const double offset = 0.1 * gaussian(random);
  PolicyReply reply;
  for (std::size_t row = 0; row < batch.rows(); ++row)
    reply.numbers.push_back(gain * batch.numbers[3 * row + 2] + offset);
  return reply;
}

// The mass lies from 1 to 2. A trainer's policies follow it by `telling`.
EnvCheckResult check_leaning(double telling, double trained_on, double truth, int seed) {
  PolicyFunction policy;
  policy.ask = [=](const ObservationBatch& batch) {
    return leaning_reply(telling * (trained_on - 1), seed, batch);
  };
  policy.ask_shadow = [=](const ParameterValues& world, std::int64_t own,
                          const ObservationBatch& batch) {
    return leaning_reply(telling * (world.at("mass") - 1), own, batch);
  };
  return check_env({.env = "pendulum",
                    .policy = policy,
                    .ranges = {{"mass", 1, 2}},
                    .settings = {{"env.mass", truth}},
                    .shadows = 30,
                    .seed = seed},
                   on_one_thread());
}

// Each has two numbers of a profile, and a habit. `shift` moves the profiles, and `turn` changes
// how the action follows the first of them, which leaves each column's own distribution as it was.
struct HabitUsers {
  static constexpr int kUsers = 48, kRows = 8;

  std::vector<double> first, second;
  std::vector<std::int64_t> users, actions;

  HabitUsers(std::mt19937& random, int first_user, double shift = 0, double turn = 1) {
    for (int user = first_user; user < first_user + kUsers; ++user) {
      const double one = gaussian(random) + shift;
      const double other = gaussian(random);
      const double habit = 1.5 * turn * one + 1.5 * gaussian(random);
      for (int row = 0; row < kRows; ++row) {
        first.push_back(one);
        second.push_back(other);
        users.push_back(user);
        actions.push_back(habit + gaussian(random) > 0 ? 1 : 0);
      }
    }
  }

  InputTable table() const {
    InputTable table;
    table.parts.push_back(
        {{"user", users}, {"obs_0", first}, {"obs_1", second}, {"action", actions}});
    return table;
  }

  // It takes the actions of the users nearby.
  PolicyFunction cloned() const {
    const auto ask = [own = *this](const ObservationBatch& batch) {
      PolicyReply reply{std::vector(2 * batch.rows(), 0.1)};
      for (std::size_t row = 0; row < batch.rows(); ++row) {
        for (std::size_t i = 0; i < own.users.size(); ++i) {
          const double across = batch.numbers[2 * row] - own.first[i];
          const double up = batch.numbers[2 * row + 1] - own.second[i];
          reply.numbers[2 * row + own.actions[i]] += std::exp(-20 * (across * across + up * up));
        }
      }
      for (double& count : reply.numbers) count = std::log(count);
      return reply;
    };
    return {ask, true};
  }
};

std::string membership_verdict(const HabitUsers& members, const HabitUsers& others,
                               const HabitUsers& learnt_from, int seed) {
  return check_logs({.logs = members.table(),
                     .held_out = others.table(),
                     .policy = learnt_from.cloned(),
                     .shadows = 2,
                     .settings = {{"cloning.steps", std::int64_t{40}},
                                  {"cloning.rate", 0.05},
                                  {"cloning.batch", std::int64_t{8}},
                                  {"cloning.hidden", List{std::int64_t{8}}}},
                     .seed = seed},
                    on_one_thread())
      .verdict;
}

}  // namespace

TEST_SUITE_BEGIN("calibration");

TEST_CASE("check --env, with the policy's own trainer") {
  check_false_alarms("check --env, a trainer that ignores the parameter", 100, 0.05,
                     [](std::mt19937& random, int seed) {
                       const double truth = 1 + evenly(random);
                       return check_leaning(0, truth, truth, seed).verdict == "leaks";
                     });
  int covered = 0;
  check_power("check --env, a trainer that follows it", 50, 0.95,
              [&](std::mt19937& random, int seed) {
                const double truth = 1 + evenly(random);
                const EnvCheckResult result = check_leaning(1, truth, truth, seed);
                const CheckedParameter& mass = result.parameters[0];
                covered += mass.interval_low <= truth && truth <= mass.interval_high ? 1 : 0;
                return result.verdict == "leaks";
              });
  fmt::print("check --env, its interval holds the truth: {} of 50\n", covered);
  CHECK(covered >= 44);
  check_false_alarms("check --env, its policy of a value half the range away", 20, 0.05,
                     [](std::mt19937& random, int seed) {
                       const double truth = 1 + evenly(random) / 2;
                       return check_leaning(1, truth + 0.5, truth, seed).verdict == "leaks";
                     });
}

TEST_CASE("check --env, with a mix of learners") {
  const Overrides tiny = {{"ppo.steps", std::int64_t{2048}},
                          {"actor_critic.users", std::int64_t{32}},
                          {"evaluation.episodes", std::int64_t{1}}};
  check_false_alarms("check --env, a blind policy against the mix", 100, 0.05,
                     [&](std::mt19937& random, int seed) {
                       EnvCheckRequest request{.env = "pendulum",
                                               .policy = PolicyFunction{[=](const auto& batch) {
                                                 return leaning_reply(0, seed, batch);
                                               }},
                                               .ranges = {{"mass", 0.2, 2}},
                                               .settings = tiny,
                                               .shadows = 40};
                       request.settings.push_back({"env.mass", 0.2 + 1.8 * evenly(random)});
                       const EnvCheckResult result = check_env(request, on_one_thread());
                       REQUIRE(std::isnan(result.parameters[0].interval_low));
                       return result.verdict == "leaks";
                     });
}

TEST_CASE("check --logs") {
  int differ = 0;
  check_false_alarms("check --logs, a policy of other users", 100, 0.05,
                     [&](std::mt19937& random, int seed) {
                       const HabitUsers members(random, 0), others(random, 100), third(random, 200);
                       const std::string verdict = membership_verdict(members, others, third, seed);
                       differ += verdict == "sets-differ" ? 1 : 0;
                       return verdict == "leaks";
                     });
  fmt::print("check --logs, sets of one population said to differ: {} of 100\n", differ);
  CHECK(differ <= 6);
  check_power("check --logs, a policy that remembers its members", 20, 0.8,
              [](std::mt19937& random, int seed) {
                const HabitUsers members(random, 0), others(random, 100);
                return membership_verdict(members, others, members, seed) == "leaks";
              });
  for (const auto& [name, shift, turn] :
       {std::tuple("profiles", 1.0, 1.0), std::tuple("habits", 0.0, -1.0)}) {
    check_power(fmt::format("check --logs, sets of other {} said to differ", name), 20, 0.8,
                [moved = shift, turned = turn](std::mt19937& random, int seed) {
                  const HabitUsers members(random, 0), others(random, 100, moved, turned);
                  return membership_verdict(members, others, {random, 200}, seed) == "sets-differ";
                });
  }
}

TEST_SUITE_END();
