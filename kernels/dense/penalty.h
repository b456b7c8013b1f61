// What an agent pays for being told from agent A, where A's action can be tried in the agent's
// state. A learner that takes such a penalty holds a PenaltySettings and a PenaltyMemory, and calls
// NoPenalty's hooks with a PenaltyRun. hiding_ppo.h needs only a recording of A.
#pragma once

#include "kernels/dense/discriminator.h"
#include "kernels/dense/frozen_policy.h"
#include "nets/policy_head.h"
#include "nets/trainable.h"

namespace tacit {

template <class Env>
struct PenaltySettings {
  PolicyKind reference = PolicyKind::kNone;  // Agent A. Its net has the shape of the agent's.
  float weight = 0;                          // Lambda.
  // The rest is for the discriminator's penalty, where both weights may be divided by 1 + lambda.
  float reward_weight = 1;
  Discriminator discriminator = {};
  Optimizer discriminator_optimizer = {};
  int discriminator_steps = 1;
  Env reference_env = {};  // A's parameters of the world, which may differ from the agent's.
};

template <class Env>
struct PenaltyMemory {
  Matrix prices;  // [action][instance], under a penalty that prices actions.
  TrainableNet discriminator;
  FrozenPolicyMemory<Env> reference;

  TACIT_INLINE PenaltyMemory(Arena& arena, const PenaltySettings<Env>& settings, const Mlp& policy,
                             int priced_actions, int instances)
      : prices(arena.matrix(priced_actions, instances)),
        discriminator(arena, settings.discriminator.net),
        reference(arena, settings.reference, policy) {}
};

// `actor` is the learner's acting half. A penalty calls its fields, new_transitions, state_of,
// show, show_view and evaluate, which collector.h describes.
template <class Team, class Env, class Actor>
struct PenaltyRun {
  using Real = typename Team::Real;

  Team team;
  const Key& key;
  const Env& env;
  const PenaltySettings<Env>& settings;
  const PenaltyMemory<Env>& memory;
  float* discriminator;  // Scratch for its parameters.
  const Actor& actor;

  // Shows each instance's state in the new transitions, from `row` on, and calls
  // body(i, state, the action of agent A there).
  template <class Body>
  TACIT_TEAM void each_reference_action(InstanceGroup group, int row, Body body) const {
    const PolicyKind kind = settings.reference;
    const Matrix outputs =
        actor.evaluate(group, row, memory.reference.net, kind == PolicyKind::kNet);
    team.each(group.count, [&](int i) {
      const auto state = actor.template state_of<float>(group, i);
      const auto action = [&] {
        if constexpr (HasPolicyTable<Env>) {
          if (kind == PolicyKind::kTable) return Env::table_action(memory.reference.table, state);
        }
        return Categorical<float>::best(outputs, sizes_of(env).actions, i).action;
      };
      body(i, state, action());
    });
  }
};

// A batch whose rewards a penalty may change, and the scratch that the learner lends it meanwhile.
struct PenalisedBatch {
  Matrix transitions;  // [field][example]
  int examples;        // The columns from here on are padding.
  float* losses;       // [example]: the penalty adds its own loss here.
  Matrix activations;
  float* gradient;
};

// A penalty derives from this, and replaces what it needs.
struct NoPenalty {
  // How many floats it adds to a transition.
  TACIT_INLINE static constexpr int fields(WorldSizes /*sizes*/) { return 0; }
  // Whether those floats are the price of each action in the next state, for Q-values to pay.
  static constexpr bool kPricesActions = false;
  static constexpr bool kHasDiscriminator = false;
  // Whether after_step writes to the transition.
  template <class Env>
  static constexpr bool kAddsAfterStep = false;

  // These two bracket every slice.
  TACIT_TEAM static void resume(const auto& /*run*/, bool /*is_first_slice*/) {}
  TACIT_TEAM static void suspend(const auto& /*run*/) {}
  // These two bracket a step of a group of instances, and fill in the penalty's fields.
  TACIT_TEAM static void before_step(const auto& /*run*/, InstanceGroup /*group*/, int /*step*/,
                                     bool /*may_have_reset*/) {}
  TACIT_TEAM static void after_step(const auto& /*run*/, InstanceGroup /*group*/) {}
  // Before the learner learns from the batch.
  TACIT_TEAM static void penalise_batch(const auto& /*run*/, const PenalisedBatch& /*batch*/,
                                        int /*update*/) {}
};

}  // namespace tacit
