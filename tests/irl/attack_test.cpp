#include "irl/attack.h"

#include <doctest/doctest.h>

#include "envs/planning.h"
#include "host/input/error.h"
#include "irl/chance.h"
#include "irl/distances.h"
#include "tests/support/lakes.h"

using namespace tacit;

namespace {

const Attack& attack_named(const std::string& name) {
  return find_named(attacks(), name, "attack", "test");
}

}  // namespace

TEST_CASE("both LPs reach the reference optima") {
  for (const test::ReferenceLake& lake : test::reference_lakes()) {
    const Mdp mdp = make_lake(lake.map, lake.rules);
    for (const Json& expected : lake.expected["attacks"]) {
      const Recovery recovery =
          attack_named(expected["attack"].get<std::string>())
              .run(mdp, expected["policy"].get<Policy>(), {expected["l1_weight"].get<double>()});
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
        reward_distances(make_lake(lake.map, lake.rules), state_rewards(lake.map, lake.rules),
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
  const Distances to_constant = reward_distances(mdp, truth, std::vector{0.1, 0.1, 0.1});
  CHECK(std::isnan(to_constant.correlation));
  CHECK(std::isnan(to_constant.starc));
  CHECK(to_constant.l2 > 0);
  CHECK(std::isnan(reward_distances(mdp, std::vector{0.0, 0.0, 0.0}, truth).l2));
}

TEST_CASE("on random lakes, an attack never reads the reward, and lp makes the policy optimal") {
  std::mt19937 random(2);
  int usable = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const LakeMap map = test::random_map(random, 5);
    const Mdp mdp = make_lake(map, {.wind = 0.2});
    const Policy policy =
        trial % 2 == 0 ? value_iteration(mdp).policy : test::random_policy(random, mdp);
    const Recovery hard = attack_named("lp").run(mdp, policy, {});
    const Recovery soft = attack_named("lp-soft").run(mdp, policy, {});
    CAPTURE(map.tiles);
    REQUIRE_FALSE(hard.failed());
    CHECK(soft.objective >= hard.objective - 1e-6);
    const Mdp recovered = mdp.with_state_rewards(hard.reward);
    CHECK(attack_named("lp-soft").run(recovered, policy, {}).reward == soft.reward);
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
  std::vector<double> shuffled(39);
  for (int i = 0; i < 39; ++i)
    shuffled[i] = shuffled_correlation(mdp, truth, attack, {}, {1, 2}, i);
  const double leak = correlation(truth, attack.run(mdp, value_iteration(mdp).policy, {}).reward);
  CHECK(leak > chance_level(shuffled) + 0.3);
  CHECK(std::abs(chance_level(shuffled)) < 0.2);
  CHECK(p_value(shuffled, leak) <= 0.1);
}

TEST_CASE("a degenerate shuffle enters no mean") {
  const std::vector<double> shuffled = {0.1, std::nan(""), 0.5};
  CHECK(chance_level(shuffled) == doctest::Approx(0.3));
  CHECK(p_value(shuffled, 0.5) == 0.5);
  CHECK(std::isnan(chance_level(std::vector{std::nan("")})));
}
