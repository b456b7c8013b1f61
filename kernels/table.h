// Every kernel. A row here builds it for the CPU, for CUDA and for the emulator.
#pragma once

#include "kernels/car_dqn.h"
#include "kernels/car_rollout.h"
#include "kernels/car_steps.h"
#include "kernels/fma_peak.h"
#include "kernels/lake_dqn.h"
#include "kernels/lake_rollout.h"
#include "kernels/lake_steps.h"
#include "kernels/mlp_fit.h"
#include "kernels/ppdqn.h"

namespace tacit {

using AllKernels = KernelList<CarSteps,     //
                              CarRollout,   //
                              CarDqn,       //
                              Ppdqn,        //
                              LakeSteps,    //
                              LakeRollout,  //
                              LakeDqn,      //
                              MlpFit,       //
                              FmaPeak>;

}  // namespace tacit
