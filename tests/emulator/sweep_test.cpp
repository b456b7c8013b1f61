// Whole sweeps through the CUDA launcher, against the same sweeps on the CPU.
#include "host/schedule/sweep.h"

#include "host/settings/study_file.h"
#include "host/studies/studies.h"
#include "tests/support/backends.h"
#include "tests/support/scratch_folder.h"

using namespace tacit;

namespace {

void check_agreement(const char* study) {
  const auto experiment = make_experiment(parse_study(study, "test", {}), {});
  const test::ScratchFolder folder;
  const SweepOutcome cpu =
      run_sweep(*experiment, {folder.path("cpu")}, *make_cpu_backend(), {.threads = 2});
  const SweepOutcome cuda =
      run_sweep(*experiment, {folder.path("cuda")}, *make_cuda_backend(), {.threads = 2});
  CHECK(cuda.failed_runs == 0);
  REQUIRE(cuda.summary.size() == cpu.summary.size());
  for (std::size_t row = 0; row < cpu.summary.size(); ++row) {
    for (const auto& cell : cpu.summary[row].items()) {
      const Json& other = cuda.summary[row][cell.key()];
      CAPTURE(cell.key());
      if (other.is_number_float()) {
        CHECK(to_double(other) == doctest::Approx(to_double(cell.value())).epsilon(1e-4));
      } else {
        CHECK(other == cell.value());
      }
    }
  }
}

}  // namespace

TEST_SUITE_BEGIN("cuda-sweeps");

TEST_CASE("a reward sweep of several waves agrees with the CPU") {
  check_agreement(R"(
    study = "reward"
    maps = ["5x5-ring", "5x5-fork"]
    methods = ["vi", "vi-dp-bellman", "dqn-dp-shoe", "ppo-dp-sgd"]
    epsilons = [2]
    seeds = 2
    vi.sweeps = 3
    ppo = {rounds = 1, round_steps = 20, batch = 8, updates_per_round = 1, hidden = [8]}
    attack.shuffles = 2
    evaluation = {episodes = 10, steps = 6}
    dqn = {updates = 3, ring = 40, batch = 8, hidden = [8]})");
}

TEST_CASE("an identity sweep agrees with the CPU") {
  check_agreement(R"(
    study = "identity"
    agents = ["b"]
    penalties = ["transition", "exact"]
    lambdas = [1]
    seeds = 2
    car.steps = 4
    evaluation.games = 5
    discriminator.hidden = [6]
    dqn = {updates = 3, batch = 4, hidden = [8]})");
}

TEST_SUITE_END();
