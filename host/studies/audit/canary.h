// A canary is a made-up user who is as easy to notice as the claim allows. Each runs the code of a
// release, with and without that user.
#pragma once

#include <climits>

#include "host/sweep/settings/settings.h"
#include "privacy/audit/canary_test.h"
#include "privacy/secret_noise.h"
#include "tacit/context.h"

namespace tacit {

struct CanaryTerms {
  Settings settings;
  double epsilon;
  // The faults that may be planted.
  double noise_scale = 1;
  bool lacks_clip = false, lacks_gain = false;

  // No learner has a switch for its clip. To plant that fault, gradients and their noise shrink
  // together by this factor, so that the clip is out of reach and all else is as before.
  float gradient_unit() const { return lacks_clip ? 1e-4F : 1; }
};

struct CanaryRuns {
  int trials_per_run;                            // Of each side. Each has noise of its own.
  std::function<CanarySides(SecretNoise&)> run;  // Safe on any thread.
};

struct Canary {
  std::string learner, name;
  // Throws InputError and std::domain_error.
  std::function<CanaryRuns(const CanaryTerms&)> prepare;
  ScoreShape shape = ScoreShape::kBell;
  int most_trials = INT_MAX;  // For a slow canary, whose fault shows in few.
};

std::vector<Canary> actor_critic_canaries();  // With the control study's settings.
std::vector<Canary> log_canaries();           // With the offline study's.

// For a canary that takes a whole training for each trial.
CanaryRuns one_training_each(std::function<double(bool is_present, SecretNoise&)> score);

// So many scores of each side, which do not depend on the number of threads.
CanarySides run_canary(const Canary& canary, const CanaryTerms& terms, std::size_t count,
                       std::int64_t seed, const Context& context);

}  // namespace tacit
