// The learner for outside episodes, against the fused kernel.
#include "privacy/outside_learner.h"

#include <doctest/doctest.h>

#include "core/cpu_team.h"
#include "kernels/launch/backend.h"
#include "tests/support/control_tasks.h"

namespace tacit {
namespace {

// With the draws that the kernel gives this user.
void play_as_the_kernel(OutsideLearner& learner, int user) {
  const CartPole world;
  const auto draws = [&](Purpose purpose, int time) {
    return Random({learner.settings().key, purpose, time}, user);
  };
  Random first = draws(Purpose::kStart, 0);
  CartPole::State state = world.reset(first);
  std::vector<double> observations;
  std::vector<double> rewards;
  std::vector<int> actions;
  const auto observe = [&] {
    float seen[CartPole::kObservations];
    world.observe(state, seen);
    observations.insert(observations.end(), std::begin(seen), std::end(seen));
  };
  bool terminated = false;
  observe();
  for (int time = 0; time < learner.settings().longest_episode && !terminated; ++time) {
    Random random = draws(Purpose::kStep, time);
    actions.push_back(learner.act(std::span(observations).last(CartPole::kObservations),
                                  unit_uniform(random.agent_word(0))));
    const auto outcome = world.step(state, actions.back(), random);
    rewards.push_back(outcome.reward);
    terminated = outcome.terminated;
    observe();
  }
  learner.add_episode(observations, actions, rewards, terminated);
}

TEST_CASE("given the kernel's episodes and noise, the outside learner finds the kernel's weights") {
  // The last batch is short, and episodes both end and run out of time.
  UserSettings settings = test::small_user_settings(CartPole::kObservations, CartPole::kActions);
  settings.users = 23;
  settings.batch = 5;
  settings.longest_episode = 18;
  const Scaling scaling{{0.1F, 0, 0, -0.2F}, {0.4F, 0.5F, 5, 0.5F}, 0.1F};
  const std::vector<float> fused =
      make_cpu_backend()
          ->run<ControlActorCritic>({{{test::boxed(CartPole{}, 0), settings}, scaling}})
          .front()
          .nets;

  const auto largest_difference = [&](int noise_offset) {
    OutsideLearner learner(settings, scaling, [&](int update, int count) {
      std::vector<float> normals(count);
      CpuTeam{}.add_normals(normals.data(), count, 1,
                            {settings.key, Purpose::kGradientNoise, update + noise_offset});
      return normals;
    });
    for (int user = 0; user < settings.users; ++user) play_as_the_kernel(learner, user);
    float largest = 0;
    for (std::size_t i = 0; i < fused.size(); ++i)
      largest = std::max(largest, std::abs(fused[i] - learner.parameters()[i]));
    return largest;
  };
  CHECK(largest_difference(0) < 1e-5);
  CHECK(largest_difference(1) > 1e-2);
}

}  // namespace
}  // namespace tacit
