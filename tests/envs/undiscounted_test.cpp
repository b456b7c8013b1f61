#include <doctest/doctest.h>

#include "envs/finite/frozen_lake.h"
#include "envs/finite/planning.h"
#include "envs/finite/reach.h"
#include "tests/support/tasks.h"

using namespace tacit;

namespace {

// The best total of so many steps, from each state.
std::vector<double> best_totals(const Mdp& mdp, int steps) {
  std::vector<double> totals(mdp.states());
  for (int step = 0; step < steps; ++step) {
    const std::vector<double> q = q_table(mdp, totals);
    for (int state = 0; state < mdp.states(); ++state)
      totals[state] =
          *std::max_element(&q[state * mdp.actions()], &q[state * mdp.actions()] + mdp.actions());
  }
  return totals;
}

bool can_always_end(const Mdp& mdp, std::span<const double> chances = {}) {
  return leading_to(mdp, terminal_states(mdp), chances) == StateSet(mdp.states(), true);
}

}  // namespace

TEST_CASE("without a discount, planning finds the limit of ever longer horizons") {
  std::mt19937 random(1);
  int bounded = 0;
  int unbounded = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    const Mdp dynamics = test::with_gaps(test::random_mdp(6, 3, seed), seed).with_discount(1);
    if (!can_always_end(dynamics)) continue;
    // Costs and free moves; a prize at the end alone; and anything.
    std::vector<double> rewards(18);
    for (double& reward : rewards)
      reward = seed % 3 == 0 ? -1.0 * (random() % 2) : 1.37 * (random() % 9) - 8;
    const Mdp mdp = seed % 3 == 1
                        ? dynamics.with_state_rewards(std::vector{0.0, 0.0, 0.0, 0.0, 0.0, 1.0})
                        : dynamics.with_action_rewards(rewards);
    CAPTURE(seed);
    const Plan plan = value_iteration(mdp);
    const std::vector<double> totals = best_totals(mdp, 4000);
    const bool grows = *std::max_element(totals.begin(), totals.end()) > 300;
    REQUIRE((plan.unbounded_state >= 0) == grows);
    ++(grows ? unbounded : bounded);
    const std::vector<double> chances = sure_probabilities(mdp, plan.policy);
    if (grows) {
      CHECK(can_always_end(mdp, chances));
      continue;
    }
    for (int state = 0; state < mdp.states(); ++state)
      CHECK(plan.values[state] == doctest::Approx(totals[state]).epsilon(1e-4));
    CHECK(expected_return(mdp, chances) == doctest::Approx(plan.values[0]));
  }
  CHECK((bounded > 50 && unbounded > 5));
}

TEST_CASE("a free step into a wall does not pass for the way to the goal") {
  const LakeRules rules{.wind = 0, .discount = 1, .tile_rewards = {0, 0, 0, 0, 0, 1}};
  const Mdp lake = make_lake({"", 4, "SFFFFHFHFFFHHFFG"}, rules);
  CHECK(expected_return(lake, sure_probabilities(lake, value_iteration(lake).policy)) ==
        doctest::Approx(1));
  const Policy always_left(16, 0);
  CHECK(expected_return(lake, sure_probabilities(lake, always_left)) == 0);
  const Mdp costly = lake.with_state_rewards(std::vector(16, -1.0));
  CHECK(expected_return(costly, sure_probabilities(lake, always_left)) == -HUGE_VAL);
}
