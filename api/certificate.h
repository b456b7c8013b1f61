// What every kind of release has in common.
#pragma once

#include "host/settings/settings.h"
#include "tacit/release.h"

namespace tacit {

// With its epsilon, delta, discount and version. Throws InputError.
Certificate begin_certificate(double epsilon, const Settings& settings);

// The Gaussian mechanism's noise for a sensitivity of 1. Throws InputError.
double unit_sigma(double epsilon, double delta);

}  // namespace tacit
