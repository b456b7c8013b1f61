#include "core/random.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include <doctest/doctest.h>

#include "core/cpu_team.h"
#include "core/key.h"
#include "core/normal.h"

using namespace tacit;

TEST_CASE("Philox gives the known answers of Random123") {
  const auto encrypts_to = [](Draw<std::uint32_t> counter, Key key, Draw<std::uint32_t> expected) {
    Draw<std::uint32_t> block[1] = {counter};
    philox(block, key);
    return std::memcmp(block, &expected, sizeof(expected)) == 0;
  };
  CHECK(encrypts_to({0, 0, 0, 0}, {0, 0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  CHECK(encrypts_to({~0U, ~0U, ~0U, ~0U}, {~0U, ~0U},
                    {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  CHECK(encrypts_to({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0},
                    {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST_CASE("the elementary functions hold over their whole range") {
  double log_error = 0;
  double exp_error = 0;
  double other_error = 0;
  const auto worse = [](double& worst, double error) {
    worst = std::abs(error) <= worst ? worst : std::abs(error);
  };
  for (int i = -10'000; i <= 10'000; ++i) {
    const float unit = static_cast<float>(i) / 10'000;
    const float positive = std::exp2(16 * (unit - 1));
    const float wide = 80 * unit;
    const float angle = unit * kPi / 2;
    if (positive < 1)
      worse(log_error,
            natural_log(splat<FloatLanes>(positive))[0] / std::log(double{positive}) - 1);
    worse(exp_error, exponential(splat<FloatLanes>(wide))[0] / std::exp(double{wide}) - 1);
    worse(other_error, hyperbolic_tangent(splat<FloatLanes>(wide))[0] - std::tanh(double{wide}));
    worse(other_error, small_sine(angle) - std::sin(double{angle}));
    worse(other_error, small_cosine(angle) - std::cos(double{angle}));
  }
  CHECK(log_error < 4e-7);
  CHECK(exp_error < 4e-7);
  CHECK(other_error < 4e-7);
  CHECK(std::isinf(exponential(splat<FloatLanes>(200.0F))[0]));
  CHECK(std::isnan(exponential(splat<FloatLanes>(std::nanf("")))[0]));
}

TEST_CASE("noise is normal out to its tails") {
  constexpr int kCount = 8'000'000;
  std::vector<float> values(kCount, 0.0F);
  CpuTeam{}.add_normals(values.data(), kCount, 1, {{1, 2}, Purpose::kGradientNoise, 0});
  for (const double edge : {-4.5, -4.0, -3.0, -2.0, -1.0, 0.0, 0.5, 1.5, 2.5, 3.5, 4.5}) {
    const double share = 0.5 * std::erfc(-edge / std::sqrt(2.0));
    const auto below =
        std::count_if(values.begin(), values.end(), [&](float value) { return value < edge; });
    CAPTURE(edge);
    CHECK(std::abs(static_cast<double>(below) - kCount * share) <
          4 * std::sqrt(kCount * share * (1 - share)));
  }
  for (const int lag : {1, 2, 4}) {
    CHECK(std::abs(std::inner_product(values.begin() + lag, values.end(), values.begin(), 0.0)) <
          4 * std::sqrt(kCount));
  }
  CHECK(normal_pair(0U, 0U).first == doctest::Approx(6.66).epsilon(1e-3));
  CHECK(normal_pair(~0U, 0U).first == 0);
}

TEST_CASE("ln Phi is continuous where its two forms meet, and finite far beyond") {
  CHECK(log_normal_cdf(-30) == doctest::Approx(log_normal_cdf(-30 + 1e-11)).epsilon(1e-11));
  CHECK(log_normal_cdf(-100) == doctest::Approx(-5005.524208694205).epsilon(1e-12));
  CHECK(log_normal_cdf(0) == doctest::Approx(std::log(0.5)).epsilon(1e-15));
}

TEST_CASE("a key depends on every field and on their order") {
  const auto low = [](const KeyHasher& hasher) { return hasher.key().low; };
  CHECK(low(KeyHasher().add_integer(1).add_integer(2)) !=
        low(KeyHasher().add_integer(2).add_integer(1)));
  CHECK(low(KeyHasher().add_text("ab").add_text("c")) !=
        low(KeyHasher().add_text("a").add_text("bc")));
  CHECK(low(KeyHasher().add_real(0.1)) != low(KeyHasher().add_real(0.105)));
  CHECK(low(KeyHasher().add_real(0.0)) == low(KeyHasher().add_real(-0.0)));
}
