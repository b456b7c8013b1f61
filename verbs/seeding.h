// Whether a single run protects its secret or only simulates its method, and how it says so.
#pragma once

#include <cmath>

#include "privacy/secret_noise.h"
#include "verbs/world.h"

namespace tacit {

struct Seeding {
  std::int64_t seed;                  // Of all but a private run's noise.
  std::optional<std::int64_t> shown;  // Nothing where the seed is secret.
  bool is_private = false;

  // Throws InputError.
  Seeding(std::optional<std::int64_t> given, const Method& method, double epsilon)
      : seed(seed_of(given.value_or(0))), shown(seed) {
    if (given || std::isinf(epsilon)) return;
    seed = static_cast<std::int64_t>(secret_word());
    shown.reset();
    is_private = method.name == "vi-reward-noise" || method.name == "actor-critic-dp";
  }

  // `claim` is the method's, for the unit of that name.
  std::string guarantee(const std::string& unit, const std::string& claim) const {
    if (is_private) return claim;
    return std::string(kSimulation) + (unit == "none" ? "\n" : " The method's own claim:\n") +
           claim;
  }

  // Why a simulation with a finite ε protects nothing. `safe` is the method that does.
  std::string note(const std::string& safe) const {
    return (shown ? "Whoever guesses the seed can undo any noise."
                  : "Its noise is not from the safe sampler.") +
           (" For a policy to publish, use " + safe + " with a finite ε and no seed.");
  }

  static constexpr const char* kSimulation =
      "This run is a simulation of the method, and protects nothing.";
};

}  // namespace tacit
