// The identity study sizes its work by how long episodes really are.
#include "tests/cli/program.h"

using namespace tacit;
using namespace tacit::test;

TEST_CASE_FIXTURE(Terminal, "a time limit that no episode meets costs the eavesdropper no episode" *
                                doctest::test_suite("worlds")) {
  write("coin.h", R"(#include <tacit/environment.h>
struct Coin {
  static constexpr int kObservations = 40, kActions = 2, kMaxSteps = 100'000;
  struct State { float x; };
  TACIT_FN State reset(tacit::Random&) const { return {0}; }
  TACIT_FN tacit::Outcome step(State& state, int action, tacit::Random& random) const {
    state.x = random.uniform(0, 1);
    return {.reward = 1.0F * action, .terminated = state.x > 0.75F};
  }
  TACIT_FN void observe(const State& state, float* out) const {
    for (int i = 0; i < kObservations; ++i) out[i] = i == 0 ? state.x : 0;
  }
};
TACIT_ENVIRONMENT(Coin))");
  write("s.toml", R"(study = "identity"
env = "coin.h"
agents = ["a"]
seeds = 1
dqn.updates = 20
results.trajectories = 600
)");
  answer("tacit sweep s.toml --out r");
  const CsvRow row = rows("r").at(0);
  CHECK(std::stod(row.at("auc_high")) - std::stod(row.at("auc_low")) < 0.12);
  // Every episode is there to its end, though some are many times as long as the mean.
  CHECK(run("awk -F, 'NR > 1 && $3 > 0.75' r/trajectories/a-seed0.csv | wc -l").out == "600\n");
}
