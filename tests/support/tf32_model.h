// The CPU's kernels with the operands of their wide products rounded to TF32. It is what tensor
// cores compute, and unlike the emulator it is quick enough for whole runs.
#pragma once

#include "kernels/car_dqn.h"
#include "kernels/ppdqn.h"

namespace tacit::test {

TrainedCar train_in_tf32(const CarDqn::Task& task);
TrainedCar train_in_tf32(const Ppdqn::Task& task);

}  // namespace tacit::test
