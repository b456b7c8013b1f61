#include <numbers>
#include <random>

#include <doctest/doctest.h>

#include "host/studies/reward/dqn.h"
#include "host/studies/reward/ppo.h"
#include "privacy/gaussian.h"
#include "privacy/pld.h"
#include "privacy/rdp.h"
#include "tests/support/reference_files.h"

using namespace tacit;

TEST_CASE("the accountant matches Opacus, and wider orders never pass the true epsilon") {
  for (auto row : test::reference_rows("accountant.csv")) {
    const Sampling sampling{row["sample_rate"], static_cast<std::int64_t>(row["steps"])};
    const double sigma = row["noise_multiplier"];
    CAPTURE(sampling.sample_rate);
    CAPTURE(sigma);
    CHECK(std::abs(rdp_epsilon(sampling, sigma, row["delta"], standard_orders()) /
                       row["epsilon_rdp"] -
                   1) < 1e-6);
    const double widened = rdp_epsilon(sampling, sigma, row["delta"]);
    CHECK(widened <= row["epsilon_rdp"] * (1 + 1e-6));
    CHECK(widened >= row["epsilon_prv"] - 0.025);
  }
}

TEST_CASE("the Renyi divergence matches direct quadrature") {
  for (const double q : {0.01, 0.5, 0.9}) {
    for (const double sigma : {0.8, 6.0}) {
      for (const double order : {1.1, 2.5, 7.0, 10.9}) {
        double moment = 0;
        for (int i = -1500; i < 3000; ++i) {
          const double z = 0.01 * i * sigma;
          const double ratio = 1 - q + q * std::exp((2 * z - 1) / (2 * sigma * sigma));
          moment += 0.01 * std::exp(order * std::log(ratio) - z * z / (2 * sigma * sigma));
        }
        const double expected = std::log(moment / std::sqrt(2 * std::numbers::pi)) / (order - 1);
        CHECK(std::abs(renyi_divergence(q, sigma, order) - expected) <= 1e-6 * expected + 1e-12);
      }
    }
  }
}

TEST_CASE("calibration gives the known noise levels") {
  const Sampling dqn = dqn_sampling(Settings(StudyKind::kReward));
  CHECK(dqn == Sampling{0.0256, 500});
  CHECK(std::abs(calibrate_sigma(dqn, 10, 1e-5) / 0.6887 - 1) < 1e-3);
  CHECK(std::abs(calibrate_sigma(dqn, 1, 1e-5) / 2.5034 - 1) < 1e-3);
  CHECK(std::abs(calibrate_sigma(dqn, 0.1, 1e-5) / 19.551 - 1) < 1e-3);
  CHECK(std::abs(calibrate_sigma({0.25, 25}, 0.1, 1e-5) / 42.77 - 1) < 1e-3);
}

TEST_CASE("calibration never overspends and wastes nothing, far below 0.1 and above 10") {
  std::mt19937 random(1);
  const auto log_uniform = [&](double low, double high) {
    return low * std::pow(high / low, static_cast<double>(random()) / std::mt19937::max());
  };
  for (int trial = 0; trial < 30; ++trial) {
    const Sampling sampling{std::min(log_uniform(1e-3, 2), 1.0), std::llround(log_uniform(1, 1e5))};
    const double epsilon = log_uniform(0.005, 300);
    const double delta = log_uniform(1e-9, 1e-4);
    const double sigma = calibrate_sigma(sampling, epsilon, delta);
    CAPTURE(trial);
    CHECK(rdp_epsilon(sampling, sigma, delta) <= epsilon);
    CHECK(rdp_epsilon(sampling, sigma * 0.9999, delta) > epsilon);
  }
}

TEST_CASE("the accounting follows the settings in use") {
  Settings settings(StudyKind::kReward);
  settings.set("dqn.ring", 1001, "test");
  CHECK(dqn_sampling(settings) == Sampling{128.0 / 1001, 101});
  settings.set("dqn.updates", 40, "test");
  CHECK(dqn_sampling(settings).steps == 40);
}

