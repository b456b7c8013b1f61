// From a request's two inputs to episodes that can be compared fairly.
#pragma once

#include "host/data/traces/comparison.h"
#include "tacit/eavesdrop.h"

namespace tacit {

// Throws InputError.
Comparison load_comparison(const EavesdropRequest& request, const Context& context);

}  // namespace tacit
