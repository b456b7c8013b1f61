// The car, Algorithm 1 and the evaluation games in float64, straight from the paper's equations and
// in its coordinates. They draw the kernels' integers and share nothing else with them.
#pragma once

#include <optional>

#include "kernels/car_rollout.h"
#include "kernels/ppdqn.h"
#include "tests/support/reference_net.h"

namespace tacit::test {

struct PaperCar {
  double x = 0;
  double v = 0;
  bool crashed = false;
};

PaperCar paper_start(std::uint32_t word);
PaperCar paper_step(const car::Physics& physics, PaperCar state, int action, double normal);

int reference_grid_action(std::span<const std::int32_t> policy, PaperCar state);

struct ReferenceAgents {
  Numbers agent, discriminator;
  std::vector<Numbers> curve;  // Per episode, the members of a CurvePoint.
};

// Without a reference this is plain DQN. With `exact_lambda` it has the exact penalty in place of
// a discriminator.
ReferenceAgents reference_ppdqn(const Ppdqn::Settings& settings, const PilotData& reference,
                                std::optional<double> exact_lambda = {});

CarRollout::Result reference_rollout(const CarRollout::Task& task);

// U(-1, 1) / sqrt(fan-in), as the car's nets start.
Numbers reference_uniform_weights(const Mlp& net, Key key, Purpose purpose);

}  // namespace tacit::test
