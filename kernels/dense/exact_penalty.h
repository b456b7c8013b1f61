// The exact penalty, for a Q-learner in a world that has its KL in closed form. K(s, a) is the KL
// of action a against agent A's action in s. The net N never learns K: the agent acts by
// argmax N - lambda K, and N's target is r + discount * max (N_target - lambda K) one step on.
#pragma once

#include "kernels/dense/penalty.h"

namespace tacit {

struct ExactPenalty : NoPenalty {
  TACIT_INLINE static constexpr int fields(WorldSizes sizes) { return sizes.actions; }
  static constexpr bool kPricesActions = true;
  template <class Env>
  static constexpr bool kAddsAfterStep = true;

  // Without a reset, the prices that the last step found still hold.
  TACIT_TEAM static void before_step(const auto& run, InstanceGroup group, int /*step*/,
                                     bool may_have_reset) {
    if (may_have_reset) after_step(run, group);
  }

  // Prices the actions in the present states: for the next choice, and for the transition that led
  // there.
  TACIT_TEAM static void after_step(const auto& run, InstanceGroup group) {
    run.each_reference_action(
        group, run.actor.fields().next_state, [&](int i, const auto& state, int reference_action) {
          const int actions = sizes_of(run.env).actions;
          TACIT_UNROLL_NEVER
          for (int action = 0; action < actions; ++action) {
            const float price = run.settings.weight * run.env.kl(state, action, reference_action);
            *run.actor.new_transitions().at(run.actor.fields().penalty + action, i) = price;
            *run.memory.prices.at(action, group.first + i) = price;
          }
        });
  }
};

}  // namespace tacit
