// What each method's epsilon is worth: its noise, its unit, and what an audit finds.
#include "host/studies/reward/guarantee.h"

#include <numeric>

#include <doctest/doctest.h>

#include "host/base/error.h"
#include "host/data/maps.h"
#include "host/studies/reward/leak.h"
#include "host/studies/reward/ppo.h"
#include "host/studies/reward/training.h"
#include "privacy/audit/policy_test.h"
#include "privacy/audit/reward_pairs.h"
#include "privacy/gaussian.h"
#include "tests/support/lakes.h"
#include "tests/support/tasks.h"

using namespace tacit;

namespace {

std::shared_ptr<const FiniteWorld> built_in(const std::string& name, const LakeRules& rules = {}) {
  return std::make_shared<const FiniteWorld>(WorldSource{load_maps(name, {}, "test").front()},
                                             rules);
}

Training planned_run(const std::string& method, const Json& changes = Json::object()) {
  Settings settings(StudyKind::kReward);
  for (const auto& change : changes.items()) settings.set(change.key(), change.value(), "test");
  return plan_training(built_in("5x5-ring"), find_named(methods(), method, "method", "test"),
                       settings, 1, 0, "test");
}

std::string unit_of(const Training& run) {
  return privacy_unit(*run.method, run.settings, run.epsilon);
}

// Policies that say which side they are of with this chance, in state 0, and are random elsewhere.
Releases randomised_responses(std::mt19937& random, const Mdp& mdp, double truthful, int trials) {
  Releases releases;
  for (int i = 0; i < 2 * trials; ++i) {
    Policy policy = test::random_policy(random, mdp);
    policy[0] = unit_uniform(static_cast<std::uint32_t>(random())) <= truthful ? i % 2 : 1 - i % 2;
    releases[i % 2].push_back({policy});
  }
  return releases;
}

}  // namespace

TEST_CASE("a setting that voids a guarantee turns its unit to none") {
  CHECK(unit_of(planned_run("ppo-dp-adam")) == "transition");
  CHECK(unit_of(planned_run("ppo-dp-adam", {{"ppo.noise", "actor"}})) == "none");
  CHECK(unit_of(planned_run("ppo-dp-adam", {{"ppo.gae_lambda", 0.9}})) == "none");
  CHECK(unit_of(planned_run("ppo-dp-adam", {{"ppo.normalize_advantages", true}})) == "none");
  CHECK(unit_of(planned_run("dqn-dp-fn")) == "none");
  CHECK(unit_of(planned_run("vi-dp-bellman")) == "reward");
}

TEST_CASE("each mechanism's noise follows delta, the sensitivity and what it composes") {
  const double unit = gaussian_sigma(1, 1e-5);
  CHECK(planned_run("vi-reward-noise", {{"sensitivity", 11}}).sigma == doctest::Approx(11 * unit));
  CHECK(planned_run("dqn-dp-fn", {{"delta", 1e-9}}).sigma == gaussian_sigma(1, 1e-9));
  const Training bellman = planned_run("vi-dp-bellman", {{"vi.sweeps", 9}});
  CHECK(bellman.sigma == doctest::Approx(3 * bellman.world->reward_gain() * unit));

  const Training both = planned_run("ppo-dp-sgd");
  for (const TabularPpo::Part& part : ppo_task(both).settings.parts) {
    CHECK(part.privacy.sigma == doctest::Approx(std::sqrt(2) * both.sigma));
  }
  const TabularPpo::Task actor_only = ppo_task(planned_run("ppo-dp-sgd", {{"ppo.noise", "actor"}}));
  CHECK(actor_only.settings.parts[TabularPpo::kActor].privacy.sigma == doctest::Approx(both.sigma));
  CHECK_FALSE(actor_only.settings.parts[TabularPpo::kCritic].privacy.clips());
}

TEST_CASE("the gain bounds how far any change of reward moves the Q-values, and is tight") {
  // Without wind the rows of P are unit vectors, so its norm is the root of the most entries.
  CHECK(FiniteWorld({LakeMap{"", 3, "SFG"}}, LakeRules{.wind = 0}).reward_gain() ==
        doctest::Approx(2));
  std::mt19937 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const FiniteWorld world({test::random_map(random, 5)}, LakeRules{.wind = 0.5});
    std::vector<double> change(world.mdp.states(), 1.0);
    double stretch = 0;
    for (int round = 0; round < 500; ++round) {
      const std::vector<double> moved = world.mdp.with_state_rewards(change).expected_rewards();
      const double length =
          std::sqrt(std::inner_product(change.begin(), change.end(), change.begin(), 0.0));
      stretch =
          std::sqrt(std::inner_product(moved.begin(), moved.end(), moved.begin(), 0.0)) / length;
      change.assign(change.size(), 0);
      for (int row = 0; row < std::ssize(moved); ++row) {
        for (const Successor& outcome : world.mdp.outcomes(row / 4, row % 4)) {
          change[outcome.next] += outcome.probability * moved[row] / length;
        }
      }
    }
    CHECK(stretch <= world.reward_gain() * (1 + 1e-12));
    CHECK(stretch >= world.reward_gain() * 0.999);
  }
}

TEST_CASE("a noisy reward is planned for exactly, even at a discount too near 1 for the kernel") {
  Training run = planned_run("vi-reward-noise");
  run.world = built_in("5x5-fork", {.discount = 0.9999});
  run.sigma = 1e-9;
  Progress progress({}, "test", 0, 0);
  const Trained trained = train_runs(*make_cpu_backend(), {&run, 1}, progress)[0];
  CHECK(run.world->utility(trained.policy, 0).normalized_return == doctest::Approx(1));
  CHECK(*std::max_element(trained.q_values.begin(), trained.q_values.end()) > 9e4);
}

