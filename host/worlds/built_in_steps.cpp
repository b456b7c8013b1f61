#include "host/worlds/built_in_steps.h"

#include "kernels/dense/control_kernels.h"

namespace tacit {

void step_built_in_world(VectorStep& call) { VectorStepper<ControlEnv>::step(call); }

}  // namespace tacit
