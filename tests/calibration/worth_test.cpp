// How often the interval on a released policy's value holds the truth, and how often "better" is
// false.
#include "envs/finite/frozen_lake.h"
#include "privacy/finite_worth.h"
#include "privacy/log_learning.h"
#include "tests/calibration/rates.h"
#include "tests/support/logs.h"

using namespace tacit;
using namespace tacit::test;

namespace {

struct JudgedRelease {
  Worth worth;
  double value, logged_value;  // The true ones.
};

// A release without an estimate counts towards neither rate. Returns the share called better.
template <class Release>
double check_worth(const std::string& name, int repeats, int least_estimates, Release release) {
  int estimates = 0, covered = 0, better = 0, falsely_better = 0;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const auto [worth, value, logged_value] = release(repeat);
    CHECK(std::isfinite(worth.logged_value));
    if (std::isnan(worth.value)) continue;
    ++estimates;
    covered += worth.low <= value && value <= worth.high ? 1 : 0;
    if (worth.verdict != Worth::Verdict::kBetter) continue;
    ++better;
    falsely_better += value <= logged_value + 1e-9 ? 1 : 0;
  }
  fmt::print("worth, {}: {} estimates of {}, {} covered, {} better, {} falsely\n", name, estimates,
             repeats, covered, better, falsely_better);
  CAPTURE(name);
  CHECK(estimates >= least_estimates);
  CHECK((covered >= 0.9 * estimates || least_estimates == 0));
  CHECK(estimates - covered <= 0.1 * repeats);
  CHECK(falsely_better <= 0.05 * repeats);
  return 1.0 * better / repeats;
}

double unit_draw(std::mt19937& random) { return (static_cast<double>(random()) + 0.5) * 0x1p-32; }

// One feature, from -1 to 1, and two actions.
struct SmallBandit {
  double effect = 0;  // Of action 1 on the chance of a reward, times the feature.
  double skew = 0;    // The same for the chance of action 1.
  bool has_propensity = false, is_heavy = false;
  int rows = 1;

  double chance_of_one(double x) const { return 0.5 + skew * x; }
  double mean_reward(double x, double action) const { return 0.35 + (0.1 + effect * action) * x; }

  JudgedRelease operator()(int seed) const {
    std::mt19937 random(seed);
    FeatureLog log({1, 1, false, false, has_propensity});
    const double names[] = {name_cell(log.names.id_of("0")), name_cell(log.names.id_of("1"))};
    log.users.resize(6000);
    for (const User user : log.all_users()) {
      // A user's rows share their feature and their luck, and so are far from independent.
      const double x = 2 * unit_draw(random) - 1;
      const double luck = unit_draw(random);
      for (int row = 0; row < rows; ++row) {
        const int action = unit_draw(random) < chance_of_one(x) ? 1 : 0;
        const double size = is_heavy ? std::exp(gaussian(random) - 0.5) : 1;
        log.add_row(user, std::array{x, names[action], luck < mean_reward(x, action) ? size : 0,
                                     action == 1 ? chance_of_one(x) : 1 - chance_of_one(x)});
      }
    }
    log.sort_by_user();
    SecretNoise noise = seeded_noise(seed);
    LogLearning learning(log, log.all_users(), {.steps = 30, .rate = 0.03, .width = 4}, 1, 1e-5,
                         noise);
    const PackedLog packed(log, learning.scales());
    const LogFit::Task task = learning.fit_task(packed, {static_cast<unsigned>(seed), 0});
    FittedNets fitted(task, make_cpu_backend()->run<LogFit>({task})[0]);
    learning.take_fit(fitted);

    std::vector<float> parameters = learning.policy().parameters;
    parameters.resize(task.settings.parameters);
    FittedNets policy(task, parameters);  // The habit net has the policy's shape.
    const Matrix batch = policy.empty_batch();
    const ScaledInput& input = learning.scales().features[0];
    const auto x_at = [](int i) { return (i + 0.5) / 32 - 1; };
    for (int i = 0; i < 64; ++i)
      *batch.at(0, i) = static_cast<float>((x_at(i) - input.centre) / input.scale);
    const Matrix outputs = policy.run(kHabit, batch);
    JudgedRelease judged{learning.worth(), 0, 0};
    for (int i = 0; i < 64; ++i) {
      judged.value += mean_reward(x_at(i), *outputs.at(1, i) > *outputs.at(0, i) ? 1 : 0) / 64;
      judged.logged_value += mean_reward(x_at(i), chance_of_one(x_at(i))) / 64;
    }
    return judged;
  }
};

LogVisits visits_in(LogInput log) { return read_log({std::move(log), 1}, {}, {}).visits; }

FiniteRelease finite_release_of(LogVisits log, int seed) {
  SecretNoise noise = seeded_noise(seed);
  return release_finite(std::move(log), {1, 1e-5}, 0.99, noise, in_turn);
}

