#include <algorithm>
#include <numbers>
#include <random>

#include <doctest/doctest.h>

#include "core/random.h"
#include "host/identity/measures.h"
#include "host/report/axis.h"
#include "host/report/bootstrap.h"
#include "privacy/auc.h"

using namespace tacit;

namespace {

float standard_normal(std::mt19937& random) {
  const auto word = static_cast<std::uint32_t>(random());
  return normal_pair(word, static_cast<std::uint32_t>(random())).first;
}

}  // namespace

TEST_CASE("the interquartile mean leaves out a quarter at each end") {
  CHECK(bootstrap({{100, 1, 2, 3}, {4, 5, 6, -100}}, Average::kInterquartileMean).value == 3.5);
  CHECK(bootstrap({{1, 2, 9}}, Average::kInterquartileMean).value ==
        doctest::Approx((0.25 + 2 + 2.25) / 1.5));
  CHECK(bootstrap({{1, 2, 9}}, Average::kMean).value == 4);
  CHECK(std::isnan(bootstrap({{1}}, Average::kMean).low));
  CHECK(std::isnan(bootstrap({}, Average::kMean).value));
}

TEST_CASE(
    "the stratified interval covers the mean, and is not widened by differences between tasks") {
  std::mt19937 random(1);
  int covered = 0;
  double width = 0;
  for (int repeat = 0; repeat < 200; ++repeat) {
    std::vector<std::vector<double>> strata(3);
    for (int i = 0; i < 75; ++i) strata[i % 3].push_back(100 * (i % 3) + standard_normal(random));
    const Estimate estimate = bootstrap(strata, Average::kMean);
    covered += estimate.low < 100 && estimate.high > 100 ? 1 : 0;
    width += (estimate.high - estimate.low) / 200;
  }
  CHECK(covered >= 180);
  CHECK(width == doctest::Approx(2 * 1.96 / std::sqrt(75)).epsilon(0.02));
  CHECK(bootstrap({{0}, {1}, {5}}, Average::kMean).high > 3);
}

TEST_CASE("an interval is that of a plain bootstrap on the same draws, at any size") {
  for (const std::size_t size : {7, 600}) {
    std::mt19937 random(2);
    std::vector<double> values(size);
    for (double& value : values) value = standard_normal(random);
    random = {};
    std::vector<double> means(1000);
    for (double& mean : means) {
      for (std::size_t i = 0; i < size; ++i) mean += values[(random() * size) >> 32U];
      mean /= static_cast<double>(size);
    }
    std::sort(means.begin(), means.end());
    const Estimate estimate = bootstrap({values}, Average::kMean);
    CHECK(estimate.low == doctest::Approx(means[24]).epsilon(1e-12));
    CHECK(estimate.high == doctest::Approx(means[975]).epsilon(1e-12));
    CHECK(estimate.value == average_of(values, Average::kMean));
  }
  CHECK(average_of({1, HUGE_VAL}, Average::kMean) == HUGE_VAL);
}

TEST_CASE("the AUC counts pairs, and ties as half") {
  const Auc auc = area_under_curve({EpisodeScores{{0, 2}, {1}}, EpisodeScores{{1}, {3, 2}}});
  CHECK(auc.value == doctest::Approx((1.5 + 3 + 2.5) / 9));
  CHECK(window_means({{1, 3, 5, 7, 9}, {2}}, 2) == EpisodeScores{{2, 6}});
  CHECK(window_means({{1, 3}, {2}}, 0) == EpisodeScores{{2}, {2}});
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
