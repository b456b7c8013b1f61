// What the guarantee of a log with features rests on: sensitivities, sampling and accounting.
#include <numeric>
#include <utility>

#include <doctest/doctest.h>

#include "host/data/log_file.h"
#include "host/data/table/csv.h"
#include "privacy/gaussian.h"
#include "privacy/log_learning.h"
#include "privacy/pld.h"
#include "tests/support/seeded_noise.h"

using namespace tacit;
using namespace tacit::test;

namespace {

NamedLog features_in(const std::string& text, const std::vector<std::string>& features) {
  CsvReader table(text, "log.csv", {.required = {"reward"}});
  return read_features(table, table.find("user"), features, {});
}

std::vector<User> first_users(std::size_t count) {
  std::vector<User> users(count);
  std::iota(users.begin(), users.end(), 0);
  return users;
}

}  // namespace

TEST_CASE("no user moves a sum by more than its norm, whatever the caller fills in") {
  std::mt19937 random(1);
  double most = 0;
  for (int trial = 0; trial < 200; ++trial) {
    constexpr std::array kValues = {0.0, 0.3, -2.0, 1e9, -1e150, 1e300, HUGE_VAL, double{NAN}};
    std::array<double, 5> odd{};
    for (double& value : odd) value = kValues.at(random() % (trial % 2 == 0 ? 5 : 8));
    const auto answer = [&](std::size_t users) {
      SecretNoise noise = seeded_noise(trial);
      return UserQueries(first_users(users), 2, 1, noise)
          .sums(0.25, 5, 3, [&](User user, auto own) {
            for (std::size_t i = 0; i < 5; ++i) own[i] = user == 9 ? odd.at(i) : 1.0 * user;
          });
    };
    const NoisySums with = answer(10), without = answer(9);
    CHECK(with.sigma == doctest::Approx(2 / 0.5 * 3));
    double squares = 0;
    for (std::size_t i = 0; i < 5; ++i) squares += std::pow(with[i] - without[i], 2);
    REQUIRE(squares <= 9);
    most = std::max(most, squares);
  }
  CHECK(most > 8.99);
}

