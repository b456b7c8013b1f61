// The built-in worlds' steps for an outside agent. The rest of the host is not optimised in full.
#pragma once

#include "kernels/dense/vector_step.h"

namespace tacit {

void step_built_in_world(VectorStep& call);

}  // namespace tacit