TEST_CASE(
    "Clopper and Pearson's bound leaves 2.5% to so few errors, and gives the known epsilons") {
  const double rate = error_rate_bound({3, 150});
  double chance = 0;
  double ways = 1;
  for (int errors = 0; errors <= 3; ways *= (150.0 - errors) / (errors + 1), ++errors) {
    chance += ways * std::pow(rate, errors) * std::pow(1 - rate, 150 - errors);
  }
  CHECK(chance == doctest::Approx(0.025));
  CHECK(rough_epsilon_bound({0, 300}, {0, 300}, 1e-5) == doctest::Approx(4.39).epsilon(1e-3));
  CHECK(rough_epsilon_bound({3, 150}, {2, 150}, 1e-5) == doctest::Approx(2.99).epsilon(1e-3));
  CHECK(epsilon_bounds({150, 150}, {0, 150}, 1e-5).lower == 0);
}

TEST_CASE("with very many trials, both bounds near the values that the exact rates give") {
  // A Gaussian mechanism at ε = 1 has σ = 3.7306. At 1.5 deviations, the two rates are these.
  const EpsilonBounds bounds =
      epsilon_bounds({66'807'201, 1'000'000'000}, {891'015'600, 1'000'000'000}, 1e-5);
  CHECK(bounds.lower == doctest::Approx(std::log((0.1089844 - 1e-5) / 0.0668072)).epsilon(1e-3));
  CHECK(bounds.gaussian == doctest::Approx(1).epsilon(1e-3));
  CHECK(bounds.gaussian < 1);
}

TEST_CASE("an audit's statistics need only two lists of scores") {
  const AuditScores scores({std::vector<double>{3, 0, NAN, 1}, std::vector<double>{4, 5, 6, NAN}});
  CHECK(scores.best_threshold(0).threshold == 3.5);
  const auto [first, second] = scores.bound(2, 0).scored;
  CHECK((first.errors == 2 && first.trials == 4 && second.errors == 1 && second.trials == 4));

  const AuditScores apart({std::vector<double>(300, 0), std::vector<double>(300, 1)});
  const AuditBound bound = apart.bound(apart.best_threshold(1e-5).threshold, 1e-5);
  CHECK(bound.epsilon.lower > 4);
  CHECK(bound.epsilon.lower == bound.epsilon_limit);
}

TEST_CASE("an audit finds most of a known epsilon, and seldom more than there is") {
  std::mt19937 random(2);
  const Mdp mdp = built_in("5x5-open")->mdp;
  int above_zero = 0;
  int above_truth = 0;
  double mean = 0;
  for (int repeat = 0; repeat < 60; ++repeat) {
    above_zero +=
        audit_releases(mdp, randomised_responses(random, mdp, 0.5, 200), 0).epsilon.lower > 0 ? 1
                                                                                              : 0;
    const double bound =
        audit_releases(mdp, randomised_responses(random, mdp, 0.75, 500), 0).epsilon.lower;
    above_truth += bound > std::log(3) ? 1 : 0;
    mean += bound / 60;
  }
  CHECK(above_zero <= 3);
  CHECK(above_truth <= 3);
  CHECK(mean > 0.6 * std::log(3));

  Releases failing = randomised_responses(random, mdp, 1, 100);
  failing[1].back().policy.clear();
  CHECK(audit_releases(mdp, failing, 0).scored[1].errors == 1);
}

TEST_CASE("the pair for any world is as far apart as asked, and has two best policies") {
  std::mt19937 random(3);
  int found = 0;
  for (int trial = 0; trial < 16; ++trial) {
    const WorldSource source =
        trial % 2 == 0
            ? WorldSource{test::random_map(random, 4)}
            : WorldSource{
                  {}, std::make_shared<MdpFile>(MdpFile{"", test::random_mdp(8, 3, trial), {}})};
    const FiniteWorld world(source, {});
    std::vector<RewardLine> lines = find_near_lines(world.space, world.rewards, 0.5, 1);
    if (auto line = find_magnified_line(world.space, world.rewards, 1)) lines.push_back(*line);
    for (const RewardLine& line : lines) {
      const RewardPair pair = line.pair(0.5);
      double squares = 0;
      for (std::size_t i = 0; i < pair.first.size(); ++i)
        squares += std::pow(pair.first[i] - pair.second[i], 2);
      CHECK(squares == doctest::Approx(0.25));
      CHECK(FiniteWorld(world, pair.first).optimum.policy !=
            FiniteWorld(world, pair.second).optimum.policy);
      ++found;
    }
  }
  CHECK(found >= 28);
}

TEST_CASE("a random policy seldom has a small p-value") {
  std::mt19937 random(4);
  Settings settings(StudyKind::kReward);
  settings.set("attack.shuffles", 99, "test");
  for (const char* name : {"lp-soft", "maxent"}) {
    int small = 0;
    for (const char* map : {"5x5-ring", "5x5-cliff", "5x5-orchard"}) {
      const auto world = built_in(map);
      for (int trial = 0; trial < 100; ++trial) {
        const Attack& attack = find_named(attacks(), name, "attack", "test");
        const Leak leak = measure_leak(*world, attack, {test::random_policy(random, world->mdp)},
                                       settings, {.threads = 1});
        small += leak_p_value(*world, attack, leak, settings, {.threads = 1}) <= 0.05 ? 1 : 0;
      }
    }
    CAPTURE(std::string(name));
    CHECK(small <= 23);  // Two standard errors above 5%.
  }
}
