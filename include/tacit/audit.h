// tacit audit: bounds a trainer's real epsilon from below, by telling what it makes of two
// neighbours apart: two rewards, or data with and without one user.
#pragma once

#include <array>
#include <optional>

#include "tacit/context.h"
#include "tacit/input_table.h"
#include "tacit/trainer.h"

namespace tacit {

struct PairRequest {
  World world;
  std::optional<double> distance = {};     // By default, the setting "sensitivity".
  std::optional<std::string> folder = {};  // A new one, for the two as MDP files.
  Overrides settings = {};
  // For neighbouring_rewards: a pair far from the world's reward, at which only one choice is in
  // doubt. It is much sharper for a trainer that plans exactly, and of no use for a net.
  bool magnify = false;
};

struct RewardPair {
  std::vector<double> first, second;  // In the form of World::rewards().
  int contested_state = 0;            // Where the two prefer different actions.
  double offset = 0;                  // From the world's own reward to their midpoint, in L2.
  double distance = 0;
  std::vector<std::string> files = {};
  bool magnified = false;
};

// Two rewards that a policy is likely to tell apart. A map's pair that is written to files is no
// further apart than the distance, whether per state or per state and action. If it is magnified
// too, it has the form of those files.
RewardPair neighbouring_rewards(const PairRequest& request, const Context& context = {});

// For one of tacit's methods. A short pilot chooses among several pairs.
struct AuditRequest {
  PairRequest pair;
  std::string method;
  std::optional<double> epsilon = {};
  int trials = 1000;       // Trainings per reward.
  double noise_scale = 1;  // Plants a fault: it multiplies the noise, and keeps the claim.
  std::int64_t seed = 0;
};

// For a trainer of your own. With `pair.magnify`, the pilot also tries a magnified pair.
struct TrainerAuditRequest {
  PairRequest pair;
  Trainer trainer;
  std::optional<double> epsilon = {};
  int trials = 1000;
  std::int64_t seed = 0;  // Each job gets another, below 2^31.
  bool gaussian = false;  // Its noise is Gaussian, so epsilon_gaussian counts against it.
};

// A folder of policy files, or the policies themselves.
using PolicySet = std::variant<std::string, std::vector<PolicyInput>>;

// For policies that were trained elsewhere, on each of two rewards.
struct PolicyAuditRequest {
  World world;
  std::array<PolicySet, 2> policies;
  std::optional<double> epsilon = {};
  Overrides settings = {};
  bool gaussian = false;  // The trainer's noise is Gaussian, so epsilon_gaussian counts against it.
};

struct AuditResult {
  double epsilon = 0;  // As claimed.
  double delta = 0;
  std::string privacy_unit = {};
  std::size_t trials = 0;
  std::size_t failed_runs = 0;
  std::array<int, 2> scored_runs = {};
  std::array<int, 2> errors = {};
  double epsilon_lower = 0;
  double epsilon_gaussian = 0;  // A tighter bound, which holds if the noise is Gaussian.
  double epsilon_limit = 0;     // The most that so many trials could have shown.
  // The two bounds to expect from this design, of Gaussian noise that spends the whole claim.
  double epsilon_reach = kUndefined;
  double epsilon_gaussian_reach = kUndefined;
  double confidence = 0;
  bool exceeds_claim = false;
  bool rests_on_gaussian = false;  // Only epsilon_gaussian exceeds it.
  std::string verdict = {};

  double sigma = kUndefined;  // Only for one of tacit's methods.
  // Only where the audit did the training.
  int pilot_runs = 0;
  std::optional<RewardPair> pair = {};
};

AuditResult audit(const AuditRequest& request, const Context& context = {});
AuditResult audit_trainer(const TrainerAuditRequest& request, const Context& context = {});
AuditResult audit_policies(const PolicyAuditRequest& request, const Context& context = {});

// A canary is a made-up user, or change, that is as easy to notice as the claim allows. This audit
// runs the code of a release with and without one, and the safe sampler on bytes that repeat.
struct CanaryAuditRequest {
  std::string method;  // "actor-critic-dp", "logs" or "parameter-noise".
  std::optional<double> epsilon = {};
  int trials = 1000;       // With each canary, and as many without.
  double noise_scale = 1;  // Plants a fault: it multiplies the noise, and keeps the claim.
  std::int64_t seed = 0;
  std::string fault = {};   // Plants another: "no-clip" or "no-gain".
  std::string canary = {};  // Only this one: "gradient", "episode" or "counts".
  std::string kind = {};    // Only this kind of log: "finite", "bandit" or "sequential".
  // "delta"; "actor_critic.users", ".batch" and ".noise_correlation"; "fit.steps" and ".batch".
  Overrides settings = {};
};

// What a test made of one training. It is higher where the canary seems to be present.
struct CanaryScore {
  bool present;
  double score;  // NaN if the training failed.
  std::string canary = "own";
};

// For a trainer that ran elsewhere. Of each canary's scores with it and without it, the first fifth
// places the thresholds.
struct ScoreAuditRequest {
  // A CSV file or a table with those three columns, or the scores themselves.
  std::variant<std::string, std::vector<CanaryScore>, InputTable> scores;
  std::optional<double> epsilon = {};
  Overrides settings = {};  // "delta".
  bool gaussian = false;    // The noise is Gaussian, so epsilon_gaussian counts against it.
};

struct CanaryResult : AuditResult {
  std::string learner = {}, canary = {};
};

// Its bounds are the highest of any canary's.
struct CanaryAuditResult : AuditResult {
  std::vector<CanaryResult> canaries = {};
};

CanaryAuditResult audit_with_canaries(const CanaryAuditRequest& request,
                                      const Context& context = {});
CanaryAuditResult audit_scores(const ScoreAuditRequest& request, const Context& context = {});

}  // namespace tacit
