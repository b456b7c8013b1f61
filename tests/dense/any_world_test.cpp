// The dense kernels in a world that is not built in: on a CPU team, or on an emulated block.
#ifdef TACIT_EMULATOR
#include <cuda_runtime.h>

#include "kernels/launch/cuda_block.h"
#else
#include "nets/layers_cpu.h"
#endif

#include <doctest/doctest.h>

#include "kernels/dense/actor_critic.h"
#include "tests/support/compare.h"
#include "tests/support/control_tasks.h"
#include "tests/support/reference_dqn.h"
#include "tests/support/tasks.h"
#include "tests/support/test_kernel.h"
#include "tests/support/walk.h"

using namespace tacit;
using namespace tacit::test;

namespace {

template <class Base>
struct Named : Base {
  static constexpr const char* kName = "walk";
};

template <class Kernel>
std::vector<typename Kernel::Result> run_all(const std::vector<typename Kernel::Task>& tasks) {
#ifdef TACIT_EMULATOR
  const TestKernel code(
      nullptr, reinterpret_cast<const void*>(&advance_on_block<Kernel, ScratchSpace::kShared>));
  return make_cuda_backend()->run<Named<Kernel>>(tasks, {}, &code);
#else
  const TestKernel code([](std::byte* memory, std::byte* scratch, Slice slice) {
    advance_job<Kernel>(CpuTeam{}, memory, scratch, slice);
  });
  return make_cpu_backend()->run<Named<Kernel>>(tasks, {}, &code);
#endif
}

template <class Kernel>
typename Kernel::Result run_walk(const typename Kernel::Task& task) {
  return run_all<Kernel>({task})[0];
}

// Most of its episodes do their worst to a learner, each in one way.
struct Hostile {
  static constexpr int kObservations = 2, kActions = 3, kMaxSteps = 4;
  struct State {
    float x, seen, reward;
  };

