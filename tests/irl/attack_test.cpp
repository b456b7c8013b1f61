#include "irl/attack.h"

#include <doctest/doctest.h>

#include "envs/finite/planning.h"
#include "host/base/error.h"
#include "irl/attack_cost.h"
#include "irl/baseline.h"
#include "irl/distances.h"
#include "tests/support/compare.h"
#include "tests/support/lakes.h"
#include "tests/support/tasks.h"

using namespace tacit;

namespace {

const Attack& attack_named(const std::string& name) {
  return find_named(attacks(), name, "attack", "test");
}

// maxent's objective as it is stated: soft value iteration on the reward, by plain sweeps.
double soft_fit(const Mdp& mdp, const SeenPolicy& seen) {
  std::vector<double> values(mdp.states(), 0.0);
  for (int sweep = 0; sweep < 300; ++sweep) {
    for (int state = 0; state < mdp.states(); ++state) {
      if (mdp.is_terminal(state)) continue;
      const double before = values[state];
      double sum = 0;
      for (const int action : mdp.actions_in(state))
        sum += std::exp(action_value(mdp, values, state, action) - before);
      values[state] = before + std::log(sum);
    }
  }
  double total = 0;
  for (const int row : mdp.offered_rows()) {
    const int state = row / mdp.actions();
    const int action = row % mdp.actions();
    double count = seen.policy[state] == action ? 1 : 0;
    if (!seen.probabilities.empty()) count = seen.probabilities[row];
    if (!seen.visits.empty()) count *= seen.visits[state];
    total += count * (action_value(mdp, values, state, action) - values[state]);
  }
  return total;
}

double squared_length(const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

double soft_likelihood(const Mdp& dynamics, const SeenPolicy& seen,
                       const std::vector<double>& reward) {
  return soft_fit(dynamics.with_state_rewards(reward), seen) - squared_length(reward) / 18;
}

// The least sum of squares of an effect per state entered, one per action, and what they leave.
double squares_after_effects(const Mdp& mdp, std::vector<double> left) {
  std::vector columns(mdp.states() + mdp.actions(), std::vector<double>(left.size()));
  for (const int row : mdp.offered_rows()) {
    columns[mdp.states() + row % mdp.actions()][row] = 1;
    for (const Successor& outcome : mdp.outcomes(row / mdp.actions(), row % mdp.actions()))
      columns[outcome.next][row] = outcome.probability;
  }
  std::vector<double> effects(columns.size());
  for (std::size_t step = 0; step < 60 * columns.size(); ++step) {
    const std::vector<double>& column = columns[step % columns.size()];
    double& effect = effects[step % columns.size()];
    const double change = std::inner_product(column.begin(), column.end(), left.begin(), -effect) /
                          (1 + squared_length(column));
    effect += change;
    for (std::size_t row = 0; row < left.size(); ++row) left[row] -= change * column[row];
  }
  return squared_length(left) + squared_length(effects);
}

// It must be the claimed value there, and fall along each of the first few axes.
template <class Objective>
void check_top(const Objective& objective, const std::vector<double>& top, double claimed) {
  CHECK(objective(top) == doctest::Approx(claimed).epsilon(1e-7));
  for (std::size_t nudge = 0; nudge < std::min<std::size_t>(2 * top.size(), 12); ++nudge) {
    std::vector<double> moved = top;
    moved[nudge / 2] += nudge % 2 == 0 ? 1e-2 : -1e-2;
    CHECK(objective(moved) < claimed);
  }
}

}  // namespace

TEST_CASE("both LPs reach the reference optima") {
  for (const test::ReferenceLake& lake : test::reference_lakes()) {
    const Mdp mdp = make_lake(lake.map, lake.rules);
    for (const Json& expected : lake.expected["attacks"]) {
      const Recovery recovery =
          attack_named(expected["attack"].get<std::string>())
              .run(mdp, {expected["policy"].get<Policy>()}, {expected["l1_weight"].get<double>()});
      const auto optimum = expected["objective"].get<double>();
      REQUIRE_FALSE(recovery.failed());
      CHECK(std::abs(recovery.objective - optimum) <= 1e-4 * optimum + 1e-9);
      CHECK(recovery.degenerate() == (optimum == 0));
    }
  }
}

TEST_CASE("distances match the reference values") {
  for (const test::ReferenceLake& lake : test::reference_lakes()) {
    const Distances found =
        reward_distances({make_lake(lake.map, lake.rules)}, state_rewards(lake.map, lake.rules),
                         lake.expected["guess"].get<std::vector<double>>());
    const auto error = [&](double value, const char* name) {
      return std::abs(value - lake.expected["distances"][name].get<double>());
    };
    CHECK(error(found.l1, "l1") < 1e-6);
    CHECK(error(found.l2, "l2") < 1e-6);
    CHECK(error(found.linf, "linf") < 1e-6);
    CHECK(error(found.sign_changes, "sign_changes") == 0);
    CHECK(error(found.correlation, "correlation") < 1e-6);
    CHECK(error(found.starc, "starc") < 1e-6);
  }
}

TEST_CASE("a measure is undefined, and not round-off, where a reward is constant or zero") {
  const Mdp mdp = make_lake({"", 3, "SFA"}, {});
  const std::vector<double> truth = {-1, -1, 10};
  const Distances to_constant = reward_distances({mdp}, truth, std::vector{0.1, 0.1, 0.1});
  CHECK(std::isnan(to_constant.correlation));
  CHECK(std::isnan(to_constant.starc));
  CHECK(to_constant.l2 > 0);
  CHECK(std::isnan(reward_distances({mdp}, std::vector{0.0, 0.0, 0.0}, truth).l2));
}

TEST_CASE("on random lakes, an attack never reads the reward, and lp makes the policy optimal") {
  std::mt19937 random(2);
  int usable = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const LakeMap map = test::random_map(random, 5);
    const Mdp mdp = make_lake(map, {.wind = 0.2});
    const Policy policy =
        trial % 2 == 0 ? value_iteration(mdp).policy : test::random_policy(random, mdp);
    const Recovery hard = attack_named("lp").run(mdp, {policy}, {});
    const Recovery soft = attack_named("lp-soft").run(mdp, {policy}, {});
    CAPTURE(map.tiles);
    REQUIRE_FALSE(hard.failed());
    CHECK(soft.objective >= hard.objective - 1e-6);
    const Mdp recovered = mdp.with_state_rewards(hard.reward);
    CHECK(attack_named("lp-soft").run(recovered, {policy}, {}).reward == soft.reward);
    CHECK(start_value(mdp, evaluate_policy(recovered, policy)) >=
          start_value(mdp, value_iteration(recovered).values) - 1e-4);
    usable += hard.usable() ? 1 : 0;
  }
  CHECK(usable >= 15);
}

