#include <set>

#include <doctest/doctest.h>

#include "envs/finite/planning.h"
#include "irl/decoys.h"
#include "irl/policy_fit.h"
#include "irl/rank_test.h"
#include "tests/support/lakes.h"
#include "tests/support/tasks.h"

using namespace tacit;

namespace {

// By plain sweeps. Without a policy, of uniform play.
std::vector<double> swept_advantages(const Mdp& mdp, const Policy* policy) {
  std::vector<double> values(mdp.states());
  for (int sweep = 0; sweep < 250; ++sweep) {
    for (int state = 0; state < mdp.states(); ++state) {
      double sum = 0;
      for (int action = 0; action < mdp.actions(); ++action)
        sum += action_value(mdp, values, state, policy != nullptr ? (*policy)[state] : action);
      values[state] = sum / mdp.actions();
    }
  }
  std::vector<double> advantages = q_table(mdp, values);
  for (std::size_t i = 0; i < advantages.size(); ++i) advantages[i] -= values[i / mdp.actions()];
  return advantages;
}

}  // namespace

TEST_CASE("decoys keep endings apart, and each arrangement is listed once") {
  const Mdp mdp = make_lake({"", 4, "SFOHFAFG"}, {});
  const Decoys decoys(mdp, test::plain_order(mdp), {});
  REQUIRE(decoys.arrangements() == 2 * 6 * 5);
  std::set<std::vector<double>> listed, drawn;
  for (int i = 0; i < 60; ++i) listed.insert(decoys.listed(i));
  for (int i = 0; i < 1000; ++i) drawn.insert(decoys.drawn(i));
  CHECK((listed.size() == 60 && drawn == listed));
  CHECK(decoys.listed(0) == decoys.truth());
  CHECK(decoys.table(decoys.truth()) == mdp.expected_rewards());
  for (const std::vector<double>& reward : listed) CHECK(reward[6] + reward[7] == 0);

  const Mdp by_action = test::random_mdp(9, 3, 1);
  CHECK(Decoys(by_action, test::plain_order(by_action), {}).form() == RewardForm::kPerAction);
}

TEST_CASE("the cosine of weights, and its chance level, do not depend on a part's unit") {
  const RewardParts in_thousands{{0, 0}, {{1, 0}, {0, 1000}}};
  const RewardParts in_ones{{0, 0}, {{1, 0}, {0, 1}}};
  const std::vector<double> truth = {1, 0.002};
  const std::vector<double> guess = {1, -0.002};
  CHECK(cosine(in_thousands, guess, truth) == doctest::Approx(-0.6));
  CHECK(baseline_cosine(in_thousands, guess, truth, nullptr) ==
        doctest::Approx(
            baseline_cosine(in_ones, std::vector{1.0, -2.0}, std::vector{1.0, 2.0}, nullptr)));
  const WeightRanges only_truth{&in_thousands, truth, truth};
  CHECK(baseline_cosine(in_thousands, guess, truth, &only_truth) == doctest::Approx(-0.6));
}

TEST_CASE("the scores are as they are stated, by exact factors and by iteration") {
  std::mt19937 random(1);
  for (const int states : {12, 1200}) {
    const Mdp mdp = test::random_mdp(states, 3, states);
    const Policy policy = test::random_policy(random, mdp);
    const std::vector<double> a = swept_advantages(mdp, nullptr);
    const std::vector<double> b = swept_advantages(mdp, &policy);
    std::array<double, 3> expected{};
    for (int state = 0; state + 1 < states; ++state) {
      const double* row = &a[3 * state];
      const auto [least, most] = std::minmax_element(&b[3 * state], &b[3 * state] + 3);
      expected[0] +=
          row[policy[state]] / std::sqrt(std::inner_product(a.begin(), a.end(), a.begin(), 0.0));
      expected[1] += row[policy[state]] / std::hypot(row[0], row[1], row[2]);
      expected[2] -= *most / (*most - *least);
    }
    const PolicyFit fit(mdp, {policy});
    std::vector<double> table = mdp.expected_rewards();
    const std::vector<double> scores = fit.scores(table);
    // Neither a scale nor shaping changes them.
    for (int row = 0; row < 3 * (states - 1); ++row) {
      table[row] = 7 * table[row] - row / 3 % 5;
      for (const Successor& next : mdp.outcomes(row / 3, row % 3))
        table[row] += 0.9 * next.probability * (mdp.is_terminal(next.next) ? 0 : next.next % 5);
    }
    const std::vector<double> shaped = fit.scores(table);
    for (std::size_t i = 0; i < kActionScores; ++i) {
      CHECK(scores[i] == doctest::Approx(expected.at(i)).epsilon(1e-4));
      CHECK(shaped[i] == doctest::Approx(expected.at(i)).epsilon(1e-4));
    }
  }
}

TEST_CASE("a rank counts ties against the truth, and every reward's best score") {
  CHECK(rank_truth({{3}, {1}, {2}}).rank == 1);
  CHECK(rank_truth({{3}, {3}, {2}}).rank == 2);
  CHECK(rank_truth({{3, 0}, {1, 5}, {2, 1}}).rank == 2);
}

TEST_CASE("a large world whose moves are almost sure is solved to the Bellman equation") {
  constexpr int kStates = 3000;
  std::mt19937 random(2);
  Mdp mdp(1, 0.999, std::vector(kStates, 1.0 / kStates));
  for (int state = 0; state < kStates; ++state)
    mdp.add_row({{(state + 1) % kStates, 0.999, state % 7 - 3.0},
                 {static_cast<int>(random() % kStates), 0.001, 1}});
  const std::vector<double> values = evaluate_uniform_policy(mdp);
  double worst = 0;
  for (int state = 0; state < kStates; ++state)
    worst = std::max(worst, std::abs(values[state] - action_value(mdp, values, state, 0)));
  CHECK(worst < 1e-10);
}

TEST_CASE("discounted visits are those of following the policy, in worlds too large for factors") {
  std::mt19937 random(3);
  for (const int states : {12, 20'000}) {
    const Mdp mdp = test::random_mdp(states, 2, states).with_discount(0.5);
    const Policy policy = test::random_policy(random, mdp);
    std::vector<double> here(states);
    here[0] = 1;
    here[5] = -0.5;
    std::vector<double> missing = discounted_visits(mdp, policy, {here}).front();
    for (int step = 0; step < 50; ++step) {
      std::vector<double> next(states);
      for (int state = 0; state < states; ++state) {
        missing[state] -= here[state];
        for (const Successor& outcome : mdp.outcomes(state, policy[state]))
          next[outcome.next] += 0.5 * outcome.probability * here[state];
      }
      here = std::move(next);
    }
    CHECK(std::inner_product(missing.begin(), missing.end(), missing.begin(), 0.0) < 1e-24);
  }
}
