// The CPU's kernels with the operands of their products rounded as tensor cores round them. Unlike
// the emulator it is quick enough for whole runs.
#pragma once

#include "kernels/dense/car_kernels.h"
#include "tacit/context.h"

namespace tacit::test {

// For the car's three learners, in TF32 or BF16.
template <class Kernel>
TrainedDqn train_rounding(Precision precision, const DqnTask<PaperCar>& task);

}  // namespace tacit::test
