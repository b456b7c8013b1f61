// How often a policy from logs is right, how much it gains, and how often it has rows for nothing.
#include "tests/support/logs.h"

#include <numeric>

#include "envs/finite/frozen_lake.h"
#include "tests/calibration/rates.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// play(user, random, take) calls take(state, action, reward, next) per step. "" is an ending.
template <class Play>
std::vector<LoggedStep> log_of(int users, unsigned seed, Play play) {
  std::mt19937 random(seed);
  std::vector<LoggedStep> steps;
  for (int user = 0; user < users; ++user) {
    play(user, random,
         [&](const std::string& state, const std::string& action, double reward,
             const std::string& next) {
           steps.push_back({std::to_string(user), state, action, reward, next, next.empty()});
         });
  }
  return steps;
}

// An empty `action` stands for no row.
void check_choice(const std::string& name, std::vector<LoggedStep> log, const std::string& action,
                  int repeats = 100) {
  const LogReleases release(std::move(log));
  check_power("logs, " + name, repeats, 0.95, [&](std::mt19937& /*random*/, int repeat) {
    return release(repeat)["start"] == action;
  });
}

// As Gymnasium's, where a move goes ahead or to either side alike.
Mdp slippery_lake(int width, const std::string& tiles) {
  return make_lake({"", width, tiles}, {.wind = 2.0 / 3, .tile_rewards = {0, 0, 0, 0, 0, 1}});
}

// A fall costs 100 and leads back to the start.
Mdp slippery_cliff() {
  const Mdp grid = slippery_lake(12, std::string(36, 'F') + "SOOOOOOOOOOG");
  Mdp cliff(4, 0.99, grid.start());
  for (int row = 0; row < 48 * 4; ++row) {
    std::vector<Successor> outcomes;
    for (const Successor& move : grid.outcomes(row / 4, row % 4)) {
      const bool falls = move.next > 36 && move.next < 47;
      outcomes.push_back({falls ? 36 : move.next, move.probability, falls ? -100.0 : -1.0});
    }
    cliff.add_row(outcomes);
  }
  return cliff;
}

// The users follow a habit 60% of the time, and otherwise play at random. The habit is optimal, but
// with `has_wrong_habits` it is turned by a quarter in every third state.
double mean_gain(const std::string& name, const Mdp& mdp, bool has_wrong_habits) {
  const Plan optimum = value_iteration(mdp);
  std::vector<double> logged = uniform_probabilities(mdp);
  for (const int row : mdp.offered_rows()) {
    const int state = row / 4;
    const int habit = (optimum.policy[state] + (has_wrong_habits && state % 3 == 0 ? 1 : 0)) % 4;
    logged[row] += 0.6 * ((habit == row % 4 ? 1 : 0) - logged[row]);
  }
  std::mt19937 random(1);
  const LogReleases release(play_users(mdp, logged, 20'000, 200, random));
  const double before = expected_return(mdp, logged);
  std::vector<double> gains(100);
  for (unsigned seed = 0; seed < gains.size(); ++seed) {
    std::vector<double> released = logged;
    for (const auto& [state, action] : release(seed)) {
      double* row = &released[std::stoi(state) * 4];
      std::fill_n(row, 4, 0);
      row[std::stoi(action)] = 1;
    }
    gains[seed] =
        (expected_return(mdp, released) - before) / (start_value(mdp, optimum.values) - before);
  }
  std::sort(gains.begin(), gains.end());
  const double mean = std::accumulate(gains.begin(), gains.end(), 0.0) / 100;
  fmt::print("logs, gain in {}: mean {:.2f}, 5th percentile {:.2f}, worst {:.2f}\n", name, mean,
             gains[4], gains[0]);
  CHECK(gains[0] >= 0);
  return mean;
}

}  // namespace

TEST_SUITE_BEGIN("logs");

TEST_CASE("a policy from logs sees losses that vary, or that come late") {
  check_choice("a loan that sometimes loses much",
               log_of(20'000, 1,
                      [](int user, auto& random, auto take) {
                        if (user % 10 < 7) return take("start", "decline", 1, "");
                        take("start", "lend",
                             random() % 10 < 7 ? 2 : -20 - random() % 48'000 / 100.0, "");
                      }),
               "decline");
  const auto detour = [](int jams) {
    return log_of(4000, 2, [=](int user, auto& random, auto take) {
      if (user % 2 == 0) return take("start", "direct", -5, "");
      const std::string jam = "jam" + std::to_string(random() % jams);
      take("start", "detour", -1, jam);
      take(jam, "wait", -20 - random() % 2800 / 10.0, "");
    });
  };
  check_choice("a detour into a jam", detour(1), "direct");
  check_choice("a detour into a thousand rare jams", detour(1000), "direct");
}

TEST_CASE("a policy from logs favours neither short episodes nor long ones") {
  // Most who stay go on for 15 steps and gain 1 in all. The others end at once with `quick`.
  const auto shop = [](int stayers_in_ten, double quick, double leaving) {
    return log_of(20'000, 3, [=](int user, auto& random, auto take) {
      if (user % 2 == 0) return take("start", "leave", leaving, "");
      if (std::cmp_greater_equal(random() % 10, stayers_in_ten))
        return take("start", "stay", quick, "");
      for (int step = 0; step < 15; ++step)
        take(step == 0 ? "start" : std::to_string(step), "stay", step == 14 ? 1 : 0,
             step == 14 ? "" : std::to_string(step + 1));
    });
  };
  check_choice("short episodes that win", shop(7, 4, 2.5), "leave");
  check_choice("short episodes that lose", shop(7, -1, 0), "stay");
}

TEST_CASE("a policy from logs does not take a time-out for an ending") {
  check_choice("a membership that the log cuts short",
               log_of(600, 4,
                      [](int user, auto& /*random*/, auto take) {
                        if (user % 2 == 0) return take("start", "cash", 5, "");
                        take("start", "join", 1, "member");
                        take("member", "stay", 1, "member");
                      }),
               "join");
}

TEST_CASE("a policy from logs has no row where the counts cannot tell") {
  const auto with_rare = [](double usual, double rare) {
    return log_of(20'000, 5, [=](int user, auto& /*random*/, auto take) {
      if (user % 2 == 0) return take("start", "safe", 1, "");
      take("start", "risky", user < 90 ? rare * (1 << user % 7) : usual, "");
    });
  };
  check_choice("no row, 45 large losses of many sizes", with_rare(2, -1000), "");
  check_choice("no row, 45 large gains of many sizes", with_rare(0, 1000), "");
  check_choice("no row, where rare actions beat both common ones",
               log_of(20'000, 6,
                      [](int user, auto& /*random*/, auto take) {
                        if (user % 4 < 2)
                          return take("start", user % 4 == 0 ? "poor" : "fair", user % 4, "");
                        take("start", "own" + std::to_string(user), 8, "");
                      }),
               "");
}

