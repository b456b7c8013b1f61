// The penalty of privacy-preserving DQN: a discriminator learns to tell this agent's transitions
// from agent A's, and its estimate of their KL divergence comes off the reward. Line and equation
// numbers are those of Tian et al. 2024, and dqn.h has the rest of their Algorithm 1.
#pragma once

#include "kernels/dense/penalty.h"
#include "nets/initialize.h"

namespace tacit {

struct DiscriminatorPenalty : NoPenalty {
  // The state again, and where A would have gone from it. In a world with a view of its own there
  // follow the agent's transition and A's, as the eavesdropper sees them.
  TACIT_INLINE static constexpr int fields(WorldSizes sizes) {
    return 2 * sizes.observations + 4 * sizes.viewed;
  }
  static constexpr bool kHasDiscriminator = true;
  template <class Env>
  static constexpr bool kAddsAfterStep = kViewedOf<Env> != 0;

  TACIT_TEAM static void resume(const auto& run, bool is_first_slice) {
    const Mlp& theta = run.settings.discriminator.net;
    const TrainableNet& stored = run.memory.discriminator;
    if (is_first_slice) {  // Line 2
      initialize_uniform(run.team, theta, run.key, Purpose::kDiscriminatorWeights,
                         stored.parameters);
      clear(run.team, stored.moments, theta.parameters);
    }
    run.team.copy(run.discriminator, stored.parameters, theta.parameters);
  }

  TACIT_TEAM static void suspend(const auto& run) {
    run.team.copy(run.memory.discriminator.parameters, run.discriminator,
                  run.settings.discriminator.net.parameters);
  }

  // Lines 12 and 13: A acts greedily from this agent's state, with noise of its own.
  template <class Team, class Env, class Actor>
  TACIT_TEAM static void before_step(const PenaltyRun<Team, Env, Actor>& run, InstanceGroup group,
                                     int step, bool /*may_have_reset*/) {
    const TransitionFields fields = run.actor.fields();
    const auto& env = run.settings.reference_env;
    run.each_reference_action(group, fields.penalty, [&](int i, auto state, auto action) {
      Random random({run.key, Purpose::kReferenceStep, step}, group.first + i);
      if constexpr (kViewedOf<Env> != 0) {
        run.actor.show_view(run.env, state, seen_row(run, false), i);
        run.actor.show_view(env, state, seen_row(run, true), i);
      }
      env.step(state, action, random);
      run.actor.template show<float>(env, state, fields.penalty + fields.next_state, i);
      if constexpr (kViewedOf<Env> != 0)
        run.actor.show_view(env, state, seen_row(run, true) + kViewedOf<Env>, i);
    });
  }

  template <class Team, class Env, class Actor>
  TACIT_TEAM static void after_step([[maybe_unused]] const PenaltyRun<Team, Env, Actor>& run,
                                    [[maybe_unused]] InstanceGroup group) {
    if constexpr (kViewedOf<Env> != 0) {
      run.team.each(group.count, [&](int i) {
        run.actor.show_view(run.env, run.actor.template state_of<float>(group, i),
                            seen_row(run, false) + kViewedOf<Env>, i);
      });
    }
  }

  // Lines 16 and 17.
  TACIT_TEAM static void penalise_batch(const auto& run, const PenalisedBatch& batch, int update) {
    for (int descent = 0; descent < run.settings.discriminator_steps; ++descent)
      train_discriminator(run, batch, update, descent);
  }

 private:
  // The first row of the agent's transition, or of A's, as the eavesdropper sees it.
  TACIT_TEAM static int seen_row(const auto& run, bool of_reference) {
    const TransitionFields fields = run.actor.fields();
    const WorldSizes sizes = sizes_of(run.env);
    if (sizes.viewed == 0) return of_reference ? fields.penalty : fields.state;
    return fields.penalty + 2 * sizes.observations + (of_reference ? 2 * sizes.viewed : 0);
  }

  // One descent on Equation 10. The agent's transitions and A's go through the net in turn, which
  // halves the activations. Equation 14 needs the discriminator from before any descent, so the
  // first descent also takes the penalty off the batch's rewards.
  template <class Run>
  TACIT_TEAM static void train_discriminator(const Run& run, const PenalisedBatch& batch,
                                             int update, int descent) {
    using Real = typename Run::Real;
    const auto& settings = run.settings;
    const Mlp& theta = settings.discriminator.net;
    const TransitionFields fields = run.actor.fields();
    TACIT_UNROLL_NEVER
    for (int half = 0; half < 2; ++half) {
      const bool of_reference = half == 1;
      const Matrix seen = batch.transitions.from_row(
          seen_row(run, of_reference) +
          settings.discriminator.unseen_rows(sizes_of(run.env).overheard()));
      const Matrix raw = forward(run.team, theta, run.discriminator, seen, batch.activations);
      run.team.each_lane(raw.columns, [&](int column) {
        const auto term = settings.discriminator.term(load<Real>(raw.at(0, column)), of_reference);
        const Real weight =
            unless_padding<Real>(column, batch.examples, -1.0F / to_real(batch.examples));
        store(raw.at(0, column), term.slope * weight);
        if (descent > 0) return;
        add(batch.losses + column, term.value * weight);
        float* reward = batch.transitions.at(fields.reward, column);
        const float kept = of_reference ? 1.0F : settings.reward_weight;
        store(reward, kept * load<Real>(reward) - settings.weight * term.value);
      });
      backward(run.team, theta, run.discriminator, seen, batch.activations, batch.gradient,
               of_reference ? Write::kAdd : Write::kReplace);
    }
    descend(run.team, settings.discriminator_optimizer,
            update * settings.discriminator_steps + descent, run.discriminator, batch.gradient,
            run.memory.discriminator.moments, theta.parameters);
  }
};

}  // namespace tacit