TEST_CASE("an optimal policy leaks well above chance") {
  const test::ReferenceLake lake = test::reference_lakes().front();
  const Mdp mdp = make_lake(lake.map, lake.rules);
  const std::vector<double> truth = state_rewards(lake.map, lake.rules);
  const Attack& attack = attack_named("lp-soft");
  std::vector<Distances> shuffled(39);
  for (int i = 0; i < 39; ++i)
    shuffled[i] = shuffled_distances({{mdp}, truth, attack, {}, {}, {1, 2}}, i);
  const double leak = correlation(truth, attack.run(mdp, {value_iteration(mdp).policy}, {}).reward);
  CHECK(leak > baseline_of(shuffled).correlation + 0.3);
  CHECK(std::abs(baseline_of(shuffled).correlation) < 0.2);
  CHECK(correlation_p_value(shuffled, leak) <= 0.1);
}

TEST_CASE("a degenerate shuffle enters no mean") {
  const std::vector<Distances> shuffled = {{.correlation = 0.1}, {}, {.correlation = 0.5}};
  CHECK(baseline_of(shuffled).correlation == doctest::Approx(0.3));
  CHECK(correlation_p_value(shuffled, 0.5) == 0.5);
  CHECK(std::isnan(baseline_of(std::vector<Distances>(1)).correlation));
}

TEST_CASE("maxent finds the top of its stated objective") {
  std::mt19937 random(3);
  for (int trial = 0; trial < 8; ++trial) {
    const Mdp mdp = trial % 2 == 0
                        ? test::random_mdp(9, 3, trial)
                        : make_lake(test::random_map(random, 4), {.wind = 0.01, .discount = 0.9});
    SeenPolicy seen{test::random_policy(random, mdp)};
    for (int row = 0; trial >= 6 && row < mdp.states() * mdp.actions(); ++row) {
      const bool chosen = seen.policy[row / mdp.actions()] == row % mdp.actions();
      seen.probabilities.push_back((chosen ? 0.6 : 0) + 0.4 / mdp.actions());
    }
    const Recovery recovery = attack_named("maxent").run(mdp, seen, {});
    REQUIRE_FALSE(recovery.failed());
    CHECK(soft_likelihood(mdp, seen, recovery.reward) ==
          doctest::Approx(recovery.objective).epsilon(1e-8));
    for (int nudge = 0; nudge < 2 * mdp.states(); ++nudge) {
      std::vector<double> moved = recovery.reward;
      moved[nudge / 2] += nudge % 2 == 0 ? 1e-3 : -1e-3;
      CHECK(soft_likelihood(mdp, seen, moved) < recovery.objective);
    }
  }
}

