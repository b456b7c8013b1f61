#include "kernels/dense/car_kernels.h"
#include "tests/support/backends.h"
#include "tests/support/compare.h"
#include "tests/support/reference_car.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// The default shape; a ragged one; the paper's own settings; and several groups of cars.
std::vector<Ppdqn::Settings> variants() {
  std::vector<Ppdqn::Settings> all = {small_ppdqn({60, 60}, {60, 32, 32}, 64),
                                      small_ppdqn({13, 7}, {9}, 5), small_ppdqn({10}, {17, 6}, 5),
                                      small_ppdqn({10}, {7}, 6)};
  all[0].agent.updates = 3;
  all[0].agent.envs = 33;
  all[1].agent.net.activation = Activation::kTanh;
  all[1].agent.optimizer = {Optimizer::Rule::kSgd, 0.1F, 0};
  all[1].penalty.discriminator.net = Mlp(4, std::vector{9}, 1, Activation::kRelu);
  all[1].penalty.discriminator_steps = 2;
  all[2].agent.env.inputs = car::Inputs::kRaw;
  all[2].agent.loss = QLoss::kSummedSquares;
  all[2].agent.exploration = {0.9F, 0.01F, -2, true};
  all[2].agent.discount = 1;
  all[2].penalty.discriminator.bound = kInfinity;
  all[3].agent.envs = 11;
  all[3].agent.ring = 25;
  all[3].agent.episode_steps = 4;
  all[3].penalty.reference = PolicyKind::kTable;
  return all;
}

// A random A for each variant.
struct RandomReference {
  std::vector<float> net;
  std::vector<std::int32_t> grid;

  explicit RandomReference(const Ppdqn::Settings& settings) {
    std::mt19937 random(2);
    if (settings.penalty.reference == PolicyKind::kTable) grid = random_grid_policy(random);
    if (grid.empty()) net = random_floats(random, settings.agent.net.parameters, 1);
  }

  FrozenPolicy policy() const { return {net, grid}; }
};

// With `exact_lambda` the penalty is the exact one.
template <class Kernel>
void check_learner(bool hides, std::optional<float> exact_lambda = {}) {
  std::vector<Ppdqn::Settings> all = variants();
  const std::vector<RandomReference> references(all.begin(), all.end());
  std::vector<typename Kernel::Task> tasks;
  std::vector<ReferenceAgents> expected;
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].penalty.reference_env = all[i].agent.env;
    if (!hides) all[i] = {all[i].agent};
    if (exact_lambda) all[i] = {all[i].agent, {all[i].penalty.reference, *exact_lambda}};
    tasks.push_back({all[i], hides ? references[i].policy() : FrozenPolicy{}});
    expected.push_back(reference_ppdqn(all[i], tasks[i].reference, exact_lambda));
  }
  on_each_backend([&](Backend& backend) {
    const std::vector<TrainedDqn> results = backend.run<Kernel>(tasks);
    for (std::size_t i = 0; i < all.size(); ++i) {
      CAPTURE(i);
      CHECK(dqn_error(without_world(all[i]), results[i], expected[i]) < 2e-3);
    }
  });
}

