#include "host/report/intervals.h"
#include "tests/calibration/rates.h"
#include "tests/support/scratch_folder.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// The tasks lie far apart around 0, and differ in their spread.
template <class Draw>
Estimate simulated_estimate(int tasks, int seeds, Average average, Draw draw) {
  Strata strata(tasks);
  for (int task = 0; task < tasks; ++task) {
    for (int seed = 0; seed < seeds; ++seed)
      strata[task].push_back({10 * (task - (tasks - 1) / 2.0) + (1 + task % 3) * draw()});
  }
  return estimate_of(strata, average);
}

auto misses_the_mean(int tasks, int seeds, Average average = Average::kMean,
                     bool is_skewed = false) {
  return [=](std::mt19937& random, int /*repeat*/) {
    const Estimate estimate = simulated_estimate(tasks, seeds, average, [&] {
      return is_skewed ? std::exp(gaussian(random)) - std::exp(0.5) : gaussian(random);
    });
    return estimate.low > 0 || estimate.high < 0;
  };
}

// `draw` has the mean 1.
template <class Draw>
auto misses_a_long_tail(int seeds, Draw draw) {
  return [=](std::mt19937& random, int /*repeat*/) {
    Strata strata(1);
    for (int seed = 0; seed < seeds; ++seed) strata[0].push_back({draw(random)});
    const Estimate estimate = long_tailed_estimate_of(strata, Average::kMean);
    return !(estimate.low >= 0 && estimate.low <= 1 && estimate.high >= 1);
  };
}

auto log_normal(double deviation) {
  return [=](std::mt19937& random) {
    return std::exp(deviation * (gaussian(random) - deviation / 2));
  };
}

// Of three 5x5 maps and two seeds, which differ from one repeat to the next.
auto study_says_leaked(const std::string& method) {
  return [=](std::mt19937& /*random*/, int repeat) {
    const Table maps = info().maps;
    List chosen;
    for (int i = 0; i < 3; ++i) chosen.push_back(maps.at((repeat + 4 * i) % 12, "name"));
    const ScratchFolder folder;
    const Overrides settings = {{"study", "reward"},
                                {"maps", chosen},
                                {"methods", List{method}},
                                {"attacks", List{"preference"}},
                                {"seeds", List{2 * repeat, 2 * repeat + 1}},
                                {"dqn.updates", 1},
                                {"dqn.rate", 1e-12}};
    return sweep({"", folder.path("r"), settings}, on_one_thread())
        .findings.front()
        .starts_with("Without noise in training, the reward leaked");
  };
}

}  // namespace

TEST_SUITE_BEGIN("calibration");

TEST_CASE("a report's intervals hold for few seeds") {
  check_false_alarms("interval misses, 2 seeds", 2000, 0.05, misses_the_mean(1, 2));
  check_false_alarms("interval misses, 2 seeds in 12 worlds", 2000, 0.05, misses_the_mean(12, 2));
  check_false_alarms("interval misses, 10 seeds", 2000, 0.05, misses_the_mean(1, 10));
  check_false_alarms("interval misses, interquartile mean of 8 seeds", 2000, 0.05,
                     misses_the_mean(1, 8, Average::kInterquartileMean));
  // A return may have any sign, so its interval cannot allow for a tail that no seed has shown.
  check_false_alarms("interval misses, 5 seeds of a log-normal", 2000, 0.18,
                     misses_the_mean(1, 5, Average::kMean, true));
}

TEST_CASE("a report's intervals hold for a measure with a long tail") {
  for (const auto& [seeds, deviation] :
       {std::pair(2, 1.0), {5, 0.2}, {5, 1.0}, {5, 2.0}, {20, 2.0}}) {
    check_false_alarms(fmt::format("long tail misses, {} seeds, deviation {}", seeds, deviation),
                       2000, 0.05, misses_a_long_tail(seeds, log_normal(deviation)));
  }
  // So many seeds get Student's interval on a logarithmic scale alone.
  check_false_alarms("long tail misses, 200 seeds, deviation 1", 2000, 0.06,
                     misses_a_long_tail(200, log_normal(1)));
  const auto squared_normal = [](std::mt19937& random) { return std::pow(gaussian(random), 2); };
  const auto often_zero = [](std::mt19937& random) {
    return random() % 2 == 0 ? 0 : 2 * log_normal(1)(random);
  };
  for (const int seeds : {10, 50}) {
    check_false_alarms(fmt::format("long tail misses, {} seeds of a squared normal", seeds), 2000,
                       0.05, misses_a_long_tail(seeds, squared_normal));
    check_false_alarms(fmt::format("long tail misses, {} seeds, half of them 0", seeds), 2000, 0.05,
                       misses_a_long_tail(seeds, often_zero));
  }
}

TEST_CASE("a report names a best method only where its interval lies above the other's") {
  const auto leads_by = [](double gap) {
    return [=](std::mt19937& random, int /*repeat*/) {
      const Estimate first =
          simulated_estimate(4, 3, Average::kMean, [&] { return gaussian(random); });
      const Estimate second =
          simulated_estimate(4, 3, Average::kMean, [&] { return gaussian(random); });
      return first.low + gap > second.high || second.low > first.high + gap;
    };
  };
  check_false_alarms("report, a best of two equal methods", 2000, 0.05, leads_by(0));
  check_power("report, a method that is two deviations better", 2000, 0.7, leads_by(2 * 1.94));
}

TEST_CASE("a report says that the reward leaked for trained policies, and seldom for others") {
  check_false_alarms("report, untrained policies", 120, 0.025, study_says_leaked("dqn"));
  check_power("report, optimal policies", 12, 0.9, study_says_leaked("vi"));
}

TEST_SUITE_END();
