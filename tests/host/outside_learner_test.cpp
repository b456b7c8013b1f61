// The learner for outside episodes, against the fused kernel.
#include "privacy/outside_learner.h"

#include <doctest/doctest.h>

#include "core/cpu_team.h"
#include "kernels/launch/backend.h"
#include "privacy/gaussian.h"
#include "tests/support/control_tasks.h"

namespace tacit {
namespace {

// With the draws that the kernel gives this user.
void play_as_the_kernel(const ControlEnv& world, OutsideLearner& learner, int user) {
  const int width = world.sizes.observations;
  const auto draws = [&](Purpose purpose, int time) {
    return Random({learner.settings().key, purpose, time}, user);
  };
  Random first = draws(Purpose::kStart, 0);
  auto state = world.reset(first);
  std::vector<double> observations;
  std::vector<double> rewards;
  std::vector<double> actions;
  const auto observe = [&] {
    float seen[ControlEnv::kObservations];
    world.observe(state, seen);
    observations.insert(observations.end(), seen, seen + width);
  };
  bool terminated = false;
  observe();
  for (int time = 0; time < learner.settings().longest_episode && !terminated; ++time) {
    Random random = draws(Purpose::kStep, time);
    float action = learner.act(std::span(observations).last(width), random).front();
    // An episode from outside holds a continuous action as the world got it.
    if (world.sizes.is_continuous) action = clamp_magnitude(action, 1);
    actions.push_back(action);
    const auto outcome = world.step(state, stored_action<float>(world, {&action, 1, 1}, 0), random);
    rewards.push_back(outcome.reward);
    terminated = outcome.terminated;
    observe();
  }
  learner.add_episode(observations, actions, rewards, terminated);
}

TEST_CASE("given the kernel's episodes and noise, the outside learner finds the kernel's weights") {
  // The last batch is short, and episodes both end and run out of time.
  ControlEnv world;
  SUBCASE("discrete") { world = test::boxed(CartPole{}, 0); }
  SUBCASE("continuous") { world = test::boxed(Pendulum{}, 3); }
  UserSettings settings = test::small_user_settings(world.sizes.observations, world.sizes.actions);
  if (world.sizes.is_continuous) settings.pair.head = HeadKind::kSquashed;
  settings.last_log_deviation = -1;
  settings.users = 23;
  settings.batch = 5;
  settings.longest_episode = 18;
  const Scaling scaling{{0.1F, 0, 0, -0.2F}, {0.4F, 0.5F, 5, 0.5F}, 0.1F};
  const std::vector<float> fused =
      make_cpu_backend()->run<ControlActorCritic>({{{world, settings}, scaling}}).front().nets;

  const auto largest_difference = [&](int noise_offset) {
    const int count = settings.pair.parameters();
    std::vector<float> normals;
    for (int update = 0; update < settings.updates(); ++update) {
      normals.resize(normals.size() + count);
      CpuTeam{}.add_normals(&normals[update * count], count, 1,
                            {settings.key, Purpose::kGradientNoise, update + noise_offset});
    }
    const double unit_sigma = settings.noise_deviation /
                              correlated_noise_gain(settings.noise_correlation, settings.updates());
    OutsideLearner learner(settings, scaling, unit_sigma,
                           [next = normals.begin()](std::int64_t deviation) mutable {
                             return std::llround(static_cast<double>(deviation) * *next++);
                           });
    for (int user = 0; user < settings.users; ++user) play_as_the_kernel(world, learner, user);
    float largest = 0;
    for (std::size_t i = 0; i < fused.size(); ++i)
      largest = std::max(largest, std::abs(fused[i] - learner.parameters()[i]));
    return largest;
  };
  CHECK(largest_difference(0) < 1e-5);
  CHECK(largest_difference(1) > 1e-2);
}

TEST_CASE("what one user leaves in the learner's memory does not change the next one's step") {
  UserSettings settings = test::small_user_settings(1, 2);
  settings.users = settings.batch = 2;
  const auto weights_after = [&](bool has_wild_user) {
    OutsideLearner learner(settings, {{0}, {1e30F}, 1e30F}, 1, [](std::int64_t) { return 0; });
    const std::vector<double> wild(200, 1e30);
    if (has_wild_user)
      learner.add_episode(wild, std::vector(199, 1.0), std::span(wild).first(199), false);
    else
      learner.skip_user();
    learner.add_episode(std::vector{1e-30, -1e-30}, std::vector{0.0}, std::vector{1e-30}, true);
    return std::vector(learner.parameters().begin(), learner.parameters().end());
  };
  CHECK(weights_after(true) == weights_after(false));
}

}  // namespace
}  // namespace tacit
