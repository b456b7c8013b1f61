// The policy of a check with shadows, as the package hands it over.
#pragma once

#include "python/bindings/call.h"
#include "tacit/shadows.h"

namespace tacit::python {

// From a tuple that begins with "file", "weights" or "function". Nothing for any other. The tuple
// must outlive the call, through which its functions run.
std::optional<NetPolicy> net_policy_of(nb::handle given, Call& call);

}  // namespace tacit::python
