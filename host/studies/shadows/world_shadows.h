// Policies that an attacker trains in worlds whose secret parameters it has drawn itself.
#pragma once

#include "host/studies/control/learners.h"
#include "irl/parameter_test.h"

namespace tacit {

struct ShadowLearner {
  const Method* method;
  Settings settings;  // With the world's public parameters.
  double epsilon = HUGE_VAL;
};

using ParameterBounds = std::map<std::string, std::pair<double, double>>;

// What stands in for a trainer that is not known. `given` has what the user set.
std::vector<ShadowLearner> mix_of_learners(const ControlWorld& world, const Settings& given);

// The value that these settings give a parameter, or else the world's own.
double parameter_value(const ControlWorld& world, const Settings& settings,
                       const std::string& name);
WorldFacts::Parameter::Type parameter_type_of(const ControlWorld& world, const std::string& name);

struct ShadowPolicy {
  bool is_ok = false;
  double mean_return = 0, random_return = 0;
  PlainNet policy = {};
};

// A shadow's world and seed follow from its number, and from nothing that is secret.
struct ShadowPlan {
  const ControlWorld* world;
  std::vector<ShadowLearner> learners;  // They take turns.
  std::vector<SecretParameter> secrets;
  ParameterValues noise;
  ParameterBounds bounds;  // Within which a noisy value is kept.
  std::int64_t seed;

  // What the attacker is to find.
  double secret_of(int shadow, const SecretParameter& secret) const;
  // What it trains with: the secrets and all that has noise, as a release makes them.
  ParameterValues world_of(int shadow) const;
  std::int64_t seed_of(int shadow) const;
  ControlRun run_of(int shadow) const;

  // Observations of random play, in several of the shadows' worlds. Throws InputError.
  ObservationBatch probes(Backend& backend, const Context& context) const;

  struct Trained {
    std::vector<ShadowPolicy> shadows;
    bool was_cached;
  };
  // The shadows from `first` up to `end`, as one sweep or from the cache.
  Trained train(int first, int end, Backend& backend, const Context& context) const;
};

}  // namespace tacit
