#include "tests/support/backends.h"
#include "tests/support/reference_ppo.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

ReferencePpo check_ppo(const TabularPpo::Settings& settings, const Mdp& mdp) {
  const PackedMdp packed(mdp);
  ReferencePpo expected = reference_lake_ppo(settings, mdp);
  on_each_backend(
      [&](Backend& backend) {
        const TabularPpo::Result result = backend.run<TabularPpo>({{settings, &packed}})[0];
        for (const int role : {0, 1}) {
          CAPTURE(role);
          CHECK(training_error(settings.parts[role].net, role == 0 ? result.actor : result.critic,
                               expected.parameters[role], expected.initial[role]) < 5e-4);
        }
        CHECK(result.policy == expected.policy);
        CHECK_FALSE(result.diverged);
      },
      2);
  return expected;
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("lake-ppo matches per-example DP-SGD in float64") {
  const Mdp mdp = windy_lake();
  TabularPpo::Settings settings = small_lake_ppo(PackedMdp(mdp), {9, 6});

  SUBCASE("ppo-dp-sgd") {
    const ReferencePpo expected = check_ppo(settings, mdp);
    CHECK(expected.clipped > 3);
    CHECK(expected.unclipped > 3);
    CHECK(expected.ratios_clipped > 0);
    CHECK(expected.cut_short > 0);
  }
  SUBCASE("ppo-dp-shoe, with three hidden layers and six actions") {
    const Mdp wide = random_mdp(7, 6, 1);
    CHECK(check_ppo(small_lake_ppo(PackedMdp(wide), {7, 10, 5}, Activation::kTanh), wide).clipped >
          3);
  }
  SUBCASE("where states lack actions") {
    const Mdp gappy = with_gaps(random_mdp(7, 5, 1), 1);
    CHECK(check_ppo(small_lake_ppo(PackedMdp(gappy), {9, 6}), gappy).clipped > 3);
  }
  SUBCASE("where states lack some of four actions, under a policy that is nearly certain") {
    const Mdp gappy = with_gaps(random_mdp(7, 4, 1), 1);
    settings = small_lake_ppo(PackedMdp(gappy), {9, 6});
    settings.parts[TabularPpo::kActor].weights.last_gain = 15;
    settings.parts[TabularPpo::kActor].privacy = {1e-3F, 0};
    settings.parts[TabularPpo::kActor].optimizer.rate = 30;  // Smaller steps are lost to float32.
    CHECK(check_ppo(settings, gappy).clipped > 3);
  }
  SUBCASE("ppo-dp-adam, with one hidden layer, a tiny clip and noise on the actor alone") {
    settings = small_lake_ppo(PackedMdp(mdp), {12});
    settings.rounds = 1;
    for (TabularPpo::Part& part : settings.parts)
      part.optimizer = {Optimizer::Rule::kAdam, 0.01F, 0};
    settings.parts[TabularPpo::kActor].privacy.clip = 1e-3F;
    settings.parts[TabularPpo::kCritic].privacy = {};
    CHECK(check_ppo(settings, mdp).unclipped == 0);
  }
  SUBCASE("ppo, with GAE and normalised advantages") {
    for (TabularPpo::Part& part : settings.parts) part.privacy = {};
    settings.updates_per_round = 1;
    settings.round.gae_lambda = 0.8F;
    settings.round.normalize_advantages = true;
    CHECK(check_ppo(settings, mdp).clipped == 0);
  }
  SUBCASE("an empty batch still gets its noise") {
    settings.batch = settings.rounds = 1;
    settings.key = {1, 1};
    CHECK(check_ppo(settings, mdp).empty_batches > 0);
  }
}

TEST_CASE("lake-ppo reports divergence, but a certain policy with zero gradients is none") {
  const PackedMdp packed(windy_lake());
  TabularPpo::Settings wild = small_lake_ppo(packed, {9});
  wild.rounds = 1;
  TabularPpo::Settings certain = wild;
  wild.parts[TabularPpo::kCritic].privacy = {};
  wild.parts[TabularPpo::kCritic].optimizer.rate = 1e12F;
  certain.parts[TabularPpo::kActor].weights.last_gain = 1e4F;
  certain.parts[TabularPpo::kCritic].weights.last_gain = 1e7F;
  on_each_backend([&](Backend& backend) {
    const auto results = backend.run<TabularPpo>({{wild, &packed}, {certain, &packed}});
    CHECK(results[0].diverged);
    CHECK_FALSE(results[1].diverged);
  });
}

TEST_SUITE_END();
