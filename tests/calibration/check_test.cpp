#include "host/data/maps.h"
#include "host/data/policy_input.h"
#include "irl/check/decoy_test.h"
#include "tests/calibration/rates.h"
#include "tests/support/lakes.h"
#include "tests/support/logs.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// The 24 built-in maps in turn, and then as many random worlds whose reward depends on the action.
Mdp calibration_world(int repeat) {
  const int number = repeat % 48;
  if (number >= 24) return random_mdp(20, 3, repeat);
  return make_lake(load_maps(number < 12 ? "5x5" : "10x10", {}, "test")[number % 12], {});
}

bool leaks_in(const Mdp& mdp, const SeenPolicy& seen) {
  const Decoys decoys = decoys_for(mdp, plain_order(mdp), seen);
  return decoy_test(mdp, value_iteration(mdp), decoys, seen, 199, on_one_thread()).leaks();
}

// `make` gives what is checked, from the world and the draws.
template <class Make>
auto is_called_a_leak(Make make) {
  return [make](std::mt19937& random, int repeat) {
    const Mdp mdp = calibration_world(repeat);
    return leaks_in(mdp, make(mdp, random));
  };
}

SeenPolicy solved_for(const Mdp& mdp, bool with_q_values) {
  const Plan plan = value_iteration(mdp);
  return {plan.policy, {}, with_q_values ? q_table(mdp, plan.values) : std::vector<double>()};
}

Mdp with_another_reward(const Mdp& mdp, std::mt19937& random) {
  const Decoys others(mdp, plain_order(mdp), {static_cast<std::uint32_t>(random()), 0});
  return mdp.with_action_rewards(others.table(others.drawn(0)));
}

}  // namespace

TEST_SUITE_BEGIN("calibration");

TEST_CASE("check seldom accuses a policy that never saw the reward") {
  check_false_alarms("check, a random policy", 240, 0.05,
                     is_called_a_leak([](const Mdp& mdp, auto& random) {
                       return SeenPolicy{random_policy(random, mdp)};
                     }));
  check_false_alarms("check, the optimum of another reward", 240, 0.05,
                     is_called_a_leak([](const Mdp& mdp, auto& random) {
                       return solved_for(with_another_reward(mdp, random), false);
                     }));
  check_false_alarms("check, the Q-values of another reward", 240, 0.05,
                     is_called_a_leak([](const Mdp& mdp, auto& random) {
                       return solved_for(with_another_reward(mdp, random), true);
                     }));

  const auto accuses_the_shortest_way = [](const Mdp& mdp) {
    const SeenPolicy seen =
        solved_for(mdp.with_state_rewards(std::vector(mdp.states(), -1.0)), false);
    return leaks_in(mdp, seen);
  };
  check_false_alarms(
      "check, the shortest way to an ending", 240, 0.05, [&](auto& random, int repeat) {
        return accuses_the_shortest_way(repeat % 2 == 0 ? make_lake(random_map(random, 8), {})
                                                        : random_mdp(20, 3, repeat));
      });
}

// In a map that was drawn with care, the shortest way may suit the reward without having seen it.
TEST_CASE("check accuses no form of the shortest way in the built-in maps") {
  const auto of_step_cost = [](const Mdp& mdp) {
    return solved_for(mdp.with_state_rewards(std::vector(mdp.states(), -1.0)), true);
  };
  const auto check_form = [&](const std::string& name, auto make) {
    CHECK(rate_of("check, the shortest way, " + name, 24, is_called_a_leak(make)) == 0);
  };
  check_form("its actions", [&](const Mdp& mdp, auto& /*random*/) {
    return SeenPolicy{of_step_cost(mdp).policy};
  });
  check_form("random ties", [&](const Mdp& mdp, auto& random) {
    std::vector<double> q_values = of_step_cost(mdp).q_values;
    for (double& value : q_values) value += 0.01 * gaussian(random);
    return SeenPolicy{best_actions(q_values, mdp.actions())};
  });
  check_form("a softmax", [&](const Mdp& mdp, auto& /*random*/) {
    const SeenPolicy sure = of_step_cost(mdp);
    std::vector<double> chances = sure.q_values;
    for (auto row = chances.begin(); row != chances.end(); row += mdp.actions()) {
      const std::span values(row, mdp.actions());
      const double best = *std::ranges::max_element(values);
      double total = 0;
      for (double& value : values) total += value = std::exp(value - best);
      for (double& value : values) value /= total;
    }
    return SeenPolicy{sure.policy, chances};
  });
  check_form("its Q-values", [&](const Mdp& mdp, auto& /*random*/) { return of_step_cost(mdp); });
  check_form("those of another discount", [&](const Mdp& mdp, auto& /*random*/) {
    return of_step_cost(mdp.with_discount(0.9));
  });
}

