// Two runs of one agent can drift apart, and stay so. What is left without the drift is surer.
#pragma once

#include <optional>

#include "host/data/traces/comparison.h"

namespace tacit {

// A copy in which each piece is centred, and perhaps scaled, in the variables that drift. Nothing
// if none does.
std::optional<Comparison> without_drift(const Comparison& comparison);

}  // namespace tacit
