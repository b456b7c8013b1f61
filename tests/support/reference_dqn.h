// DQN and Algorithm 1 in float64, one transition at a time. They draw the kernels' integers and
// share nothing else with them.
#pragma once

#include <functional>

#include "kernels/dense/dqn_memory.h"
#include "tests/support/reference_net.h"

namespace tacit::test {

struct ReferenceOutcome {
  double reward = 0;
  bool terminated = false;
  Numbers measures = {};
};

// A world whose states are lists of numbers. `instance` says which draws of the stream are its own.
struct ReferenceWorld {
  std::function<Numbers(const Stream&, int instance)> start;
  std::function<ReferenceOutcome(Numbers& state, int action, const Stream&, int instance)> step;
  std::function<Numbers(const Numbers& state)> observe;
  // A penalty has one of these two: the discriminator's, and the exact one.
  std::function<int(const Numbers& state)> action_of_a = {};
  std::function<Numbers(const Numbers& state)> prices = {};
  // In place of `step`, for numbers from -1 to 1.
  std::function<ReferenceOutcome(Numbers& state, const Numbers& action, const Stream&,
                                 int instance)>
      step_in_box = {};
};

// Of a world that is only a name: the reference reads no `env`.
struct NoWorld {
  static constexpr int kMaxSteps = 0;
};

template <class Env>
DqnSettings<NoWorld> without_world(const DqnSettings<Env>& given) {
  const AgentSettings<Env>& a = given.agent;
  const PenaltySettings<Env>& p = given.penalty;
  return {{a.key,
           {},
           a.episode_steps,
           a.net,
           a.optimizer,
           a.loss,
           a.exploration,
           a.discount,
           a.envs,
           a.updates,
           a.batch,
           a.ring,
           a.target_period},
          {p.reference, p.weight, p.reward_weight, p.discriminator, p.discriminator_optimizer,
           p.discriminator_steps}};
}

struct ReferenceAgents {
  Numbers agent, discriminator;
  std::vector<Numbers> curve;  // The members of each CurvePoint.
};

ReferenceAgents reference_dqn(const DqnSettings<NoWorld>& settings, const ReferenceWorld& world);

// The largest relative error in the nets' training and in the curve.
double dqn_error(const DqnSettings<NoWorld>& settings, const TrainedDqn& found,
                 const ReferenceAgents& expected);

// The action whose value less its price is largest. No prices are prices of 0.
int reference_greedy(const Mlp& net, const Numbers& parameters, const Numbers& input,
                     const Numbers& prices = {});

struct Theta {
  double value, slope;
};

Theta reference_theta(const Discriminator& discriminator, const Numbers& parameters,
                      const Numbers& seen, const Numbers& next_seen);

// U(-1, 1) / sqrt(fan-in), as dense nets start.
Numbers reference_uniform_weights(const Mlp& net, Key key, Purpose purpose);

}  // namespace tacit::test
