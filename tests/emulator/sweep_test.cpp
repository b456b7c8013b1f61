// Whole sweeps through the CUDA launcher, against the same sweeps on the CPU.
#include "host/sweep/sweep.h"

#include "host/studies/studies.h"
#include "host/sweep/settings/study_file.h"
#include "tacit/sweep.h"
#include "tests/support/backends.h"
#include "tests/support/puck.h"
#include "tests/support/scratch_folder.h"

using namespace tacit;

namespace {

void check_agreement(const std::string& study) {
  const auto experiment = make_experiment(parse_study(study, "test", {}), {});
  const test::ScratchFolder folder;
  const SweepOutcome cpu =
      run_sweep(*experiment, {folder.path("cpu")}, *make_cpu_backend(), {.threads = 2});
  // Each study has more runs of a kind than this, so it takes several waves on a card of any size.
  constexpr int kWave = 2;
  const SweepOutcome cuda = run_sweep(*experiment, {folder.path("cuda")},
                                      *make_cuda_backend({.wave_size = kWave}), {.threads = 2});
  CHECK(cuda.runs > 2 * kWave);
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

std::string tiny_control_study(const std::string& envs) {
  return "envs = " + envs + R"(
    study = "control"
    epsilons = [1]
    seeds = 3
    evaluation.episodes = 3
    dqn = {steps = 16, envs = 2, batch = 4, hidden = [8]}
    ppo = {steps = 12, envs = 2, horizon = 3, epochs = 1, minibatches = 2, hidden = [8]}
    actor_critic = {users = 3, batch = 2, hidden = [8]})";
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

TEST_CASE("an identity sweep of several waves agrees with the CPU") {
  check_agreement(R"(
    study = "identity"
    agents = ["b"]
    penalties = ["transition", "exact"]
    lambdas = [1]
    seeds = 3
    car.steps = 4
    evaluation.games = 5
    discriminator.hidden = [6]
    dqn = {updates = 3, batch = 4, hidden = [8]})");
}

TEST_CASE("a control sweep of several waves agrees with the CPU") {
  // This force topples the pole in two steps, whatever the policy.
  check_agreement(tiny_control_study(R"(["cartpole"]
    env.force = 3000)"));
}

TEST_CASE("an offline sweep of several waves agrees with the CPU") {
  // So large an epsilon lets a few users show their scales.
  const std::string tiny = R"(
    study = "offline"
    epsilons = [50]
    seeds = 3
    evaluation.episodes = 5
    fit = {steps = 2, batch = 16, width = 4, rate = 0.1}
    plan = {steps = 1, hidden = [4]}
    cloning = {steps = 2, batch = 4, hidden = [4]})";
  std::string log = "user,x,plan,action,reward\n";
  for (int row = 0; row < 600; ++row) {
    log += std::to_string(row / 2) + (row % 3 == 0 ? ",-1," : ",2,") + (row % 5 < 2 ? "a," : "b,") +
           (row % 7 < 3 ? "mail," : "call,") + ((row % 3 == 0) == (row % 7 < 3) ? "1\n" : "0\n");
  }
  const test::ScratchFolder folder;
  folder.write("log.csv", log);
  check_agreement("features = ['x', 'plan']\nlogs = '" + folder.path("log.csv").string() + "'" +
                  tiny);
  // With this force, a game lasts a few steps, and how many depends on the policy.
  check_agreement("env = 'cartpole'\n'env.force' = 250\nusers = [128]" + tiny);
}

TEST_CASE("5000 short runs have the same bits in one sweep as in shards") {
  const auto card = make_cuda_backend();
  // The emulator is slow, and has one multiprocessor.
  const std::size_t runs = test::is_emulated(*card) ? 40 : 5000;
  REQUIRE(runs > std::size_t{2} * card->wave_size());
  const test::ScratchFolder folder;
  folder.write("study.toml", "seeds = " + std::to_string(runs / 2) + R"(
    study = "reward"
    maps = ["5x5-ring"]
    methods = ["dqn-dp-adam", "ppo-dp-sgd"]
    epsilons = [2]
    attacks = ["preference"]
    attack.shuffles = 2
    evaluation = {episodes = 4, steps = 6}
    ppo = {rounds = 1, round_steps = 20, batch = 8, updates_per_round = 1, hidden = [8]}
    dqn = {updates = 2, ring = 40, batch = 8, hidden = [8]})");
  const auto run = [&](const std::string& name, Shard shard) {
    return sweep({.study = folder.path("study.toml"), .out = folder.path(name), .shard = shard},
                 {.backend = BackendChoice::kCuda});
  };
  const SweepResult whole = run("whole", {});
  CHECK(whole.backend == "cuda");
  CHECK(whole.runs == runs);
  CHECK(whole.failed_runs == 0);
  CHECK(folder.read("whole/report.html").find("dqn-dp-adam") != std::string::npos);

  constexpr std::size_t kShards = 3;
  MergeRequest parts{{}, folder.path("merged")};
  for (std::size_t index = 0; index < kShards; ++index)
    parts.shards.push_back(run("shard-" + std::to_string(index), {index, kShards}).out);
  merge(parts);
  std::vector<std::string> files = {"results.csv", "runs.jsonl"};
  for (const auto& file : std::filesystem::directory_iterator(folder.path("whole/weights")))
    files.push_back("weights" / file.path().filename());
  REQUIRE(files.size() > 2);
  for (const std::string& file : files) {
    CAPTURE(file);
    const bool is_same = folder.read("whole/" + file) == folder.read("merged/" + file);
    CHECK(is_same);
  }
}

TEST_SUITE_END();

TEST_CASE("a user's world, compiled by NVRTC, agrees with the CPU" *
          doctest::test_suite("cuda-worlds")) {
  const test::ScratchFolder folder;
  folder.write("drift.h", R"(#include <tacit/environment.h>
#include <cmath>
struct Drift {
  static constexpr int kObservations = 2, kActions = 3, kMaxSteps = 4;
  static constexpr float kPush[] = {-0.5F, 0, 0.7F};
  struct State { float x; int steps; };
  float goal = 1;
  TACIT_FN State reset(tacit::Random& random) const { return {random.normal(), 0}; }
  TACIT_FN tacit::Outcome step(State& state, int action, tacit::Random& random) const {
    state = {state.x + kPush[action] + 0.3F * random.normal(), state.steps + 1};
    return {.reward = -std::abs(state.x - goal), .terminated = state.x > 1};
  }
  TACIT_FN void observe(const State& state, float* out) const { out[0] = state.x; out[1] = state.steps; }
  TACIT_FN float kl(const State&, int action, int other) const { return action == other ? 0 : 2; }
};
TACIT_ENVIRONMENT(Drift, goal))");
  const std::string file = "'" + folder.path("drift.h").string() + "'";
  check_agreement(tiny_control_study("[" + file + "]"));
  check_agreement("env = " + file + R"(
    study = "identity"
    penalties = ["transition", "exact"]
    lambdas = [1]
    seeds = 3
    rewards.b.goal = -1
    evaluation.games = 5
    eavesdropper.games = 6
    discriminator.hidden = [6]
    dqn = {updates = 6, envs = 2, batch = 4, hidden = [8]})");
}

TEST_CASE("a world with a table and continuous actions agrees with the CPU" *
          doctest::test_suite("cuda-worlds")) {
  const test::ScratchFolder folder;
  folder.write("puck.h", test::kPuck);
  folder.write("goals.csv", test::puck_goals(36));
  check_agreement("env = '" + folder.path("puck.h").string() + "'\n'env.goals' = '" +
                  folder.path("goals.csv").string() + R"('
    study = "identity"
    hold_out.goals = 3
    lambdas = [1]
    seeds = 3
    evaluation.games = 5
    eavesdropper.games = 8
    ppo = {steps = 16, envs = 4, horizon = 4, epochs = 1, minibatches = 1, hidden = [8]}
    "ppo.discriminator_steps" = 1)");
}