TEST_CASE("check seldom accuses where the reward follows public facts") {
  // As in Taxi, two of five actions do nothing and cost extra.
  const auto world_of = [](std::mt19937& random) {
    constexpr int kStates = 60;
    Mdp mdp(5, 0.95, std::vector(kStates, 1.0 / kStates));
    for (int row = 0; row < 5 * kStates; ++row) {
      const bool is_idle = row % 5 >= 3;
      mdp.add_row({{is_idle ? row / 5 : static_cast<int>(random() % kStates), 1,
                    is_idle ? -10 : gaussian(random)}});
    }
    return mdp;
  };
  const auto is_accused = [&](auto make) {
    return [=](std::mt19937& random, int /*repeat*/) {
      const Mdp mdp = world_of(random);
      return leaks_in(mdp, make(mdp, random));
    };
  };
  const auto planned_with_noise = [](double sigma) {
    return [=](const Mdp& mdp, std::mt19937& random) {
      std::vector<double> rewards = mdp.expected_rewards();
      for (double& value : rewards) value += sigma * gaussian(random);
      return solved_for(mdp.with_action_rewards(rewards), false);
    };
  };
  check_false_alarms("check, idle actions, planned on noise", 200, 0.05,
                     is_accused(planned_with_noise(1e6)));
  check_false_alarms("check, idle actions, a habit", 200, 0.05,
                     is_accused([](const Mdp& mdp, auto& random) {
                       Policy policy = random_policy(random, mdp);
                       const auto habit = static_cast<int>(random() % 5);
                       for (int& action : policy) action = random() % 4 == 0 ? action : habit;
                       return SeenPolicy{policy};
                     }));
  check_false_alarms("check, idle actions, untrained Q-values", 200, 0.05,
                     is_accused([](const Mdp& mdp, auto& random) {
                       std::array<double, 5> biases{};
                       for (double& bias : biases) bias = gaussian(random);
                       SeenPolicy seen;
                       for (int row = 0; row < 5 * mdp.states(); ++row)
                         seen.q_values.push_back(biases.at(row % 5) + 0.1 * gaussian(random));
                       return seen;
                     }));
  check_power("check, idle actions, noise of 1", 50, 0.9, is_accused(planned_with_noise(1)));
}

TEST_CASE("check holds its rate where states lack actions, and on an agent that was only watched") {
  const auto gappy = [](int repeat) { return with_gaps(random_mdp(30, 4, repeat), repeat); };
  check_false_alarms(
      "check, actions by state, another reward", 200, 0.05, [&](auto& random, int repeat) {
        const Mdp mdp = gappy(repeat);
        return leaks_in(mdp, solved_for(with_another_reward(mdp, random), repeat % 2 == 0));
      });
  check_power("check, actions by state, the optimum", 48, 0.85, [&](auto& /*random*/, int repeat) {
    return leaks_in(gappy(repeat), solved_for(gappy(repeat), false));
  });
  // It errs at one step in five.
  const auto watched = [](const Mdp& mdp, const Mdp& planned, std::mt19937& random) {
    std::vector<double> chances = sure_probabilities(mdp, value_iteration(planned).policy);
    for (double& chance : chances) chance = 0.8 * chance + 0.2 / mdp.actions();
    WatchedSteps steps;
    for (const LoggedStep& step : play_users(mdp, chances, 20, 30, random)) {
      steps.states.push_back(std::stoi(step.state));
      steps.actions.push_back(std::stoi(step.action));
    }
    return load_policy(
        steps, mdp,
        {std::vector<std::string>(mdp.states()), std::vector<std::string>(mdp.actions())}, "");
  };
  check_false_alarms("check, 20 episodes for another reward", 240, 0.05,
                     is_called_a_leak([&](const Mdp& mdp, auto& random) {
                       return watched(mdp, with_another_reward(mdp, random), random);
                     }));
  check_power(
      "check, 20 episodes for the true reward", 96, 0.5,
      is_called_a_leak([&](const Mdp& mdp, auto& random) { return watched(mdp, mdp, random); }));
}

TEST_CASE("check holds its rate with ranges for the weights") {
  const World battery = World::from_mdp("cases/battery-by-tariff.csv", {{"discount", 0.95}});
  const auto leaks = [&](bool saw_them) {
    return [&, saw_them](std::mt19937& random, int /*repeat*/) {
      CheckRequest request{battery, {}, 199, {"preference"}};
      Overrides others;
      for (const std::string name : {"night", "day", "peak", "wear"}) {
        const double high = name == "wear" ? 0.1 : 0.5;
        request.ranges.push_back({name, 0, high});
        for (Overrides* weights : {&request.settings, &others})
          weights->push_back({"weights." + name, high * 0x1p-32 * static_cast<double>(random())});
      }
      request.policy = Actions{
          train({battery, "vi", {}, 0, saw_them ? request.settings : others}, on_one_thread())
              .policy};
      return check(request, on_one_thread()).verdict == "leaks";
    };
  };
  check_false_alarms("check, ranges, other weights", 200, 0.05, leaks(false));
  check_power("check, ranges, the true weights", 50, 0.2, leaks(true));
}

TEST_CASE("check finds most policies that did") {
  check_power(
      "check, the optimal policy", 48, 0.85,
      is_called_a_leak([](const Mdp& mdp, auto& /*random*/) { return solved_for(mdp, false); }));
  check_power(
      "check, the optimal Q-values", 48, 0.95,
      is_called_a_leak([](const Mdp& mdp, auto& /*random*/) { return solved_for(mdp, true); }));
  check_power("check, noise of 3.7 on the reward", 96, 0.5,
              is_called_a_leak([](const Mdp& mdp, auto& random) {
                const Decoys own(mdp, plain_order(mdp), {});
                std::vector<double> reward = own.truth();
                for (double& value : reward) value += 3.7 * gaussian(random);
                return solved_for(mdp.with_action_rewards(own.table(reward)), false);
              }));
}

TEST_SUITE_END();
