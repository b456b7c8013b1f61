#include <doctest/doctest.h>

#include "envs/finite/planning.h"
#include "tests/support/lakes.h"

using namespace tacit;

TEST_CASE("exact returns match the reference values") {
  for (const test::ReferenceLake& lake : test::reference_lakes()) {
    const Mdp mdp = make_lake(lake.map, lake.rules);
    const Plan plan = value_iteration(mdp);
    const auto optimal = lake.expected["optimal_return"].get<double>();
    CHECK(std::abs(start_value(mdp, plan.values) - optimal) < 1e-6);
    CHECK(std::abs(start_value(mdp, evaluate_policy(mdp, plan.policy)) - optimal) < 1e-6);
    CHECK(std::abs(start_value(mdp, evaluate_uniform_policy(mdp)) -
                   lake.expected["random_return"].get<double>()) < 1e-6);
  }
}

TEST_CASE("on random lakes, rows sum to 1 and no policy beats value iteration") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const LakeMap map = test::random_map(random, 7);
    const std::array discounts = {0.0, 0.9, 0.99, 0.99999};
    const Mdp mdp = make_lake(map, {(trial % 5) / 4.0, discounts.at(trial % 4), trial % 3 == 0});
    const Plan plan = value_iteration(mdp);
    const std::vector<double> other = evaluate_policy(mdp, test::random_policy(random, mdp));
    bool holds = true;
    for (int state = 0; state < mdp.states(); ++state) {
      holds = holds && other[state] <= plan.values[state] + 1e-8 / (1 - mdp.discount());
      for (int action = 0; action < mdp.actions() && !mdp.is_terminal(state); ++action) {
        double total = 0;
        for (const Successor& outcome : mdp.outcomes(state, action)) total += outcome.probability;
        holds = holds && std::abs(total - 1) < 1e-12;
      }
    }
    CAPTURE(map.tiles);
    CHECK(holds);
  }
}

TEST_CASE("a hole ends the episode, or leads back to the start") {
  const LakeMap map{"", 3, "SHG"};
  CHECK(make_lake(map, {}).is_terminal(1));
  const Mdp restarting = make_lake(map, {.wind = 0, .discount = 0.5, .holes_restart = true});
  // Into the hole for -10, back to the start for -1, and so on for ever.
  CHECK(evaluate_policy(restarting, {2, 2, 2})[0] == doctest::Approx((-10 - 0.5) / (1 - 0.25)));
}
