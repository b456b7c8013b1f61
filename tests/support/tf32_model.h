// The CPU's kernels with the operands of their wide products rounded to TF32. It is what tensor
// cores compute, and unlike the emulator it is quick enough for whole runs.
#pragma once

#include "kernels/dense/car_kernels.h"

namespace tacit::test {

// For CarDqn and Ppdqn.
template <class Kernel>
TrainedDqn train_in_tf32(const DqnTask<PaperCar>& task);

}  // namespace tacit::test
