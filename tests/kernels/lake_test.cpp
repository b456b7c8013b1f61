#include "envs/finite/planning.h"
#include "kernels/tabular/rollout.h"
#include "kernels/tabular/steps.h"
#include "tests/support/backends.h"
#include "tests/support/compare.h"
#include "tests/support/reference_lake.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

ReferenceDqn check_against_reference(const TabularDqn::Settings& settings, const Mdp& mdp) {
  const PackedMdp packed(mdp);
  ReferenceDqn expected = reference_lake_dqn(settings, mdp);
  on_each_backend(
      [&](Backend& backend) {
        const TabularDqn::Result result = backend.run<TabularDqn>({{settings, &packed}})[0];
        CHECK(training_error(settings.net, result.parameters, expected.parameters,
                             expected.initial) < 5e-4);
        CHECK(result.policy == expected.policy);
        CHECK_FALSE(result.diverged);
      },
      3);
  return expected;
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("lake-steps follows the MDP, by given and by random actions") {
  Mdp mdp = windy_lake();
  SUBCASE("with two starts") {}
  SUBCASE("with one start") { mdp = make_lake({"", 4, "SFOHFAFFFFHG"}, {.wind = 0.4}); }
  const PackedMdp packed(mdp);
  constexpr int kAgents = 700;
  std::vector<std::int32_t> states;
  std::vector<std::int32_t> actions;
  for (int i = 0; i < kAgents; ++i) {
    states.push_back(packed.live_states[i % packed.live_states.size()]);
    actions.push_back(i % 4);
  }
  for (const bool random_play : {false, true}) {
    TabularSteps::Task task{{{5, 6}, packed.sizes, kAgents, random_play ? 12 : 1, random_play},
                            &packed};
    if (!random_play) task = {task.settings, &packed, states, actions};
    std::vector<std::int32_t> reached = states;
    Numbers rewards(kAgents);
    for (int i = 0; i < kAgents; ++i) {
      if (random_play)
        reached[i] = reference_start(mdp, Stream{{5, 6}, Purpose::kStart, 0}.draw(i).x);
      for (int step = 0; step < task.settings.steps; ++step) {
        const auto draw = Stream{{5, 6}, Purpose::kStep, step / 2}.draw(i);
        const std::uint32_t word = step % 2 == 0 ? draw.y : draw.w;
        const int action = random_play ? reference_index(word, 4) : actions[i];
        const Successor outcome =
            reference_outcome(mdp.outcomes(reached[i], action), step % 2 == 0 ? draw.x : draw.z);
        rewards[i] += outcome.reward;
        reached[i] = mdp.is_terminal(outcome.next) ? reference_start(mdp, 4 * word) : outcome.next;
      }
    }
    on_each_backend([&](Backend& backend) {
      // The flag only picks a way to step, and either must serve any MDP.
      for (const bool nearly_certain : {false, true}) {
        task.settings.sizes.nearly_certain = nearly_certain;
        const TabularSteps::Result result = backend.run<TabularSteps>({task})[0];
        CHECK(result.states == reached);
        CHECK(relative_error(result.rewards, rewards) == 0);
      }
    });
  }
}

TEST_CASE("lake-rollout estimates the exact return") {
  const Mdp mdp = make_lake({"", 4, "SFOHFAFFSFHG"}, {.wind = 0.4, .discount = 0.8});
  const PackedMdp packed(mdp);
  const Policy policy = {2, 1, 1, 0, 2, 2, 2, 1, 3, 2, 0, 0};
  const double exact = start_value(mdp, evaluate_policy(mdp, policy));
  on_each_backend(
      [&](Backend& backend) {
        const int episodes = is_emulated(backend) ? 5000 : 500'000;
        const double sampled = backend.run<TabularRollout>(
            {{{{1, 2}, packed.sizes, episodes, 60, 0.8F}, &packed, policy}})[0];
        // A return's deviation is below 10 here.
        CHECK(std::abs(sampled - exact) < 4 * 10 / std::sqrt(episodes));
      },
      25);
}

TEST_CASE("lake-rollout sums a long episode without drift") {
  Mdp mdp(1, 1, {1});
  mdp.add_row({{0, 1, 0.1}});
  const PackedMdp packed(mdp);
  const Policy policy = {0};
  const double found = make_cpu_backend()->run<TabularRollout>(
      {{{{1, 2}, packed.sizes, 1, 20'000, 1}, &packed, policy}})[0];
  CHECK(found == doctest::Approx(2000).epsilon(1e-7));
}

TEST_CASE("lake-dqn matches per-example DP-SGD in float64") {
  const Mdp mdp = windy_lake();
  TabularDqn::Settings settings = small_lake_dqn(PackedMdp(mdp), {9, 6});

  SUBCASE("dqn-dp-sgd") {
    const ReferenceDqn expected = check_against_reference(settings, mdp);
    CHECK(expected.clipped > 5);
    CHECK(expected.unclipped > 5);
    CHECK(expected.terminal_examples > 0);
  }
  SUBCASE("dqn-dp-shoe, with three hidden layers") {
    settings = small_lake_dqn(PackedMdp(mdp), {7, 10, 5}, Activation::kTanh);
    CHECK(check_against_reference(settings, mdp).clipped > 5);
  }
  SUBCASE("where states lack actions, with and without functional noise") {
    const Mdp gappy = with_gaps(random_mdp(9, 5, 1), 1);
    settings = small_lake_dqn(PackedMdp(gappy), {9, 6});
    CHECK(check_against_reference(settings, gappy).clipped > 5);
    settings.privacy = {};
    settings.functional_noise = {0.5F, 0.7F};
    CHECK(check_against_reference(settings, gappy).clipped == 0);
  }
  SUBCASE("dqn-dp-adam, at the default shape on 100 states") {
    const Mdp large =
        make_lake({"", 10, "S" + std::string(49, 'F') + std::string(49, 'O') + "G"}, {});
    settings = small_lake_dqn(PackedMdp(large), {64, 16});
    settings.optimizer = {Optimizer::Rule::kAdam, 0.005F, 0};
    settings.updates = 4;
    CHECK(check_against_reference(settings, large).clipped > 5);
  }
  SUBCASE("dqn, without clipping") {
    settings.privacy = {};
    CHECK(check_against_reference(settings, mdp).clipped == 0);
  }
  SUBCASE("dqn-dp-fn, whose noise is drawn again in each episode") {
    settings.privacy = {};
    settings.functional_noise = {0.7F, 0.4F};
    settings.updates = 4;
    CHECK(check_against_reference(settings, mdp).unclipped > 5);
  }
  SUBCASE("five actions, with rewards per transition") {
    const Mdp wide = random_mdp(7, 5, 1);
    settings = small_lake_dqn(PackedMdp(wide), {9, 6});
    settings.updates = 2;
    CHECK(check_against_reference(settings, wide).clipped > 0);
  }
  SUBCASE("an empty batch still gets its noise") {
    settings.batch = 1;
    settings.key = {1, 1};
    CHECK(check_against_reference(settings, mdp).empty_batches > 0);
  }
  SUBCASE("a batch of several chunks is not cut short") {
    settings.ring = 600;
    settings.batch = 300;
    settings.steps_per_update = 40;
    settings.updates = 2;
    CHECK(check_against_reference(settings, mdp).largest_batch > 2 * kPoissonChunk);
  }
  SUBCASE("a batch so large that every cell is measured") {
    settings.ring = 600;
    settings.batch = 8 * settings.cells() + 1;
    settings.updates = 2;
    CHECK(check_against_reference(settings, mdp).clipped > 5);
  }
  SUBCASE("a sample rate of 1 takes every record, under a tiny clip") {
    settings.ring = settings.batch = kPoissonChunk;
    settings.privacy = {1e-6F, 0};
    settings.optimizer.rate = 1e5F;
    settings.updates = 2;
    CHECK(check_against_reference(settings, mdp).clipped == 2 * kPoissonChunk);
  }
}

TEST_CASE("lake-dqn reports divergence") {
  const PackedMdp packed(windy_lake());
  TabularDqn::Settings settings = small_lake_dqn(packed, {9});
  settings.privacy = {};
  settings.optimizer.rate = 1e6F;
  settings.updates = 3;
  on_each_backend([&](Backend& backend) {
    CHECK(backend.run<TabularDqn>({{settings, &packed}})[0].diverged);
  });
}

TEST_SUITE_END();
