// The dense kernels in the paper's car.
#pragma once

#include "envs/paper_car.h"
#include "kernels/dense/dqn.h"
#include "kernels/dense/rollout.h"
#include "kernels/dense/steps.h"

namespace tacit {

struct CarDqn : Dqn<PaperCar> {
  static constexpr const char* kName = "car-dqn";
};

struct Ppdqn : Dqn<PaperCar, DiscriminatorPenalty> {
  static constexpr const char* kName = "ppdqn";
};

struct CarExact : Dqn<PaperCar, ExactPenalty> {
  static constexpr const char* kName = "car-exact";
};

struct CarRollout : Rollout<PaperCar> {
  static constexpr const char* kName = "car-rollout";
};

struct CarSteps : Steps<PaperCar> {
  static constexpr const char* kName = "car-steps";
};

}  // namespace tacit
