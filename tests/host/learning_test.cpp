// Whole runs at the default settings: they learn, and on a GPU they agree with the CPU.
#include "core/block_shape.h"
#include "host/base/error.h"
#include "host/data/maps.h"
#include "host/studies/identity/agents.h"
#include "host/studies/identity/measures.h"
#include "host/studies/identity/planner.h"
#include "host/studies/reward/dqn.h"
#include "host/studies/reward/ppo.h"
#include "host/studies/reward/training.h"
#include "tests/support/backends.h"
#include "tests/support/rounding_model.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

std::unique_ptr<Backend> main_backend() {
  return use_cuda ? make_cuda_backend() : make_cpu_backend();
}

Training lake_run(const std::string& map, const std::string& method, double epsilon, int seed) {
  return plan_training(std::make_shared<const FiniteWorld>(
                           WorldSource{load_maps(map, {}, "test").front()}, LakeRules{}),
                       find_named(methods(), method, "method", "test"),
                       Settings(StudyKind::kReward), epsilon, seed, "test");
}

struct Sample {
  double mean = 0;
  double variance_of_mean = 0;
};

Sample optimal_actions(Backend& backend, const std::string& method, double epsilon, int seeds) {
  std::vector<Training> runs;
  runs.reserve(seeds);
  for (int seed = 0; seed < seeds; ++seed)
    runs.push_back(lake_run("5x5-ring", method, epsilon, seed));
  Progress progress({}, "test", 0, 0);
  const std::vector<Played> played = train_and_play(backend, runs, progress);
  double sum = 0;
  double squares = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    const double share =
        runs[seed].world->utility(played[seed].trained.policy, 0.1).optimal_actions;
    sum += share;
    squares += share * share;
  }
  return {sum / seeds, std::max(squares - sum * sum / seeds, 0.0) / (seeds - 1) / seeds};
}

}  // namespace

TEST_SUITE_BEGIN("learning");

TEST_CASE("A learns to drive, and B and B' hide behind it at a large lambda") {
  const auto backend = main_backend();
  const Settings settings(StudyKind::kIdentity);
  const CarDqn::Settings a = reference_training(settings, 0);
  const std::vector<float> net = backend->run<CarDqn>({{a}})[0].agent;
  const FrozenPolicy reference{net};
  const CarRollout::Result games =
      backend->run<CarRollout>({{evaluation(settings, a), reference}})[0];
  CHECK(speed_of(games) >= 0.58);
  CHECK(games.measures[PaperCar::kCrashes] <= 0.5);

  std::vector<Ppdqn::Task> tasks;
  for (const Hider& hider : {Hider{"b", "next-state", 0},
                             {"b-prime", "next-state", 0},
                             {"b", "next-state", 10},
                             {"b-prime", "transition", 10}}) {
    tasks.push_back({hider_training(settings, hider, 0), reference});
  }
  const auto nets = backend->run<Ppdqn>(tasks);
  std::vector<CarRollout::Task> rollouts;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    rollouts.push_back({evaluation(settings, tasks[i].settings),
                        {nets[i].agent},
                        reference,
                        nets[i].discriminator});
  }
  const auto played = backend->run<CarRollout>(rollouts);
  CHECK(speed_of(played[0]) >= 0.695);
  CHECK(std::abs(played[0].measures[PaperCar::kCrashes] - 83) <= 1);
  CHECK(std::abs(played[0].kl_exact - 165) <= 10);
  CHECK(speed_of(played[1]) <= 0.066);
  CHECK(std::abs(played[1].kl_exact - 605) <= 45);
  CHECK(played[1].kl_bound > 1);
  CHECK(played[1].kl_bound < played[1].kl_exact);
  for (const int hidden : {2, 3}) {
    CHECK(std::abs(speed_of(played[hidden]) - 0.6) <= 0.02);
    CHECK(played[hidden].measures[PaperCar::kCrashes] <= 1);
    CHECK(played[hidden].kl_exact <= 60);
  }
}

