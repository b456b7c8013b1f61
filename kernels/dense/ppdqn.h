// The penalty of privacy-preserving DQN: a discriminator learns to tell this agent's transitions
// from agent A's, and its estimate of their KL divergence comes off the reward. Line and equation
// numbers are those of Tian et al. 2024, and dqn.h has the rest of their Algorithm 1.
#pragma once

#include "kernels/dense/dqn.h"

namespace tacit {

struct DiscriminatorPenalty : NoPenalty {
  // The state again, and where A would have gone from it.
  TACIT_INLINE static constexpr int fields(WorldSizes sizes) { return 2 * sizes.observations; }
  static constexpr bool kHasDiscriminator = true;

  template <class Run>
  TACIT_TEAM static void resume(const Run& run, bool is_first_slice) {
    const auto team = run.learner.team;
    const Mlp& theta = run.settings.discriminator.net;
    const TrainableNet& stored = run.memory.discriminator;
    if (is_first_slice) {  // Line 2
      initialize_uniform(team, theta, run.settings.agent.key, Purpose::kDiscriminatorWeights,
                         stored.parameters);
      clear(team, stored.moments, theta.parameters);
    }
    team.copy(run.scratch.discriminator, stored.parameters, theta.parameters);
  }

  template <class Run>
  TACIT_TEAM static void suspend(const Run& run) {
    run.learner.team.copy(run.memory.discriminator.parameters, run.scratch.discriminator,
                          run.settings.discriminator.net.parameters);
  }

  // Lines 12 and 13: A acts greedily from this agent's state, with noise of its own.
  template <class Run>
  TACIT_TEAM static void before_step(const Run& run, InstanceGroup group, int step,
                                     bool /*may_have_reset*/) {
    using Env = typename Run::World;
    const TransitionFields fields = run.fields();
    const Env& env = run.settings.reference_env;
    run.collector.each_reference_action(
        group, fields.penalty, run.settings.reference,
        [&](int i, typename Env::State state, int action) {
          Random random({run.settings.agent.key, Purpose::kReferenceStep, step}, group.first + i);
          env.step(state, action, random);
          run.collector.template show<float>(env, state, fields.penalty + fields.next_state, i);
        });
  }

  // Lines 16 and 17.
  template <class Run>
  TACIT_TEAM static void penalise_batch(const Run& run, int update) {
    for (int t = 0; t < run.settings.discriminator_steps; ++t) train_discriminator(run, update, t);
  }

 private:
  // One descent on Equation 10. This agent's half of it and A's go through the net in turn, which
  // halves the activations. The first descent sees the discriminator as Equation 14 needs it, so it
  // also turns the batch's rewards into private ones.
  template <class Run>
  TACIT_TEAM static void train_discriminator(const Run& run, int update, int descent) {
    using Real = typename decltype(run.learner)::Real;
    const auto team = run.learner.team;
    const auto& settings = run.settings;
    const auto& scratch = run.scratch;
    const Mlp& theta = settings.discriminator.net;
    const TransitionFields fields = run.fields();
    TACIT_UNROLL_NEVER
    for (int half = 0; half < 2; ++half) {
      const bool of_reference = half == 1;
      const Matrix seen = scratch.batch.from_row(
          (of_reference ? fields.penalty : fields.state) +
          settings.discriminator.unseen_rows(sizes_of(settings.agent.env).observations));
      const Matrix raw = forward(team, theta, scratch.discriminator, seen, scratch.activations);
      team.each_lane(raw.columns, [&](int column) {
        const auto term = settings.discriminator.term(load<Real>(raw.at(0, column)), of_reference);
        const Real weight =
            run.learner.unless_padding(column, -1.0F / to_real(settings.agent.batch));
        store(raw.at(0, column), term.slope * weight);
        if (descent > 0) return;
        add(run.memory.losses.at(kPenaltyLoss, column), term.value * weight);
        float* reward = scratch.batch.at(fields.reward, column);
        const float kept = of_reference ? 1.0F : settings.reward_weight;
        store(reward, kept * load<Real>(reward) - settings.penalty_weight * term.value);
      });
      backward(team, theta, scratch.discriminator, seen, scratch.activations, scratch.gradient,
               of_reference ? Write::kAdd : Write::kReplace);
    }
    descend(team, settings.discriminator_optimizer, update * settings.discriminator_steps + descent,
            scratch.discriminator, scratch.gradient, run.memory.discriminator.moments,
            theta.parameters);
  }
};

}  // namespace tacit