// Action 1 adds `effect` to the chance of a reward. With `skew`, users in a good mood, which no
// state shows, both take it more often and pay more.
auto finite_bandit(int states, int users, double effect, double skew = 0) {
  return [=](int seed) {
    std::mt19937 random(seed);
    std::vector<double> columns[4];
    for (int user = 0; user < users; ++user) {
      const double mood = random() % 2 == 0 ? -1 : 1;
      const double state = random() % states;
      const double action = unit_draw(random) < 0.5 + skew * mood ? 1 : 0;
      const double chance =
          0.3 + 0.2 * state / states + effect * action + (skew > 0 ? 0.2 * mood : 0);
      const double row[] = {state, action, unit_draw(random) < chance ? 1.0 : 0.0,
                            0.5 + (2 * action - 1) * skew * mood};
      for (int i = 0; i < 4; ++i) columns[i].push_back(row[i]);
    }
    std::vector<std::int64_t> names(users);
    std::iota(names.begin(), names.end(), 0);
    InputTable table{
        {{{"user", names}, {"state", columns[0]}, {"action", columns[1]}, {"reward", columns[2]}}}};
    if (skew > 0) table.parts[0].push_back({"pscore", columns[3]});
    const FiniteRelease release = finite_release_of(visits_in(std::move(table)), seed);
    const double logged = 0.3 + 0.1 * (states - 1) / states + effect / 2;
    JudgedRelease judged{release.worth, logged, logged};
    for (const PolicyRow& row : release.rows)
      judged.value += (row.action == "1" ? 1 : -1) * effect / 2 / states;
    return judged;
  };
}

// Each user has six rows, of which a tenth are in a state that pays far more.
auto uneven_states(bool has_propensity) {
  return [=](int seed) {
    std::mt19937 random(seed);
    std::vector<double> columns[4];
    for (int row = 0; row < 48'000; ++row) {
      const double state = unit_draw(random) < 0.1 ? 1 : 0;
      const double action = unit_draw(random) < 0.4 ? 1 : 0;
      const double reward = unit_draw(random) < 0.1 + 0.7 * state + 0.1 * action ? 1 : 0;
      const double cells[] = {state, action, reward, action == 1 ? 0.4 : 0.6};
      for (int i = 0; i < 4; ++i) columns[i].push_back(cells[i]);
    }
    std::vector<std::int64_t> names;
    while (names.size() < columns[0].size()) names.push_back(std::ssize(names) % 8000);
    InputTable table{
        {{{"user", names}, {"state", columns[0]}, {"action", columns[1]}, {"reward", columns[2]}}}};
    if (has_propensity) table.parts[0].push_back({"pscore", columns[3]});
    const FiniteRelease release = finite_release_of(visits_in(std::move(table)), seed);
    JudgedRelease judged{release.worth, 0.21, 0.21};
    for (const PolicyRow& row : release.rows)
      judged.value += (row.state == "1" ? 0.1 : 0.9) * (row.action == "1" ? 0.06 : -0.04);
    return judged;
  };
}

// The users follow the optimum with the chance `skill`, and otherwise play at random. Playing is
// slow, so twenty releases share a log, and each holds out other users.
auto finite_lake(int users, double skill) {
  const Mdp mdp =
      make_lake({"", 4, "SFFFFHFHFFFHHFFG"}, {.wind = 2.0 / 3, .tile_rewards = {0, 0, 0, 0, 0, 1}});
  const Plan optimum = value_iteration(mdp);
  std::vector<double> logged = uniform_probabilities(mdp);
  for (const int row : mdp.offered_rows())
    logged[row] += skill * ((optimum.policy[row / 4] == row % 4 ? 1 : 0) - logged[row]);
  return [=, log = LogVisits()](int seed) mutable {
    std::mt19937 random(seed);
    if (seed % 20 == 0) log = visits_in(play_users(mdp, logged, users, 200, random));
    const FiniteRelease release = finite_release_of(log, seed);
    std::vector<double> released = logged;
    for (const auto& [state, action] : release.rows) {
      std::fill_n(&released[std::stoi(state) * 4], 4, 0);
      released[std::stoi(state) * 4 + std::stoi(action)] = 1;
    }
    return JudgedRelease{release.worth, expected_return(mdp, released),
                         expected_return(mdp, logged)};
  };
}

}  // namespace

TEST_SUITE_BEGIN("logs");

TEST_CASE("the worth of a bandit's policy is calibrated") {
  check_worth("features, equal actions", 60, 54, SmallBandit{});
  CHECK(check_worth("features, a large gain", 40, 36, SmallBandit{.effect = 0.25}) > 0.2);
  check_worth("features, uneven propensities", 60, 60,
              SmallBandit{.skew = 0.4, .has_propensity = true});
  check_worth("features, uneven propensities that the log lacks", 40, 0, SmallBandit{.skew = 0.1});
  check_worth("features, heavy tails and five rows a user", 40, 36,
              SmallBandit{.is_heavy = true, .rows = 5});
}

TEST_CASE("the worth of a finite log's policy is calibrated") {
  check_worth("3 states, equal actions", 60, 60, finite_bandit(3, 8000, 0));
  check_worth("3 states, a near tie", 100, 100, finite_bandit(3, 8000, 0.04));
  CHECK(check_worth("3 states, a large gain", 40, 40, finite_bandit(3, 8000, 0.2)) > 0.9);
  check_worth("3 states, a hidden cause, and propensities", 60, 60,
              finite_bandit(3, 8000, -0.02, 0.3));
  check_worth("uneven states, and six rows a user", 40, 40, uneven_states(false));
  check_worth("the same, with propensities", 40, 40, uneven_states(true));
  CHECK(check_worth("the 4x4 lake", 40, 40, finite_lake(20'000, 0.6)) > 0.9);
  check_worth("the 4x4 lake, with users who seldom err", 40, 40, finite_lake(20'000, 0.9));
}

TEST_CASE("thin states together show the best constant action") {
  const auto gain = [](int seed) {
    const JudgedRelease judged = finite_bandit(40, 20'000, 0.06)(seed);
    return (judged.value - judged.logged_value) / 0.03;
  };
  check_power("logs, half the gain of a constant action in 40 thin states", 20, 0.8,
              [&](std::mt19937& /*random*/, int repeat) { return gain(repeat) > 0.5; });
}

TEST_SUITE_END();