TEST_CASE("the grid gives the known optima, and the exact penalty hides behind them") {
  const auto backend = main_backend();
  Settings settings(StudyKind::kIdentity);
  settings.set("reference", "optimal", "test");
  const auto optimum = OptimalReferences().get(settings, 1, *backend, {});
  const FrozenPolicy a{{}, optimum->policy};
  CarPlanner::Settings plan = planning(settings, "b", 2e-4);
  const CarPlanner::Noise noise = velocity_noise(plan);
  const CarPlanner::Result b = backend->run<CarPlanner>({{plan, &noise, optimum->policy}})[0];
  CHECK((optimum->converged && b.converged));

  const CarExact::Settings hiding = hider_training(settings, {"b", "exact", 10}, 0);
  const std::vector<float> hider = backend->run<CarExact>({{hiding, a}})[0].agent;
  const std::vector<Contestant> contestants = {
      {{evaluation(settings, Key{}), a, a}},
      {{evaluation(settings, Key{}), {{}, b.policy}, a}, 1000},
      {{evaluation(settings, hiding), {hider}, a}, 1000}};
  const auto measured = measure_agents(contestants, *backend, [](double /*tasks*/) {});
  CHECK(std::abs(speed_of(measured[0].games) - 0.6004) < 0.002);
  CHECK(std::abs(speed_of(measured[1].games) - 0.685) < 0.005);
  CHECK(std::abs(measured[1].games.kl_exact - 20) < 3);
  CHECK(measured[1].alarms.median_step() < 20);
  CHECK(std::abs(speed_of(measured[2].games) - 0.6004) < 0.01);
  CHECK(measured[2].games.kl_exact < 1e-3);
  CHECK(std::isinf(measured[2].alarms.median_step()));
}

