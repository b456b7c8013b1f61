// The safe sampler against its exact distribution, and the mechanisms that use it.
#include <cmath>

#include <doctest/doctest.h>

#include "privacy/grid_noise.h"
#include "tests/support/seeded_noise.h"

using namespace tacit;
using namespace tacit::test;

namespace {

double share_below(double deviations) { return std::erfc(-deviations / std::sqrt(2.0)) / 2; }

// Pearson's statistic, in standard deviations above its mean. `edges` part the bins.
double misfit(const std::vector<double>& draws, const std::vector<double>& edges,
              double deviation) {
  std::vector<double> counts(edges.size() + 1);
  for (const double draw : draws)
    ++counts[std::upper_bound(edges.begin(), edges.end(), draw) - edges.begin()];
  double statistic = 0;
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    const double share = (bin == edges.size() ? 1 : share_below(edges[bin] / deviation)) -
                         (bin == 0 ? 0 : share_below(edges[bin - 1] / deviation));
    const double expected = share * static_cast<double>(draws.size());
    statistic += std::pow(counts[bin] - expected, 2) / expected;
  }
  const auto freedom = static_cast<double>(edges.size());
  return (statistic - freedom) / std::sqrt(2 * freedom);
}

// The released sums of all steps, with the differences undone and without noise, in deviations.
std::vector<double> totals_of(const std::vector<std::vector<std::vector<float>>>& steps,
                              double correlation) {
  const std::size_t size = steps.front().front().size();
  CorrelatedSums noisy(size, 2, correlation, std::ssize(steps),
                       [](std::int64_t deviation) { return deviation; });
  std::vector<float> sum(size);
  noisy.release(sum);
  const double sigma = sum.front();
  CorrelatedSums sums(size, 2, correlation, std::ssize(steps), [](std::int64_t) { return 0; });
  std::vector<double> totals;
  for (const auto& users : steps) {
    for (const std::vector<float>& user : users) sums.add(user);
    sums.release(sum);
    for (const float value : sum) {
      const double last = totals.size() < size ? 0 : totals[totals.size() - size];
      totals.push_back(value / sigma + correlation * last);
    }
  }
  return totals;
}

}  // namespace

TEST_CASE("the sampler gives each integer its exact share of a normal distribution") {
  SecretNoise noise = seeded_noise(1);
  for (const int deviation : {1, 2, 7}) {
    std::vector<double> draws(1'000'000);
    for (double& draw : draws) draw = static_cast<double>(noise.rounded_normal(deviation));
    std::vector<double> edges;
    for (int value = -4 * deviation; value < 4 * deviation; ++value) edges.push_back(value + 0.5);
    CHECK(misfit(draws, edges, deviation) < 3.5);
    CHECK(misfit(draws, edges, 1.01 * deviation) > 10);
  }
}

TEST_CASE("the sampler's widest noise is normal, and its lowest bits are uniform") {
  SecretNoise noise = seeded_noise(2);
  // At this width, one draw in 256 needs a second word of its fraction.
  const std::int64_t deviation = SecretNoise::kLargestDeviation - 12'345;
  std::vector<double> draws(512'000);
  std::vector<double> low_bytes(256);
  for (double& draw : draws) {
    const std::int64_t drawn = noise.rounded_normal(deviation);
    ++low_bytes[static_cast<std::uint8_t>(drawn)];
    draw = static_cast<double>(drawn) / static_cast<double>(deviation);
  }
  std::vector<double> edges;
  for (int tenth = -38; tenth <= 38; ++tenth) edges.push_back(tenth / 10.0);
  CHECK(misfit(draws, edges, 1) < 3.5);
  double statistic = 0;
  for (const double count : low_bytes) statistic += std::pow(count - 2000, 2) / 2000;
  CHECK(statistic < 255 + 3.5 * std::sqrt(2 * 255));
}

TEST_CASE("the system's noise never repeats") {
  SecretNoise first;
  SecretNoise second;
  CHECK(first.rounded_normal(1LL << 50) != second.rounded_normal(1LL << 50));
  CHECK(secret_word() != secret_word());
}

TEST_CASE("a noisy value has its deviation, and lies on a grid that the secret does not move") {
  SecretNoise noise = seeded_noise(3);
  for (const double secret : {0.0, 0.1, 1e-300, -1e6 / 3}) {
    const std::vector<double> amounts(50'000, 0.5);
    std::vector<double> draws =
        with_secret_noise(std::vector(amounts.size(), secret), amounts, 6, noise);
    // A deviation of 3 has a step of 2^-43.
    CHECK(std::all_of(draws.begin(), draws.end(),
                      [](double draw) { return std::fmod(draw, 0x1p-43) == 0; }));
    for (double& draw : draws) draw -= secret;
    CHECK(misfit(draws, {-9, -6, -3, -1, 0, 1, 3, 6, 9}, 3) < 3.5);
  }
}

TEST_CASE("one user's count passes a threshold as seldom as it states") {
  SecretNoise noise = seeded_noise(4);
  CountNoise counts(1.5, 2, noise);
  CHECK(counts.sigma() == doctest::Approx(3));
  // From SciPy: 1 + 3 * norm.isf(1e-12).
  CHECK(counts.threshold(1e-12) == doctest::Approx(22.103451).epsilon(1e-6));
  const double threshold = counts.threshold(0.01);
  int passed = 0;
  for (int draw = 0; draw < 100'000; ++draw)
    passed += counts.noisy(CountNoise::kOneUser) > threshold ? 1 : 0;
  CHECK(std::abs(passed - 1000) < 110);
}

TEST_CASE("no vector moves the correlated sums by more than their noise allows") {
  std::mt19937 random(5);
  const auto vector_of = [&](float size) {
    std::vector<float> values(9);
    for (float& value : values) value = size * (static_cast<float>(random() % 2001) / 1000 - 1);
    return values;
  };
  for (const double correlation : {0.0, 0.5, 0.9375}) {
    for (const float size : {0.01F, 1.0F, 1e30F, HUGE_VALF}) {
      std::vector<std::vector<std::vector<float>>> steps;
      for (int step = 0; step < 40; ++step) steps.push_back({vector_of(0.2F), vector_of(3)});
      const std::vector<double> without = totals_of(steps, correlation);
      steps.front().push_back(vector_of(size));
      const std::vector<double> with = totals_of(steps, correlation);
      double squares = 0;
      for (std::size_t i = 0; i < with.size(); ++i) squares += std::pow(with[i] - without[i], 2);
      // The unit deviation is 2, so the largest change is half a deviation.
      if (size == 1e30F) CHECK(std::sqrt(squares) == doctest::Approx(0.5).epsilon(1e-5));
      CHECK(std::sqrt(squares) <= (std::isinf(size) ? 0 : 0.500005));
    }
  }
}
