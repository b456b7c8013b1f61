// The trainings of an audit.
#pragma once

#include "host/audit/design.h"
#include "host/reward/family.h"

namespace tacit {

struct AuditTrials {
  AuditDesign design;
  Releases releases;
};

// Trains `model` on each reward of the pair that a short pilot finds plainest. Only the model's
// world and key are changed, so every run has its sigma.
AuditTrials run_trials(const Training& model, const DesignChoices& choices, Backend& backend,
                       const Context& context);

}  // namespace tacit
