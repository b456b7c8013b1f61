// A trainer of your own, which an audit or a sweep calls as it would one of tacit's methods.
#pragma once

#include <functional>
#include <optional>

#include "tacit/world.h"

namespace tacit {

struct TrainerJob {
  World world;
  std::int64_t seed;
  // What the policy is to promise. An epsilon of infinity asks for no noise.
  double epsilon, delta, sensitivity;
  Overrides arguments = {};  // Those of the trainer's `keywords` that the study sets.
};

// Takes the next job's policy, or nothing if its training diverged. It may throw.
using DeliverPolicy = std::function<void(const std::optional<PolicyInput>&)>;

// These two are the Python package's own.
struct ScoredJobs;
struct TrainerScore;

struct Trainer {
  std::string name;
  // It may spread the jobs as it likes, and delivers once for each, in their order and on the
  // thread that called it. What it throws ends the call.
  std::function<void(const std::vector<TrainerJob>&, const DeliverPolicy&)> train;
  // What its epsilon is claimed to protect: "reward", "transition" or "none".
  std::string privacy_unit = "reward";

  // These are for a sweep.
  bool takes_epsilon = true;  // Or else it runs once for each seed, at infinity.
  std::string description = {};
  // For a trainer that cannot repeat itself from its seed: a folder is resumed with this version,
  // and with no other. Without one, some stored runs are trained again, and must come out the same.
  std::string version = {};
  // A study may set each of these as NAME.KEYWORD, in its grid too.
  std::vector<std::string> keywords = {};
  bool takes_any_keyword = false;

  // What a control or an offline study calls in place of `train`.
  std::function<void(const ScoredJobs&, const std::function<void(const TrainerScore&)>&)>
      train_and_score = {};
};

}  // namespace tacit
