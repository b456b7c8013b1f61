// PPO and the actor-critic of any world in float64, one transition at a time. They draw the
// kernels' integers, PPO's order of transitions among them, and share nothing else with them.
#pragma once

#include "kernels/dense/control_kernels.h"
#include "tests/support/reference_dqn.h"

namespace tacit::test {

// The counts show which cases a test has really reached.
struct ReferencePair {
  Numbers initial[kRoles], nets[kRoles];
  Numbers log_deviations;  // Where they are learnt. They start at 0.
  Numbers counts,
      returns;  // Per point of the curve. PPO counts episodes, and the actor-critic steps.
  int terminations = 0, time_outs = 0, clipped_ratios = 0, clipped_gradients = 0,
      clipped_actions = 0;
};

// What comes off each reward of a round, given what the nets saw after each step.
using ReferenceCharge = std::function<Numbers(int round, const std::vector<Numbers>& next_seen)>;

// The world's observations and rewards are as a learner sees them.
ReferencePair reference_dense_ppo(const ControlPpo::Settings& settings, const ReferenceWorld& world,
                                  const ReferenceCharge& charge = {});
ReferencePair reference_actor_critic(const UserSettings& settings, const ReferenceWorld& world);

// The larger relative error in the training of the nets and the deviations.
double pair_error(const NetPair& pair, const std::vector<float>& found,
                  const ReferencePair& expected);

}  // namespace tacit::test