  TACIT_FN static State reset(Random& random) {
    const float sizes[] = {1, 1, 1e-20F, 1e6F, 1e17F, 3e38F, kInfinity, NAN};
    return {random.normal(), sizes[random.below(8)], sizes[random.below(8)]};
  }
  TACIT_FN static Outcome step(State& state, int action, Random& random) {
    state.x += to_real(action - 1);
    return {.reward = state.reward * random.normal(), .terminated = state.x > 1};
  }
  TACIT_FN static void observe(const State& state, float* out) {
    out[0] = state.x * state.seen;
    out[1] = 1;
  }
};

Numbers numbers_of(const Walk::State& state) { return {state.x, state.y, 1.0 * state.steps}; }

Walk::State state_of(const Numbers& numbers) {
  return {static_cast<float>(numbers[0]), static_cast<float>(numbers[1]),
          static_cast<int>(numbers[2])};
}

ReferenceWorld reference_walk() {
  return {[](const Stream& stream, int i) {
            Random random(stream, i);
            return numbers_of(Walk::reset(random));
          },
          [](Numbers& numbers, int action, const Stream& stream, int i) {
            Random random(stream, i);
            Walk::State state = state_of(numbers);
            const Outcome outcome = Walk().step(state, action, random);
            numbers = numbers_of(state);
            return ReferenceOutcome{outcome.reward, outcome.terminated};
          },
          [](const Numbers& numbers) {
            float seen[Walk::kObservations];
            Walk::observe(state_of(numbers), seen);
            return Numbers(std::begin(seen), std::end(seen));
          }};
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE(
    "in any world, DQN and Algorithm 1 bootstrap after a time-out and not after a termination") {
  for (const int envs : {1, 11}) {
    CAPTURE(envs);
    DqnSettings<Walk> settings = small_ppdqn<Walk>({11, 9}, {7}, 6);
    settings.agent.envs = envs;
    settings.agent.ring = 25;
    settings.agent.episode_steps = 3;
    if (envs > 1)
      settings.penalty.discriminator.net =
          Mlp(2 * Walk::kObservations, std::vector{7}, 1, Activation::kRelu);
    ReferenceWorld world = reference_walk();
    const DqnSettings<Walk> plain{settings.agent};
    const TrainedDqn found = run_walk<Dqn<Walk>>({plain});
    CHECK(dqn_error(without_world(plain), found, reference_dqn(without_world(plain), world)) <
          2e-3);

    ReferenceWorld endless = world;
    endless.step = [&](Numbers& state, int action, const Stream& stream, int i) {
      return ReferenceOutcome{world.step(state, action, stream, i).reward};
    };
    CHECK(dqn_error(without_world(plain), found, reference_dqn(without_world(plain), endless)) >
          0.05);

    std::mt19937 random(1);
    const std::vector<float> a = random_floats(random, settings.agent.net.parameters, 1);
    world.action_of_a = [&](const Numbers& state) {
      return reference_greedy(settings.agent.net, {a.begin(), a.end()}, world.observe(state));
    };
    CHECK(dqn_error(without_world(settings),
                    run_walk<Dqn<Walk, DiscriminatorPenalty>>({settings, {a}}),
                    reference_dqn(without_world(settings), world)) < 2e-3);
  }
}

TEST_CASE("in any world, a game ends at its termination or its time-out") {
  GameSettings<Walk> settings;
  settings.key = {3, 4};
  settings.games = settings.traced_games = 70;
  settings.steps = 3;
  settings.net = Mlp(Walk::kObservations, std::vector{9}, Walk::kActions, Activation::kTanh);
  std::mt19937 random(2);
  const std::vector<float> net = random_floats(random, settings.net.parameters, 1);
  const ReferenceWorld world = reference_walk();
  double steps = 0;
  double reward = 0;
  Numbers last_states;
  for (int game = 0; game < settings.games; ++game) {
    Numbers state = world.start({settings.key, Purpose::kEvaluationStart, 0}, game);
    for (int step = 0; step < settings.steps; ++step) {
      const int action =
          reference_greedy(settings.net, {net.begin(), net.end()}, world.observe(state));
      const auto outcome =
          world.step(state, action, {settings.key, Purpose::kEvaluationStep, step}, game);
      steps += 1.0 / settings.games;
      reward += outcome.reward / settings.games;
      if (outcome.terminated) break;
    }
    last_states.insert(last_states.end(), state.begin(), state.end());
  }
  REQUIRE((steps > 1.2 && steps < settings.steps - 0.2));

  const auto found = run_walk<Rollout<Walk>>({settings, {net}});
  CHECK(found.steps == doctest::Approx(steps));
  CHECK(found.reward == doctest::Approx(reward).epsilon(1e-5));
  Numbers traced;
  for (int game = 1; game <= settings.games; ++game) {
    const Numbers last = numbers_of(found.traces.at(game * (settings.steps + 1) - 1));
    traced.insert(traced.end(), last.begin(), last.end());
  }
  CHECK(relative_error(traced, last_states) < 1e-5);
}

TEST_CASE("in any world, random play starts again after each termination") {
  const Steps<Walk>::Settings settings{{5, 6}, {}, 20, 9, true};
  Numbers rewards(settings.instances), terminations(settings.instances);
  for (int i = 0; i < settings.instances; ++i) {
    Random first({settings.key, Purpose::kStart, 0}, i);
    Walk::State state = Walk::reset(first);
    for (int step = 0; step < settings.steps; ++step) {
      const Stream stream{settings.key, Purpose::kStep, step};
      Random random(stream, i);
      const Outcome outcome =
          Walk().step(state, reference_index(stream.draw(i).z, Walk::kActions), random);
      rewards[i] += outcome.reward;
      terminations[i] += outcome.terminated ? 1 : 0;
      if (outcome.terminated) state = Walk::reset(random);
    }
  }
  const auto found = run_walk<Steps<Walk>>({settings});
  CHECK(relative_error(found.rewards, rewards) < 1e-5);
  CHECK(relative_error(found.terminations, terminations) == 0);
}

// Runs that differ by their last user agree until the last update, where that user's gradient is
// all that parts them.
TEST_CASE("no episode, even one of NaNs, moves the summed gradient by more than 1") {
  using Kernel = ActorCritic<OneOf<Hostile>>;
#ifdef TACIT_EMULATOR
  constexpr std::uint32_t kKeys = 2;
#else
  constexpr std::uint32_t kKeys = 300;
#endif
  constexpr int kBatch = 6;
  double largest = 0;
  int left_out = 0;
  for (std::uint32_t key = 0; key < kKeys; ++key) {
    CAPTURE(key);
    Kernel::Settings settings{{{sizes_of(Hostile{})}}, small_user_settings(2, 3)};
    UserSettings& learner = settings.learner;
    learner.key = {key, 7};
    learner.batch = kBatch;
    learner.longest_episode = Hostile::kMaxSteps;
    learner.rates[kActor] = learner.rates[kCritic] = 2 * kBatch;  // A last step of 1.
    std::vector<Kernel::Task> tasks;
    for (learner.users = kBatch + 1; learner.users <= 2 * kBatch; ++learner.users)
      tasks.push_back({settings});
    const auto results = run_all<Kernel>(tasks);
    for (std::size_t i = 1; i < results.size(); ++i) {
      double squares = 0;
      for (std::size_t j = 0; j < results[i].nets.size(); ++j)
        squares += std::pow(results[i].nets[j] - results[i - 1].nets[j], 2);
      REQUIRE(std::sqrt(squares) <= 1);
      largest = std::max(largest, std::sqrt(squares));
      left_out += squares == 0 ? 1 : 0;
    }
  }
  CHECK(largest > 0.99);
  CHECK(left_out > 0);
}

TEST_SUITE_END();