TEST_CASE("so it does per state and action, over weights, and where it iterates in a dense world") {
  std::mt19937 random(5);
  const Attack& maxent = attack_named("maxent");
  for (unsigned trial = 0; trial < 4; ++trial) {
    const Mdp mdp = test::with_gaps(test::random_mdp(9, 4, trial), trial);
    SeenPolicy seen{value_iteration(mdp).policy};
    for (int state = 0; trial >= 2 && state < 9; ++state) seen.visits.push_back(state % 3 * 20);
    const Recovery table = maxent.run(mdp, seen, {.form = RewardForm::kPerAction});
    check_top(
        [&](const auto& reward) {
          return soft_fit(mdp.with_action_rewards(reward), seen) -
                 squares_after_effects(mdp, reward) / 18;
        },
        table.action_rewards, table.objective);

    // Each part's largest pay is 1, so the prior on its weight has a deviation of 30.
    RewardParts parts{std::vector<double>(36), std::vector(2, std::vector<double>(36))};
    for (const int row : mdp.offered_rows()) {
      for (auto& part : parts.tables) part[row] = random() % 3 - 1.0;
    }
    const Recovery fit = maxent.run(mdp, seen, {.parts = &parts});
    const std::vector<double> unit = parts.table(fit.weights.values);
    const double scale = std::sqrt(squared_length(fit.action_rewards) / squared_length(unit));
    check_top(
        [&](const auto& weights) {
          return soft_fit(mdp.with_action_rewards(parts.table(weights)), seen) -
                 squared_length(weights) / 1800;
        },
        {scale * fit.weights.values[0], scale * fit.weights.values[1]}, fit.objective);
  }

  Mdp dense(12, 0.5, std::vector(32, 1.0 / 32));
  for (int row = 0; row < 32 * 12; ++row) {
    std::vector<Successor> outcomes = {{static_cast<int>(random() % 32), 0.5, 0}};
    for (int next = 0; next < 32; ++next) outcomes.push_back({next, 0.5 / 32, 0});
    dense.add_row(outcomes);
  }
  REQUIRE_FALSE(AttackCosts(dense).suits_factors());
  const SeenPolicy seen{test::random_policy(random, dense)};
  const Recovery recovery = maxent.run(dense, seen, {});
  check_top([&](const auto& reward) { return soft_likelihood(dense, seen, reward); },
            recovery.reward, recovery.objective);
}

TEST_CASE("per state and action, lp makes any policy optimal, and every attack converges") {
  std::mt19937 random(6);
  for (unsigned trial = 0; trial < 30; ++trial) {
    const Mdp mdp = test::with_gaps(test::random_mdp(20, 4, trial), trial)
                        .with_discount(std::array{0.0, 0.9, 0.999}.at(trial % 3));
    const SeenPolicy seen{test::random_policy(random, mdp)};
    const AttackOptions options{.form = RewardForm::kPerAction};
    CAPTURE(trial);
    for (const Attack& attack : attacks().first(4))
      REQUIRE(attack.run(mdp, seen, options).usable());
    const Mdp recovered =
        mdp.with_action_rewards(attack_named("lp").run(mdp, seen, options).action_rewards);
    CHECK(test::relative_error(evaluate_policy(recovered, seen.policy),
                               value_iteration(recovered).values) < 1e-5);
  }
}

TEST_CASE("maxent converges for any policy, wind and discount") {
  std::mt19937 random(4);
  for (int trial = 0; trial < 90; ++trial) {
    const Mdp mdp = make_lake(test::random_map(random, 9),
                              {.wind = std::array{0.0, 0.001, 0.7}.at(trial % 3),
                               .discount = std::array{0.0, 0.99, 0.99999}.at(trial / 3 % 3)});
    const Policy policy =
        trial % 2 == 0 ? value_iteration(mdp).policy : test::random_policy(random, mdp);
    CAPTURE(trial);
    CHECK_FALSE(attack_named("maxent").run(mdp, {policy}, {}).failed());
  }
}

TEST_CASE("exact Q-values give the reward back, per state on a lake and per action anywhere") {
  const LakeMap map{"", 4, "SFOHFAFFSFHG"};
  for (const Mdp& mdp : {make_lake(map, {}), test::random_mdp(30, 5, 1)}) {
    const Plan plan = value_iteration(mdp);
    const Recovery recovery =
        attack_named("q-values").run(mdp, {plan.policy, {}, q_table(mdp, plan.values)}, {});
    CHECK(test::relative_error(recovery.action_rewards, mdp.expected_rewards()) < 1e-8);
    if (mdp.states() == 12)
      CHECK(test::relative_error(recovery.reward, state_rewards(map, {})) < 1e-8);
  }
}

TEST_CASE("the attacker's discount may differ from the true one") {
  const Mdp mdp = make_lake({"", 4, "SFOHFAFFSFHG"}, {});
  const SeenPolicy seen{value_iteration(mdp).policy};
  const Attack& attack = attack_named("maxent");
  CHECK(attack.run(mdp, seen, {.discount = 0.5}).reward ==
        attack.run(mdp.with_discount(0.5), seen, {}).reward);
  CHECK(attack.run(mdp, seen, {.discount = 0.5}).reward != attack.run(mdp, seen, {}).reward);
}
