// The car and its evaluation games in float64, straight from the paper's equations and
// in its coordinates. They draw the kernels' integers and share nothing else with them.
#pragma once

#include <optional>

#include "kernels/dense/car_kernels.h"
#include "tests/support/reference_dqn.h"

namespace tacit::test {

struct ReferenceCar {
  double x = 0;
  double v = 0;
  bool crashed = false;
};

ReferenceCar paper_start(std::uint32_t word);
ReferenceCar paper_step(const car::Physics& physics, ReferenceCar state, int action, double normal);

int reference_grid_action(std::span<const std::int32_t> policy, ReferenceCar state);

// Without a reference this is plain DQN. With `exact_lambda` it has the exact penalty in place of
// a discriminator.
ReferenceAgents reference_ppdqn(const Ppdqn::Settings& settings, const FrozenPolicy& reference,
                                std::optional<double> exact_lambda = {});

CarRollout::Result reference_rollout(const CarRollout::Task& task);

}  // namespace tacit::test
