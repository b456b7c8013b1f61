// Every kernel. A row here builds it for the CPU, and its file in kernels/cuda/ for a GPU.
#pragma once

#include "kernels/car_dqn.h"
#include "kernels/car_exact.h"
#include "kernels/car_planner.h"
#include "kernels/car_rollout.h"
#include "kernels/car_steps.h"
#include "kernels/classifier.h"
#include "kernels/fma_peak.h"
#include "kernels/lake_dqn.h"
#include "kernels/lake_ppo.h"
#include "kernels/lake_rollout.h"
#include "kernels/lake_steps.h"
#include "kernels/lake_vi.h"
#include "kernels/mlp_fit.h"
#include "kernels/ppdqn.h"

namespace tacit {

using AllKernels = KernelList<CarSteps,          //
                              CarRollout,        //
                              CarDqn,            //
                              Ppdqn,             //
                              CarExact,          //
                              CarPlanner,        //
                              Classifier,        //
                              ClassifierScores,  //
                              LakeSteps,         //
                              LakeRollout,       //
                              LakeDqn,           //
                              LakePpo,           //
                              LakeVi,            //
                              MlpFit,            //
                              FmaPeak>;

}  // namespace tacit
