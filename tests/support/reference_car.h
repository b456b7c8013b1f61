// The car, Algorithm 1 and the evaluation games in float64, straight from the paper's equations and
// in its coordinates. They draw the kernels' integers and share nothing else with them.
#pragma once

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

struct ReferenceAgents {
  Numbers agent, discriminator;
};

// Without `reference` this is plain DQN, and there is no discriminator.
ReferenceAgents reference_ppdqn(const Ppdqn::Settings& settings, const Numbers& reference);

CarRollout::Result reference_rollout(const CarRollout::Task& task);

// U(-1, 1) / sqrt(fan-in), as the car's nets start.
Numbers reference_uniform_weights(const Mlp& net, Key key, Purpose purpose);

}  // namespace tacit::test
