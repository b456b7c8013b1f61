// The trainings of an audit.
#pragma once

#include "host/studies/reward/family.h"
#include "privacy/audit/design.h"
#include "tacit/trainer.h"

namespace tacit {

struct AuditTrials {
  AuditDesign design;
  Releases releases;
};

// Trains `model` on each reward of the pair that a short pilot finds plainest. Only the model's
// world and key are changed, so every run has its sigma.
AuditTrials run_trials(const Training& model, const DesignChoices& choices, Backend& backend,
                       const Context& context);

// The same for a user's trainer, which gets `world` with each of the rewards.
AuditTrials run_own_trials(const Trainer& trainer, const World& world, double epsilon,
                           std::int64_t seed, const DesignChoices& choices, const Context& context);

}  // namespace tacit