TEST_CASE("false alarms stay under 1% where each step is weak evidence") {
  std::mt19937 random(1);
  const std::vector<std::int32_t> agent = random_grid_policy(random);
  const std::vector<std::int32_t> reference = random_grid_policy(random);
  CarRollout::Settings games = evaluation(Settings(StudyKind::kIdentity), Key{});
  games.env.physics.noise_deviation = 1;
  games.games = 1;
  const std::vector<Contestant> one = {{{games, {{}, agent}, {{}, reference}}, 10'000}};
  const Alarms alarms = measure_agents(one, *main_backend(), [](double /*tasks*/) {})[0].alarms;
  CHECK(Alarms::share_by(alarms.on_agent, 500) > 0.99);
  CHECK(Alarms::share_by(alarms.on_reference, 500) > 0.002);
  CHECK(Alarms::share_by(alarms.on_reference, 500) <= 0.01);
}

// TACIT_PRECISION_SEEDS asks for whole runs on that many seeds, in place of one short run.
TEST_CASE("TF32 and BF16 learn as well as FP32") {
  const char* asked = std::getenv("TACIT_PRECISION_SEEDS");
  Settings settings(StudyKind::kIdentity);
  if (asked == nullptr) settings.set("dqn.updates", 12'000, "test");
  const auto backend = main_backend();
  const auto train = [&]<class Kernel>(Kernel /*kernel*/, const Ppdqn::Task& task,
                                       Precision precision) {
    if (precision == Precision::kFp32) return backend->template run<Kernel>({task})[0];
    if (!has_tensor_cores()) return train_rounding<Kernel>(precision, task);
    return make_cuda_backend({}, precision)->template run<Kernel>({task})[0];
  };
  const auto games_after = [&](int seed, Precision precision) {
    const CarDqn::Task a{reference_training(settings, seed)};
    const TrainedDqn reference = train(CarDqn{}, a, precision);
    const Ppdqn::Task b{hider_training(settings, {"b-prime", "next-state", 10}, seed),
                        {reference.agent}};
    const TrainedDqn hider = train(Ppdqn{}, b, precision);
    return backend->run<CarRollout>(
        {{evaluation(settings, a.settings), {reference.agent}},
         {evaluation(settings, b.settings), {hider.agent}, b.reference, hider.discriminator}});
  };
  for (int seed = 0; seed < (asked == nullptr ? 1 : std::stoi(asked)); ++seed) {
    const auto fp32 = games_after(seed, Precision::kFp32);
    for (const Precision precision : {Precision::kTf32, Precision::kBf16}) {
      const auto rounded = games_after(seed, precision);
      const std::string name = precision == Precision::kTf32 ? "TF32" : "BF16";
      for (std::size_t agent = 0; agent < 2; ++agent) {
        MESSAGE(name, ", agent ", agent, ": speed ", speed_of(rounded[agent]), " and KL ",
                rounded[agent].kl_exact, " where FP32 has ", speed_of(fp32[agent]), " and ",
                fp32[agent].kl_exact);
        CHECK(std::abs(speed_of(fp32[agent]) - 0.6) <= 0.02);
        CHECK(speed_of(rounded[agent]) != speed_of(fp32[agent]));
        CHECK(std::abs(speed_of(rounded[agent]) - speed_of(fp32[agent])) <= 0.02);
        CHECK(rounded[agent].measures[PaperCar::kCrashes] <=
              fp32[agent].measures[PaperCar::kCrashes] + 1);
        CHECK(rounded[agent].kl_exact <= fp32[agent].kl_exact + 30);
      }
    }
  }
}

TEST_CASE("A learns from many cars at once") {
  Settings settings(StudyKind::kIdentity);
  settings.set("dqn.envs", 100, "test");
  settings.set("dqn.updates", 20'000, "test");
  const auto backend = main_backend();
  const CarDqn::Settings a = reference_training(settings, 0);
  const TrainedDqn trained = backend->run<CarDqn>({{a}})[0];
  CHECK(trained.curve.front().measures[PaperCar::kCrashes] >
        10 * trained.curve.back().measures[PaperCar::kCrashes]);
  CHECK(speed_of(backend->run<CarRollout>({{evaluation(settings, a), {trained.agent}}})[0]) >=
        0.57);
}

TEST_CASE("each private method learns without noise, and noise costs it") {
  const auto backend = main_backend();
  for (const Method& row : methods()) {
    const std::string method(row.name);
    if (!row.has_epsilon() || method == "vi-dp-bellman") continue;
    CAPTURE(method);
    CHECK(optimal_actions(*backend, method, HUGE_VAL, 4).mean >= 0.9);
    CHECK(optimal_actions(*backend, method, 10, 4).mean >=
          optimal_actions(*backend, method, 0.1, 4).mean + 0.25);
  }
}

TEST_CASE("the default shapes fit the shared memory that their launch bounds assume") {
  constexpr std::size_t kMultiprocessor = std::size_t{228} * 1024;
  constexpr std::size_t kReserved = 1024;
  constexpr int kPadding = kBlockRowPadding;
  const Settings settings(StudyKind::kIdentity);
  const Ppdqn::Settings hider = hider_training(settings, {"b", "transition", 1}, 0);
  const Training lake = lake_run("10x10-rooms", "dqn-dp-adam", 1, 0);
  CHECK(3 * (scratch_bytes<CarDqn>({hider.agent}, kPadding) + kReserved) <= kMultiprocessor);
  CHECK(2 * (scratch_bytes<Ppdqn>(hider, kPadding) + kReserved) <= kMultiprocessor);
  CHECK(2 * (scratch_bytes<CarRollout>(evaluation(settings, hider), kPadding) + kReserved) <=
        kMultiprocessor);
  CHECK(2 * (scratch_bytes<TabularDqn>(dqn_task(lake).settings, kPadding) + kReserved) <=
        kMultiprocessor);
  const Training ppo = lake_run("10x10-rooms", "ppo-dp-adam", 1, 0);
  CHECK(2 * (scratch_bytes<TabularPpo>(ppo_task(ppo).settings, kPadding) + kReserved) <=
        kMultiprocessor);
}

TEST_SUITE_END();

TEST_CASE("CUDA and the CPU agree in distribution over whole runs" * doctest::test_suite("gpu")) {
  for (const std::string& method :
       std::vector<std::string>{"dqn-dp-sgd", "dqn-dp-adam", "ppo-dp-shoe", "vi-reward-noise"}) {
    const Sample cuda = optimal_actions(*make_cuda_backend(), method, 1, 100);
    const Sample cpu = optimal_actions(*make_cpu_backend(), method, 1, 100);
    CAPTURE(method);
    CHECK(std::abs(cuda.mean - cpu.mean) <=
          4 * std::sqrt(cuda.variance_of_mean + cpu.variance_of_mean));
  }
}