TEST_CASE("PPO's accounting follows its settings, and gives the known noise levels") {
  Settings settings(StudyKind::kReward);
  CHECK(ppo_sampling(settings) == Sampling{0.25, 8});
  CHECK(std::abs(calibrate_sigma(ppo_sampling(settings), 10, 1e-5) / 0.7622 - 1) < 1e-3);
  CHECK(std::abs(calibrate_sigma(ppo_sampling(settings), 0.1, 1e-5) / 24.535 - 1) < 1e-3);
  settings.set("ppo.round_steps", 512, "test");
  settings.set("ppo.updates_per_round", 3, "test");
  CHECK(ppo_sampling(settings) == Sampling{0.5, 3});
}

TEST_CASE("the analytic Gaussian mechanism gives the known noise, and the delta of a quadrature") {
  CHECK(gaussian_sigma(0.1, 1e-5) == doctest::Approx(30.750).epsilon(1e-4));
  CHECK(gaussian_sigma(1, 1e-5) == doctest::Approx(3.731).epsilon(1e-4));
  CHECK(gaussian_sigma(10, 1e-5) == doctest::Approx(0.4999).epsilon(1e-4));
  for (const double epsilon : {0.003, 0.7, 80.0}) {
    const double sigma = gaussian_sigma(epsilon, 1e-6);
    double delta = 0;
    for (int i = 0; i < 200'000; ++i) {
      const double z = 5e-5 * i;
      const double loss = z / sigma + 0.5 / (sigma * sigma);
      delta += 5e-5 * std::exp(-z * z / 2) * std::max(0.0, -std::expm1(epsilon - loss));
    }
    CHECK(delta / std::sqrt(2 * std::numbers::pi) / 1e-6 == doctest::Approx(1).epsilon(1e-4));
    CHECK(gaussian_delta(sigma, epsilon) <= 1e-6);
    CHECK(gaussian_epsilon(sigma, 1e-6) == doctest::Approx(epsilon).epsilon(1e-5));
  }
}

TEST_CASE("the privacy loss distribution lands beside Opacus's") {
  for (auto row : test::reference_rows("accountant.csv")) {
    CAPTURE(row["epsilon_prv"]);
    const double epsilon =
        pld_epsilon({row["sample_rate"], static_cast<std::int64_t>(row["steps"])},
                    row["noise_multiplier"], row["delta"]);
    CHECK(epsilon >= row["epsilon_prv"] - 0.025);
    CHECK(epsilon <= row["epsilon_prv"] + 0.005);
  }
}

TEST_CASE("the privacy loss distribution never understates the exact epsilon of plain Gaussians") {
  for (const double sigma : {1e-4, 0.05, 2.0, 3e3, 1e8}) {
    for (const int steps : {1, 400}) {
      for (const double delta : {1e-3, 1e-11, 1e-20}) {
        const double exact = gaussian_epsilon(sigma / std::sqrt(steps), delta);
        const double bound = pld_epsilon({1, steps}, sigma, delta);
        CAPTURE(sigma);
        CAPTURE(delta);
        CHECK(bound >= exact * (1 - 1e-7));
        if (delta == 1e-3) CHECK(bound <= exact * 1.001 + 1e-6);
      }
    }
  }
}

TEST_CASE("calibration by the privacy loss distribution never overspends, and needs less noise") {
  const Sampling sampling{0.25, 8};
  for (const double epsilon : {0.02, 40.0}) {
    const double sigma = calibrate_sigma(sampling, epsilon, 1e-5, accountants()[1]);
    CHECK(pld_epsilon(sampling, sigma, 1e-5) <= epsilon);
    CHECK(pld_epsilon(sampling, sigma, 1e-5) > 0.999 * epsilon);
    CHECK(sigma < calibrate_sigma(sampling, epsilon, 1e-5));
  }
}

TEST_CASE("the privacy loss distribution is accurate at a tiny delta") {
  // The bounds are prv_accountant's.
  const double few_steps = pld_epsilon({0.001, 1000}, 1, 1e-12);
  CHECK((few_steps >= 0.863 && few_steps <= 0.905));
  const double many_steps = pld_epsilon({0.004, 100'000}, 1.5, 1e-10);
  CHECK((many_steps >= 6.190 && many_steps <= 6.233));
  // Without sampling, the steps are one Gaussian mechanism, whose epsilon has a closed form.
  for (const std::int64_t steps : {1, 100, 10'000}) {
    for (const double delta : {1e-9, 1e-12, 1e-15}) {
      const double exact = gaussian_epsilon(2, delta);
      const double found = pld_epsilon({1, steps}, 2 * std::sqrt(steps), delta);
      CHECK((found >= exact && found <= exact * 1.001));
    }
  }
}
