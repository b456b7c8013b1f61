// The exact penalty, for a world that has its KL in closed form. K(s, a) is the KL of action a
// against agent A's action in s. The net N never learns it: the agent acts by argmax N - lambda K,
// and N's target is r + discount * max (N_target - lambda K) in the next state.
#pragma once

#include "kernels/dense/dqn.h"

namespace tacit {

struct ExactPenalty : NoPenalty {
  TACIT_INLINE static constexpr int fields(WorldSizes sizes) { return sizes.actions; }
  static constexpr bool kPricesActions = true;

  // Otherwise the prices that the last step found are this step's.
  template <class Run>
  TACIT_TEAM static void before_step(const Run& run, InstanceGroup group, int /*step*/,
                                     bool may_have_reset) {
    if (may_have_reset) after_step(run, group);
  }

  // Prices the actions in the present states: for the next choice, and for the transition that led
  // there.
  template <class Run>
  TACIT_TEAM static void after_step(const Run& run, InstanceGroup group) {
    using Env = typename Run::World;
    run.collector.each_reference_action(
        group, run.fields().next_state, run.settings.reference,
        [&](int i, const typename Env::State& state, int reference_action) {
          const int actions = run.collector.actions();
          TACIT_UNROLL_NEVER
          for (int action = 0; action < actions; ++action) {
            const float price = run.settings.penalty_weight *
                                run.settings.agent.env.kl(state, action, reference_action);
            *run.collector.new_transitions().at(run.fields().penalty + action, i) = price;
            *run.memory.prices.at(action, group.first + i) = price;
          }
        });
  }
};

}  // namespace tacit
