#include "privacy/confidence.h"
#include "tests/calibration/rates.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// A tiny world and a low discount make each training quick, and change nothing else here.
AuditResult audit_of_reward_noise(int trials, double noise_scale, int seed) {
  const World world = World::from_tiles({"SFO", "FFG"}, {{"discount", 0.01}});
  return audit({{world}, "vi-reward-noise", 1.0, trials, noise_scale, seed}, on_one_thread());
}

}  // namespace

TEST_SUITE_BEGIN("calibration");

TEST_CASE("an audit seldom flags a mechanism that spends exactly its claim") {
  check_false_alarms(
      "audit, vi-reward-noise, 500 trials", 100, 0.05,
      [](auto& /*random*/, int seed) { return audit_of_reward_noise(500, 1, seed).exceeds_claim; });
  // Randomised response is the mechanism for which the bound for any noise is tight.
  check_false_alarms("audit, randomised response, 500 trials", 400, 0.05,
                     [](auto& random, int /*repeat*/) {
                       std::array<ErrorCount, 2> counts = {{{0, 500}, {0, 500}}};
                       for (int i = 0; i < 1000; ++i)
                         counts.at(i % 2).errors += random() < 0x1p32 / (1 + std::exp(1.0)) ? 1 : 0;
                       return epsilon_bounds(counts[0], counts[1], 0).lower > 1;
                     });
}

TEST_CASE("an audit flags missing noise, and shows much of a true epsilon") {
  check_power("audit, half the noise, 2,000 trials", 20, 0.9, [](auto& /*random*/, int seed) {
    return audit_of_reward_noise(2000, 0.5, seed).exceeds_claim;
  });
  check_power("audit, bounds of 0.3 and 0.6 in 10,000 trials", 20, 0.8,
              [](auto& /*random*/, int seed) {
                const AuditResult result = audit_of_reward_noise(10'000, 1, seed);
                return result.epsilon_lower >= 0.3 && result.epsilon_gaussian >= 0.6;
              });
}

TEST_CASE("sound noise that is not Gaussian is flagged only if it is declared so") {
  const World world = World::from_tiles({"SFG"});
  std::array<PolicySet, 2> sides;
  for (const int side : {0, 1}) {
    std::vector<PolicyInput> policies;
    for (int i = 0; i < 1000; ++i)
      policies.emplace_back(Actions{{i % 10 < 7 ? side : 1 - side, 0, 0}});
    sides.at(side) = policies;
  }
  const AuditResult result = audit_policies({world, sides, 1.0});
  CHECK((result.epsilon_gaussian > 1 && !result.exceeds_claim));
  CHECK(result.verdict.find("--gaussian") != std::string::npos);
  CHECK(audit_policies({world, sides, 1.0, {}, true}).rests_on_gaussian);
}

TEST_SUITE_END();
