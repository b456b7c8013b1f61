// Small audits of every mechanism that makes a certificate, through the code that releases use.
#include "privacy/audit/canary_test.h"

#include <algorithm>
#include <numbers>

#include "privacy/gaussian.h"
#include "tests/calibration/rates.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// At this ε a few hundred trials show a fault.
constexpr double kAuditedEpsilon = 4;

CanaryAuditResult small_canary_audit(CanaryAuditRequest request) {
  request.epsilon = request.epsilon.value_or(kAuditedEpsilon);
  return audit_with_canaries(request, on_one_thread());
}

const CanaryResult& row_of_canary(const CanaryAuditResult& result, const std::string& learner,
                                  const std::string& canary) {
  const auto found = std::ranges::find_if(result.canaries, [&](const CanaryResult& one) {
    return one.learner == learner && one.canary == canary;
  });
  REQUIRE(found != result.canaries.end());
  return *found;
}

// These releases draw secret noise. In 1,000 trials the bound is 3.4 with a deviation of 0.28, and
// would be 8 with half of the noise.
void check_secret_releases(const std::function<bool(bool is_second)>& takes_second_action) {
  std::vector<CanaryScore> scores;
  for (int trial = 0; trial < 2500; ++trial)
    scores.push_back({trial % 2 == 1, takes_second_action(trial % 2 == 1) ? 1.0 : 0.0});
  const double bound = audit_scores({scores, kAuditedEpsilon}, on_one_thread()).epsilon_gaussian;
  CHECK((bound > 1.8 && bound < 5.2));
}

// Both actions end the episode, and the second pays the weight `bonus`.
World one_choice(double bonus) {
  using Names = InputColumn::Categories;
  const InputTable table{{{{"state", Names{{"here"}, {0, 0}}},
                           {"action", Names{{"a", "b"}, {0, 1}}},
                           {"next_state", Names{{"there"}, {0, 0}}},
                           {"probability", std::vector{1.0, 1.0}},
                           {"terminal", std::vector{true, true}},
                           {"reward:bonus", std::vector{-1.0, 1.0}}}}};
  return World::from_table(table, {{"weights.bonus", bonus}});
}

}  // namespace

TEST_SUITE_BEGIN("calibration");

TEST_CASE("a canary's bounds seldom exceed the epsilon of a mechanism that spends exactly that") {
  const Claim claim{1, 1e-5, "user", true};
  const double distance = 1 / gaussian_sigma(1, 1e-5);
  for (const auto& [name, shape] : {std::pair("linear", ScoreShape::kLinear),
                                    {"bell", ScoreShape::kBell},
                                    {"unknown", ScoreShape::kUnknown}}) {
    const auto is_flagged = [&, shape = shape](std::mt19937& random, int /*repeat*/) {
      CanarySides scores;
      for (int i = 0; i < 500; ++i) scores.at(i % 2).push_back(gaussian(random) + i % 2 * distance);
      return exceeds_claim(bound_by_canary(scores, claim, shape), claim);
    };
    check_false_alarms(fmt::format("canary, {} scores, 200 trials", name), 150, 0.05, is_flagged);
  }
}

TEST_CASE("an audit of actor-critic-dp shows most of its epsilon, and seldom more") {
  const CanaryAuditResult sound = small_canary_audit(
      {.method = "actor-critic-dp", .epsilon = 1, .trials = 10'000, .canary = "gradient"});
  CHECK((sound.epsilon_gaussian >= 0.75 && sound.epsilon_lower >= 0.3 && !sound.exceeds_claim));
  check_false_alarms("audit, actor-critic-dp, 200 trials", 40, 0.05, [](auto&, int seed) {
    return small_canary_audit({.method = "actor-critic-dp",
                               .trials = 200,
                               .seed = seed,
                               .settings = {{"actor_critic.users", std::int64_t{512}}}})
        .exceeds_claim;
  });
}

TEST_CASE("each fault of actor-critic-dp is flagged by the canary that is made for it") {
  const auto flags = [](double noise_scale, const char* fault) {
    const CanaryAuditResult result = small_canary_audit(
        {.method = "actor-critic-dp", .trials = 400, .noise_scale = noise_scale, .fault = fault});
    return std::array{row_of_canary(result, "actor-critic-dp", "gradient").exceeds_claim,
                      row_of_canary(result, "actor-critic-dp", "episode").exceeds_claim};
  };
  CHECK(flags(0.5, "") == std::array{true, true});
  CHECK(flags(1, "no-gain") == std::array{true, true});
  CHECK(flags(1, "no-clip") == std::array{false, true});
}

TEST_CASE("the learners from logs pass their audits, and fail them with a fault") {
  const CanaryAuditResult sound = small_canary_audit({.method = "logs", .trials = 300});
  const CanaryAuditResult halved =
      small_canary_audit({.method = "logs", .trials = 300, .noise_scale = 0.5});
  const CanaryAuditResult unclipped = small_canary_audit(
      {.method = "logs", .trials = 100, .fault = "no-clip", .canary = "episode"});
  CHECK((!sound.exceeds_claim && sound.failed_runs == 0));
  for (const std::string kind : {"finite", "bandit", "sequential"}) {
    CAPTURE(kind);
    const char* sharpest = kind == "finite" ? "counts" : "gradient";
    CHECK(row_of_canary(sound, kind, sharpest).epsilon_gaussian > 1.5);
    CHECK(row_of_canary(halved, kind, sharpest).exceeds_claim);
    CHECK(row_of_canary(unclipped, kind, "episode").exceeds_claim);
  }
}

TEST_CASE("an audit seldom flags the learners from logs") {
  check_false_alarms("audit, finite and bandit logs, 100 trials", 20, 0.05, [](auto&, int seed) {
    const auto flags = [&](const char* canary, const char* kind) {
      return small_canary_audit(
                 {.method = "logs", .trials = 100, .seed = seed, .canary = canary, .kind = kind})
          .exceeds_claim;
    };
    return flags("counts", "finite") || flags("gradient", "bandit");
  });
}

TEST_CASE("the noise on a world's parameters passes its audit, and half of it does not") {
  const CanaryAuditResult sound = small_canary_audit({.method = "parameter-noise"});
  CHECK((sound.epsilon_gaussian > 3 && !sound.exceeds_claim));
  CHECK(small_canary_audit({.method = "parameter-noise", .noise_scale = 0.5}).exceeds_claim);
}

TEST_CASE("releases of a reward, and of its weights, show about their epsilon") {
  const std::array worlds = {one_choice(-0.5), one_choice(0.5)};
  check_secret_releases([&](bool is_second) {
    return release({worlds.at(is_second ? 1 : 0), kAuditedEpsilon, std::numbers::sqrt2},
                   on_one_thread())
               .policy[0] == 1;
  });
  check_secret_releases([&](bool is_second) {
    return release({worlds.at(is_second ? 1 : 0), kAuditedEpsilon, 0, {}, {}, {{"bonus", 1}}},
                   on_one_thread())
               .policy[0] == 1;
  });
}

TEST_SUITE_END();