Numbers flat(const std::vector<PaperCar::State>& states) {
  Numbers numbers;
  for (const auto& state : states) numbers.insert(numbers.end(), {state.position, state.velocity});
  return numbers;
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("car-steps follows the paper's equations, by given and by random actions") {
  std::mt19937 random(1);
  constexpr int kCars = 700;
  std::vector<PaperCar::State> starts(kCars);
  for (auto& start : starts)
    start = {random_floats(random, 1, 2)[0], random_floats(random, 1, 0.7F)[0]};
  std::vector<std::int32_t> actions(kCars);
  for (auto& action : actions) action = static_cast<int>(random() % 3);

  for (const bool random_play : {false, true}) {
    CarSteps::Task task{{{5, 6}, {.reward = {1, -100}}, kCars, random_play ? 12 : 1, random_play}};
    if (!random_play) task = {task.settings, starts, actions};
    Numbers ends, rewards(kCars), crashes(kCars);
    for (int i = 0; i < kCars; ++i) {
      ReferenceCar state =
          random_play ? paper_start(Stream{{5, 6}, Purpose::kStart, 0}.draw(i).x)
                      : ReferenceCar{starts[i].position + car::kValleyFloor, starts[i].velocity};
      for (int step = 0; step < task.settings.steps; ++step) {
        const auto draw = Stream{{5, 6}, Purpose::kStep, step}.draw(i);
        state = paper_step({}, state, random_play ? reference_index(draw.z, 3) : actions[i],
                           reference_normal(draw.x, draw.y));
        rewards[i] += std::abs(state.v) - (state.crashed ? 100 : 0);
        crashes[i] += state.crashed ? 1 : 0;
      }
      ends.insert(ends.end(), {state.x - car::kValleyFloor, state.v});
    }
    on_each_backend([&](Backend& backend) {
      const CarSteps::Result result = backend.run<CarSteps>({task})[0];
      CHECK(relative_error(flat(result.states), ends) < 5e-6);
      CHECK(relative_error(result.rewards, rewards) < 1e-6);
      CHECK(relative_error(result.measures[PaperCar::kCrashes], crashes) == 0);
    });
  }
}

TEST_CASE("car-dqn matches DQN in float64") { check_learner<CarDqn>(false); }

TEST_CASE("ppdqn matches Algorithm 1 in float64") { check_learner<Ppdqn>(true); }

TEST_CASE("car-exact matches DQN under the exact penalty in float64") {
  check_learner<CarExact>(true, 0x1p-12F);
}

TEST_CASE("car-rollout matches games played in float64") {
  std::mt19937 random(3);
  const Ppdqn::Settings shapes = small_ppdqn({60, 60}, {60, 32, 32}, 64);
  const Mlp on_transitions(4, std::vector{9}, 1, Activation::kRelu);
  const std::vector<float> agent = random_floats(random, shapes.agent.net.parameters, 0.5F);
  const std::vector<float> reference = random_floats(random, shapes.agent.net.parameters, 0.5F);
  const std::vector<float> theta =
      random_floats(random, shapes.penalty.discriminator.net.parameters, 0.3F);
  const std::vector<std::int32_t> grid = random_grid_policy(random);
  CarRollout::Settings alone;
  alone.key = {7, 8};
  alone.games = 70;
  alone.steps = 7;
  alone.net = shapes.agent.net;
  std::vector<CarRollout::Task> tasks(3, {alone, {agent}});
  tasks[0].settings.traced_games = 66;
  tasks[1] = {alone, {agent}, {reference}, theta};
  tasks[1].settings.reference = PolicyKind::kNet;
  tasks[1].settings.discriminator = shapes.penalty.discriminator;
  tasks[2] = {alone, {agent}, {{}, grid}, std::span(theta).first(on_transitions.parameters)};
  tasks[2].settings.games = 20;
  tasks[2].settings.reference = PolicyKind::kTable;
  tasks[2].settings.discriminator = {on_transitions, 5};
  tasks[2].settings.lambda = 1e-3F;
  const std::vector expected = {reference_rollout(tasks[0]), reference_rollout(tasks[1]),
                                reference_rollout(tasks[2])};
  REQUIRE(expected[1].kl_exact > 1);
  REQUIRE(expected[1].measures[PaperCar::kCrashes] > 0);

  on_each_backend([&](Backend& backend) {
    const auto results = backend.run<CarRollout>(tasks);
    CHECK(relative_error(flat(results[0].traces), flat(expected[0].traces)) < 1e-5);
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      CAPTURE(i);
      CHECK(results[i].reward == doctest::Approx(expected[i].reward).epsilon(1e-5));
      for (const int measure : {PaperCar::kSpeed, PaperCar::kCrashes}) {
        CHECK(results[i].measures[measure] ==
              doctest::Approx(expected[i].measures[measure]).epsilon(1e-5));
      }
      CHECK(results[i].kl_exact == doctest::Approx(expected[i].kl_exact).epsilon(1e-4));
      CHECK(results[i].kl_bound == doctest::Approx(expected[i].kl_bound).epsilon(1e-4));
      CHECK_FALSE(results[i].diverged);
      if (i == 2) continue;  // Two full-speed steps from a wall end on a cell's very edge.
      CHECK(results[i].transitions.keys == expected[i].transitions.keys);
      CHECK(results[i].transitions.counts == expected[i].transitions.counts);
    }
  });
}

TEST_CASE("car-rollout sounds the alarm where the likelihoods in float64 do") {
  std::mt19937 random(4);
  const std::vector<std::int32_t> agent = random_grid_policy(random);
  const std::vector<std::int32_t> reference = random_grid_policy(random);
  // So much noise makes each step weak evidence, and lets false alarms happen.
  CarRollout::Settings games{.key = {1, 2},
                             .env = {.physics = {.noise_deviation = 0.5}},
                             .games = 60,
                             .steps = 9,
                             .net = {},
                             .agent = PolicyKind::kTable,
                             .reference = PolicyKind::kTable,
                             .discriminator = {}};
  for (const auto mode : {GameMode::kDetectAgent, GameMode::kDetectReference}) {
    games.mode = mode;
    const CarRollout::Task task{games, {{}, agent}, {{}, reference}};
    const std::vector<int> expected = reference_rollout(task).alarms;
    const auto silent = std::count(expected.begin(), expected.end(), 0);
    CHECK((mode == GameMode::kDetectAgent ? silent > 5 && silent < 40 : silent > 55));
    on_each_backend(
        [&](Backend& backend) { CHECK(backend.run<CarRollout>({task})[0].alarms == expected); });
  }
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
    for (const auto& result :
         backend.run<CarRollout>({{settings, {large}}, {settings, {undefined}}})) {
      CHECK(result.diverged);
    }
  });
}

TEST_SUITE_END();
