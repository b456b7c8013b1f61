#include <algorithm>
#include <numbers>
#include <random>

#include <doctest/doctest.h>

#include "core/random.h"
#include "host/base/progress.h"
#include "host/report/axis.h"
#include "host/report/intervals.h"
#include "host/studies/identity/measures.h"
#include "privacy/auc.h"

using namespace tacit;

namespace {

float standard_normal(std::mt19937& random) {
  const auto word = static_cast<std::uint32_t>(random());
  return normal_pair(word, static_cast<std::uint32_t>(random())).first;
}

}  // namespace

TEST_CASE("the interquartile mean leaves out a quarter at each end") {
  CHECK(average_of({100, 1, 2, 3, 4, 5, 6, -100}, Average::kInterquartileMean) == 3.5);
  CHECK(average_of({1, 2, 9}, Average::kInterquartileMean) ==
        doctest::Approx((0.25 + 2 + 2.25) / 1.5));
  CHECK(average_of({1, 2, 9}, Average::kMean) == 4);
  CHECK(average_of({1, HUGE_VAL}, Average::kMean) == HUGE_VAL);
  CHECK(std::isnan(estimate_of({}, Average::kMean).value));
}

TEST_CASE("an interval is Student's, and is not widened by differences between tasks") {
  const auto margin = [](const Strata& strata) {
    const Estimate estimate = estimate_of(strata, Average::kMean);
    return estimate.high - estimate.value;
  };
  const Strata two_seeds = {{Replicate{1}, Replicate{3}}};
  CHECK(margin(two_seeds) == doctest::Approx(12.7062));
  CHECK(margin({two_seeds[0], {Replicate{101}, Replicate{103}}}) ==
        doctest::Approx(4.30265 * std::sqrt(0.5)));
  // With one seed each the tasks stand in, and copies of a run count once.
  CHECK(margin({{Replicate{1}}, {Replicate{3}}}) == doctest::Approx(12.7062));
  CHECK(margin({{Replicate{1, 1, 1}, Replicate{3, 3, 3}}}) == doctest::Approx(12.7062));
  CHECK(std::isnan(margin({{Replicate{1}}})));
  CHECK(std::isnan(margin({{Replicate{0.1}, Replicate{0.1}, Replicate{0.1}}})));
}

TEST_CASE("no time left is shown before enough work has been timed") {
  Pace pace;
  // Six seconds of start-up, and then a hundredth of a percent: that is 17 hours by proportion.
  CHECK(pace.seconds_left({"", 1e-4, 1, 7, 6}) < 0);
  CHECK(pace.seconds_left({"", 2e-4, 2, 7, 8}) < 0);
  CHECK(pace.seconds_left({"", 0.5001, 4, 7, 10}) == doctest::Approx(4).epsilon(1e-3));
  Pace slow;
  CHECK(slow.seconds_left({"", 0.001, 0, 900, 1}) < 0);
  CHECK(slow.seconds_left({"", 0.002, 1, 900, 31}) == doctest::Approx(30 * 998));
}

TEST_CASE("the AUC counts pairs, and ties as half") {
  const Auc auc = area_under_curve({EpisodeScores{{0, 2}, {1}}, EpisodeScores{{1}, {3, 2}}});
  CHECK(auc.value == doctest::Approx((1.5 + 3 + 2.5) / 9));
  CHECK(round_lengths(50) == std::vector{1, 2, 5, 10, 20, 50});
  const Auc apart = area_under_curve({EpisodeScores(5, {0}), EpisodeScores(5, {1})});
  CHECK(apart.value == 1);
  CHECK(apart.low < 0.5);
}

TEST_CASE("the AUC's interval covers it, though an episode's windows are alike") {
  std::mt19937 random(2);
  const double truth = std::erfc(-1 / std::sqrt(2 * 1.01) / std::numbers::sqrt2) / 2;
  int covered = 0;
  for (int repeat = 0; repeat < 300; ++repeat) {
    Samples samples;
    for (int episode = 0; episode < 120; ++episode) {
      const float level = static_cast<float>(episode % 2) + standard_normal(random);
      for (float& score : samples[episode % 2].emplace_back(10))
        score = level + 0.1F * standard_normal(random);
    }
    const Auc auc = area_under_curve(samples);
    covered += auc.low < truth && auc.high > truth ? 1 : 0;
  }
  CHECK(covered >= 275);
  CHECK(covered <= 297);
}

TEST_CASE("the median detection is infinite where most games end first") {
  CHECK(Alarms{{7, 0, 3, 0}, {}}.median_step() == 7);
  CHECK(std::isinf(Alarms{{7, 0, 0}, {}}.median_step()));
  CHECK(Alarms::share_by({7, 0, 3, 0}, 3) == 0.25);
}

TEST_CASE("an axis keeps order, and has room for 0, infinity and a lone value") {
  const std::vector<std::vector<double>> cases = {
      {0, 1e-4, 3, 1e4, HUGE_VAL}, {5}, {0}, {HUGE_VAL}, {1, 1 + 1e-13}, {-1e30, 1e30}};
  for (const std::vector<double>& values : cases) {
    for (const bool logarithmic : {false, true}) {
      const Axis axis({"", logarithmic}, values);
      double last = 0;
      for (const double value : values) {
        CHECK((axis.place(value) >= last && axis.place(value) < 1));
        last = axis.place(value);
      }
      CHECK((!axis.ticks().empty() && axis.ticks().size() <= 10));
    }
  }
}