TEST_CASE("a policy from logs does not guess what a state without a name is worth") {
  check_choice("no row, a debt past the cap on visits",
               log_of(20'000, 7,
                      [](int user, auto& /*random*/, auto take) {
                        if (user % 64 != 0) return take("start", "safe", 1, "");
                        take("start", "promo", 5, "debt");
                        for (int step = 1; step <= 100; ++step)
                          take("debt", "pay", -1, step == 100 ? "" : "debt");
                      }),
               "");
  check_choice("no row, rare states of unlike worth",
               log_of(20'000, 8,
                      [](int user, auto& /*random*/, auto take) {
                        const bool invests = user % 2 == 0;
                        take("start", invests ? "invest" : "cash", invests ? 0 : 20,
                             std::to_string(user));
                        take(std::to_string(user), "sell", invests ? 100 : 0, "");
                      }),
               "");
  check_choice("no row, a state in which nobody acted",
               log_of(20'000, 9,
                      [](int user, auto& /*random*/, auto take) {
                        if (user % 3 == 0) return take("elsewhere", "win", 100, "");
                        user % 3 == 1 ? take("start", "cash", 5, "")
                                      : take("start", "wait", -1, "limbo");
                      }),
               "");
}

TEST_CASE("a policy from logs is seldom anything but empty where no action is better") {
  const auto has_rows = [](int states, int steps, bool is_rare, int actions = 3) {
    return [=](std::mt19937& /*random*/, int repeat) {
      return !LogReleases(log_of(
          5000, repeat,
          [&](int /*user*/, auto& random, auto take) {
            std::string state = std::to_string(random() % states);
            for (int step = 1; step <= steps; ++step) {
              const std::string next =
                  step == steps ? "" : std::to_string(step * states + random() % states);
              const std::string action = std::to_string(random() % actions);
              take(state, action, is_rare ? (random() % 10 == 0 ? 1 : 0) : gaussian(random), next);
              state = next;
            }
          }))(repeat)
                  .empty();
    };
  };
  check_false_alarms("logs, rows with two actions", 400, 0.05, has_rows(1, 1, false, 2));
  check_false_alarms("logs, rows in one state", 200, 0.05, has_rows(1, 1, false));
  check_false_alarms("logs, rows in 6 states", 200, 0.05, has_rows(6, 1, false));
  check_false_alarms("logs, rows in 6 states with rare rewards", 200, 0.05, has_rows(6, 1, true));
  check_false_alarms("logs, rows in episodes of 3 steps", 200, 0.05, has_rows(2, 3, true));
}

TEST_CASE("20,000 users keep most of the gain at epsilon 1, whatever their habits") {
  const Mdp small = slippery_lake(4, "SFFFFHFHFFFHHFFG");
  const Mdp large =
      slippery_lake(8, "SFFFFFFFFFFFFFFFFFFHFFFFFFFFFHFFFFFHFFFFFHHFFFHFFHFFHFHFFFFHFFFG");
  CHECK(mean_gain("the 4x4 lake", small, false) >= 0.9);
  CHECK(mean_gain("the 8x8 lake", large, false) >= 0.9);
  CHECK(mean_gain("the cliff", slippery_cliff(), false) >= 0.9);
  CHECK(mean_gain("the 4x4 lake with wrong habits", small, true) >= 0.85);
  CHECK(mean_gain("the cliff with wrong habits", slippery_cliff(), true) >= 0.85);
}

TEST_SUITE_END();
