// What every kind of release has in common.
#pragma once

#include "host/data/release_folder.h"
#include "host/sweep/settings/settings.h"
#include "tacit/learner.h"

namespace tacit {

// With its epsilon, delta, discount and version. Throws InputError.
Certificate begin_certificate(double epsilon, const Settings& settings);

// The Gaussian mechanism's noise for a sensitivity of 1. Throws InputError.
double unit_sigma(double epsilon, double delta);

// Of actor-critic-dp. Throws InputError.
LearnerCertificate certify_learner(double epsilon, const Settings& settings);

// Adds the checksum of the policy's bytes, and writes both to `out` if there is one.
void certify_policy(Certificate& certificate, const std::string& policy,
                    const std::optional<std::string>& out, const char* name = kPolicyTable);

}  // namespace tacit
