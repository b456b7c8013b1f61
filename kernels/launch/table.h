// Every kernel. A row here builds it for the CPU, and its file in kernels/cuda/ for a GPU.
#pragma once

#include "kernels/dense/car_kernels.h"
#include "kernels/dense/classifier.h"
#include "kernels/dense/control_kernels.h"
#include "kernels/dense/mlp_fit.h"
#include "kernels/dense/model_ppo.h"
#include "kernels/fma_peak.h"
#include "kernels/tabular/car_planner.h"
#include "kernels/tabular/dqn.h"
#include "kernels/tabular/ppo.h"
#include "kernels/tabular/rollout.h"
#include "kernels/tabular/steps.h"
#include "kernels/tabular/vi.h"

namespace tacit {

using AllKernels = KernelList<CarSteps,            //
                              CarRollout,          //
                              CarDqn,              //
                              Ppdqn,               //
                              CarExact,            //
                              CarPlanner,          //
                              ControlDqn,          //
                              ControlPpdqn,        //
                              ControlPpo,          //
                              ControlHidingPpo,    //
                              ControlActorCritic,  //
                              ControlRollout,      //
                              ControlRecording,    //
                              LogFit,              //
                              ModelPpo,            //
                              CartPoleSteps,       //
                              AcrobotSteps,        //
                              Classifier,          //
                              ClassifierScores,    //
                              TabularSteps,        //
                              TabularRollout,      //
                              TabularDqn,          //
                              TabularPpo,          //
                              TabularVi,           //
                              MlpFit,              //
                              FmaPeak>;

}  // namespace tacit