TEST_CASE("queries cannot spend more than they are allowed, and a lone name is never selected") {
  SecretNoise noise = seeded_noise(1);
  UserQueries queries(first_users(100'000), 3.8, 0.5, noise);
  const auto keys = queries.common_keys(0.3, 1e-12, [](User user, auto& own) {
    own.assign(user == 5 ? 100'000 : 1, user < 99'000 ? 10 + user : 1);
  });
  CHECK((keys.size() == 1 && keys.contains(1)));
  CHECK_THROWS_AS(queries.sums(0.3, 1, 1, [](User, auto) {}), std::logic_error);
}

TEST_CASE("a secret sample takes each user on their own, at its rate") {
  constexpr int kTrials = 20'000;
  constexpr double kRate = 0.3;
  SecretNoise noise = seeded_noise(2);
  std::vector<User> users = first_users(11);
  std::array<double, 11> taken{};
  double squares = 0;
  double again = 0;  // Of user 0, in two samples in a row.
  bool was_taken = false;
  for (int trial = 0; trial < kTrials; ++trial) {
    const auto chosen = noise.sample(users, kRate);
    for (const User user : chosen) taken.at(user) += 1.0 / kTrials;
    squares += std::pow(chosen.size() - 11 * kRate, 2) / kTrials;
    const bool is_taken = std::ranges::count(chosen, 0) == 1;
    again += std::exchange(was_taken, is_taken) && is_taken ? 1.0 / kTrials : 0;
  }
  for (const double share : taken) CHECK(std::abs(share - kRate) < 0.012);
  CHECK(std::abs(squares - 11 * kRate * (1 - kRate)) < 0.08);
  CHECK(std::abs(again - kRate * kRate) < 0.01);
}

TEST_CASE("sampled steps compose with a Gaussian mechanism") {
  // Without sampling, the inverse variances add up.
  const double whole = gaussian_sigma(1, 1e-5);
  const double exact = whole * std::sqrt(50 / 0.75);
  const double found = sigma_beside_gaussian({1, 50}, 2 * whole, 1, 1e-5);
  CHECK((found >= exact && found < 1.001 * exact));
  const double alone = calibrate_sigma({0.02, 500}, 1, 1e-5, accountants()[1]);
  CHECK(sigma_beside_gaussian({0.02, 500}, 1e4, 1, 1e-5) == doctest::Approx(alone).epsilon(1e-3));
  // From Google's dp_accounting, which composes both in one privacy loss distribution.
  CHECK(sigma_beside_gaussian({0.02, 500}, 10, 1, 1e-5) == doctest::Approx(1.99470).epsilon(1e-3));
}

TEST_CASE("a plan's parts stay within the budget, for every kind of log") {
  for (const LogLayout layout : {LogLayout{3}, {3, 2, true, true}}) {
    for (const std::size_t users : {2000, 40'000}) {
      SecretNoise noise = seeded_noise(3);
      const LogPlan plan(layout, first_users(users), {}, 1, 1e-5, noise);
      const double count_delta = gaussian_delta(plan.budget.count_sigma, 1 - plan.budget.epsilon);
      CHECK(count_delta + plan.budget.delta + plan.budget.name_delta <= 1e-5);
      CHECK(gaussian_delta(plan.budget.unit_sigma, plan.budget.epsilon) <= plan.budget.delta);
      double shares = 0;
      for (const auto& [name, share] : plan.shares.listed()) shares += share;
      CHECK(shares == doctest::Approx(1));
      CHECK(std::abs(1.0 * plan.held_out.size() / users - (users > 2000 ? 0.25 : 0)) < 0.01);
      std::vector<User> all;
      std::ranges::merge(plan.training, plan.held_out, std::back_inserter(all));
      CHECK(all == first_users(users));
      CHECK(static_cast<float>(plan.sampling.sample_rate) == plan.sampling.sample_rate);
    }
  }
}

TEST_CASE("one user's rows change no other user's cells or gradient") {
  const std::string header = "user,x,plan,action,reward,next_x,next_plan,terminal\n";
  std::string crowd;
  for (int row = 0; row < 6000; ++row) {
    crowd += std::to_string(row / 3) + "," + std::to_string(1e9 + row % 7) + ",p" +
             std::to_string(row % 2) + "," + std::to_string(row % 5 / 3) + "," +
             std::to_string(row % 4) + ",1000000003,p1," + (row % 3 == 2 ? "1\n" : "0\n");
  }
  std::string odd = "zoe,n/a,7,win,much,1,1,0\nzoe,1,1,0,1,1,1,perhaps\n";
  for (int row = 0; row < 100; ++row)
    odd += "zoe,-1e308,own,1,1e99,inf,\"1,5\",0\nzoe,text,,0,-3,NaN,2024-01-01,1\n";
  const NamedLog without = features_in(header + crowd, {"x", "plan"});
  const NamedLog with = features_in(header + odd + crowd, {"x", "plan"});
  CHECK((with.log.users[0].rows == 200 && with.log.users[0].lost_rows == 2));

  // The same noise on the same users, among whom the odd one is not.
  const auto weights_after = [](const NamedLog& named, User first,
                                const std::vector<User>& fitted) {
    std::vector<User> users = first_users(2000);
    for (User& user : users) user += first;
    SecretNoise noise = seeded_noise(4);
    const LogLearning learning(named.log, users, {}, HUGE_VAL, 1e-5, noise);
    CHECK(std::abs(learning.scales().features[0].centre - (1e9 + 3)) < 0.5);
    const PackedLog packed(named.log, learning.scales());
    LogFit::Task task = learning.fit_task(packed, {});
    task.settings.steps = 3;
    task.settings.sample_rate = task.settings.sigma = 1;
    FittedNets nets(task);
    nets.fit(
        fitted, noise, [](std::int64_t /*deviation*/) { return 0; }, [] {});
    return std::vector(nets.parameters(kChange).begin(), nets.parameters(kChange).end());
  };
  const std::vector<float> plain = weights_after(without, 0, {0, 1, 2});
  CHECK(weights_after(with, 1, {1, 2, 3}) == plain);
  const std::vector<float> joined = weights_after(with, 1, {0, 1, 2, 3});
  CHECK((all_finite(joined) && joined != plain));
}
