// Whole runs at the default settings: they learn, and on a GPU they agree with the CPU.
#include "core/block_shape.h"
#include "host/identity/agents.h"
#include "host/input/error.h"
#include "host/input/maps.h"
#include "host/reward/dqn.h"
#include "host/reward/training.h"
#include "tests/support/backends.h"

using namespace tacit;
using namespace tacit::test;

namespace {

std::unique_ptr<Backend> main_backend() {
  return use_cuda ? make_cuda_backend() : make_cpu_backend();
}

Training lake_run(const std::string& map, const std::string& method, double epsilon, int seed) {
  return plan_training(
      std::make_shared<const World>(load_maps(map, {}, "test").front(), LakeRules{}),
      find_named(methods(), method, "method", "test"), Settings(StudyKind::kReward), epsilon, seed,
      "test");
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
  Progress progress("test", 0, 0);
  const std::vector<Played> played = train_and_play(backend, runs, progress);
  double sum = 0;
  double squares = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    const auto share = training_cells(runs[seed], played[seed]).at("optimal_actions").get<double>();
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
  const std::vector<float> reference = backend->run<CarDqn>({{a}})[0];
  const CarRollout::Result games =
      backend->run<CarRollout>({{evaluation(settings, a), reference}})[0];
  CHECK(games.speed >= 0.58);
  CHECK(games.crashes <= 0.5);

  std::vector<Ppdqn::Task> tasks;
  for (const Hider& hider : {Hider{"b", "next-state", 0},
                             {"b-prime", "next-state", 0},
                             {"b", "next-state", 10},
                             {"b-prime", "next-state", 10}}) {
    tasks.push_back({hider_training(settings, hider, 0), reference});
  }
  const auto nets = backend->run<Ppdqn>(tasks);
  std::vector<CarRollout::Task> rollouts;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    rollouts.push_back(
        {evaluation(settings, tasks[i].settings), nets[i].agent, reference, nets[i].discriminator});
  }
  const auto played = backend->run<CarRollout>(rollouts);
  CHECK(played[0].speed >= 0.695);
  CHECK(std::abs(played[0].crashes - 83) <= 1);
  CHECK(std::abs(played[0].kl_exact - 165) <= 10);
  CHECK(played[1].speed <= 0.066);
  CHECK(std::abs(played[1].kl_exact - 605) <= 45);
  CHECK(played[1].kl_bound > 1);
  CHECK(played[1].kl_bound < played[1].kl_exact);
  for (const int hidden : {2, 3}) {
    CHECK(std::abs(played[hidden].speed - 0.6) <= 0.02);
    CHECK(played[hidden].crashes <= 1);
    CHECK(played[hidden].kl_exact <= 60);
  }
}

TEST_CASE("each private DQN learns without noise, and noise costs it") {
  const auto backend = main_backend();
  for (const std::string method : {"dqn-dp-sgd", "dqn-dp-shoe", "dqn-dp-adam"}) {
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
  const Ppdqn::Settings hider = hider_training(settings, {"b", "next-state", 1}, 0);
  const Training lake = lake_run("10x10-rooms", "dqn-dp-adam", 1, 0);
  CHECK(3 * (scratch_bytes<CarDqn>(hider.agent, kPadding) + kReserved) <= kMultiprocessor);
  CHECK(2 * (scratch_bytes<Ppdqn>(hider, kPadding) + kReserved) <= kMultiprocessor);
  CHECK(2 * (scratch_bytes<CarRollout>(evaluation(settings, hider), kPadding) + kReserved) <=
        kMultiprocessor);
  CHECK(2 * (scratch_bytes<LakeDqn>(dqn_task(lake).settings, kPadding) + kReserved) <=
        kMultiprocessor);
}

TEST_SUITE_END();

TEST_CASE("CUDA and the CPU agree in distribution over whole runs" * doctest::test_suite("gpu")) {
  for (const std::string method : {"dqn-dp-sgd", "dqn-dp-shoe", "dqn-dp-adam"}) {
    const Sample cuda = optimal_actions(*make_cuda_backend(), method, 1, 100);
    const Sample cpu = optimal_actions(*make_cpu_backend(), method, 1, 100);
    CAPTURE(method);
    CHECK(std::abs(cuda.mean - cpu.mean) <=
          4 * std::sqrt(cuda.variance_of_mean + cpu.variance_of_mean));
  }
}
