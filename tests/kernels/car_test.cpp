#include "kernels/car_dqn.h"
#include "kernels/car_steps.h"
#include "tests/support/backends.h"
#include "tests/support/compare.h"
#include "tests/support/reference_car.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// The default shape, a ragged one, and the paper's own settings.
std::vector<Ppdqn::Settings> variants() {
  std::vector<Ppdqn::Settings> all = {small_ppdqn({60, 60}, {60, 32, 32}, 64),
                                      small_ppdqn({13, 7}, {9}, 5), small_ppdqn({10}, {17, 6}, 11)};
  all[0].agent.updates = 4;
  all[1].agent.net.activation = Activation::kTanh;
  all[1].agent.optimizer = {Optimizer::Rule::kSgd, 0.1F, 0};
  all[1].discriminator_steps = 2;
  all[2].agent.inputs = car::Inputs::kRaw;
  all[2].agent.loss = CarAgentSettings::Loss::kSummedSquares;
  all[2].agent.exploration = {0.9F, 0.01F, -2, true};
  all[2].agent.discount = 1;
  all[2].discriminator.bound = kInfinity;
  return all;
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("car-steps follows the paper's equations, by given and by random actions") {
  std::mt19937 random(1);
  constexpr int kCars = 700;
  const std::vector<float> positions = random_floats(random, kCars, 2);
  const std::vector<float> velocities = random_floats(random, kCars, 0.7F);
  std::vector<std::int32_t> actions(kCars);
  for (auto& action : actions) action = static_cast<int>(random() % 3);

  for (const bool random_play : {false, true}) {
    CarSteps::Task task{{{5, 6}, {}, {1, -100}, kCars, random_play ? 12 : 1, random_play}};
    if (!random_play) task = {task.settings, positions, velocities, actions};
    Numbers x(kCars), v(kCars), rewards(kCars), crashes(kCars);
    for (int i = 0; i < kCars; ++i) {
      PaperCar state = random_play ? paper_start(Stream{{5, 6}, Purpose::kStart, 0}.draw(i).x)
                                   : PaperCar{positions[i] + car::kValleyFloor, velocities[i]};
      for (int step = 0; step < task.settings.steps; ++step) {
        const auto draw = Stream{{5, 6}, Purpose::kStep, step}.draw(i);
        state = paper_step({}, state, random_play ? reference_index(draw.z, 3) : actions[i],
                           reference_normal(draw.x, draw.y));
        rewards[i] += std::abs(state.v) - (state.crashed ? 100 : 0);
        crashes[i] += state.crashed ? 1 : 0;
      }
      x[i] = state.x - car::kValleyFloor;
      v[i] = state.v;
    }
    on_each_backend([&](Backend& backend) {
      const CarSteps::Result result = backend.run<CarSteps>({task})[0];
      CHECK(relative_error(result.positions, x) < 1e-5);
      CHECK(relative_error(result.velocities, v) < 1e-5);
      CHECK(relative_error(result.rewards, rewards) < 1e-6);
      CHECK(relative_error(result.crashes, crashes) == 0);
    });
  }
}

TEST_CASE("car-dqn matches DQN in float64") {
  std::vector<CarDqn::Task> tasks;
  std::vector<Numbers> expected;
  for (const Ppdqn::Settings& settings : variants()) {
    tasks.push_back({settings.agent});
    expected.push_back(reference_ppdqn(settings, {}).agent);
  }
  on_each_backend(
      [&](Backend& backend) {
        const auto results = backend.run<CarDqn>(tasks);
        for (std::size_t i = 0; i < tasks.size(); ++i) {
          const CarAgentSettings& agent = tasks[i].settings;
          CAPTURE(i);
          CHECK(training_error(agent.net, results[i], expected[i],
                               reference_uniform_weights(agent.net, agent.key, Purpose::kWeights)) <
                2e-3);
        }
      },
      11);
}

TEST_CASE("ppdqn matches Algorithm 1 in float64") {
  std::mt19937 random(2);
  std::vector<std::vector<float>> references;
  std::vector<Ppdqn::Task> tasks;
  std::vector<ReferenceAgents> expected;
  for (const Ppdqn::Settings& settings : variants()) {
    const auto& reference =
        references.emplace_back(random_floats(random, settings.agent.net.parameters, 1));
    tasks.push_back({settings, reference});
    expected.push_back(reference_ppdqn(settings, {reference.begin(), reference.end()}));
  }
  on_each_backend(
      [&](Backend& backend) {
        const auto results = backend.run<Ppdqn>(tasks);
        for (std::size_t i = 0; i < tasks.size(); ++i) {
          const CarAgentSettings& agent = tasks[i].settings.agent;
          const Mlp& theta = tasks[i].settings.discriminator.net;
          CAPTURE(i);
          CHECK(training_error(agent.net, results[i].agent, expected[i].agent,
                               reference_uniform_weights(agent.net, agent.key, Purpose::kWeights)) <
                2e-3);
          CHECK(training_error(theta, results[i].discriminator, expected[i].discriminator,
                               reference_uniform_weights(theta, agent.key,
                                                         Purpose::kDiscriminatorWeights)) < 2e-3);
        }
      },
      11);
}

TEST_CASE("car-rollout matches games played in float64") {
  std::mt19937 random(3);
  const Ppdqn::Settings shapes = small_ppdqn({60, 60}, {60, 32, 32}, 64);
  const std::vector<float> agent = random_floats(random, shapes.agent.net.parameters, 0.5F);
  const std::vector<float> reference = random_floats(random, shapes.agent.net.parameters, 0.5F);
  const std::vector<float> theta = random_floats(random, shapes.discriminator.net.parameters, 0.3F);
  CarRollout::Settings alone;
  alone.key = {7, 8};
  alone.games = 70;
  alone.steps = 8;
  alone.net = shapes.agent.net;
  CarRollout::Settings hiding = alone;
  hiding.has_reference = true;
  hiding.discriminator = shapes.discriminator;
  const std::vector<CarRollout::Task> tasks = {{alone, agent}, {hiding, agent, reference, theta}};
  const std::vector expected = {reference_rollout(tasks[0]), reference_rollout(tasks[1])};
  REQUIRE(expected[1].kl_exact > 1);
  REQUIRE(expected[1].crashes > 0);

  on_each_backend([&](Backend& backend) {
    const auto results = backend.run<CarRollout>(tasks);
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      CHECK(results[i].speed == doctest::Approx(expected[i].speed).epsilon(1e-5));
      CHECK(results[i].crashes == doctest::Approx(expected[i].crashes).epsilon(1e-9));
      CHECK(results[i].kl_exact == doctest::Approx(expected[i].kl_exact).epsilon(1e-4));
      CHECK(results[i].kl_bound == doctest::Approx(expected[i].kl_bound).epsilon(1e-4));
      CHECK(results[i].transitions.keys == expected[i].transitions.keys);
      CHECK(results[i].transitions.counts == expected[i].transitions.counts);
      CHECK_FALSE(results[i].diverged);
    }
  });
}

TEST_CASE("car-rollout reports Q-values that are NaN or beyond the limit") {
  CarRollout::Settings settings;
  settings.games = 3;
  settings.steps = 1;
  settings.net = Mlp(2, std::vector{4}, car::kActions, Activation::kRelu);
  settings.value_limit = 1e6F;
  const std::vector<float> large(settings.net.parameters, 1e4F);
  const std::vector<float> undefined(settings.net.parameters, std::nanf(""));
  on_each_backend([&](Backend& backend) {
    for (const auto& result : backend.run<CarRollout>({{settings, large}, {settings, undefined}})) {
      CHECK(result.diverged);
    }
  });
}

TEST_SUITE_END();
