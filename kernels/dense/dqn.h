// DQN in any environment, plain or under a penalty for being told from agent A. Line numbers are
// those of Algorithm 1 in Tian et al. 2024, which is this loop with the penalty of ppdqn.h.
#pragma once

#include "kernels/dense/collector.h"
#include "kernels/dense/q_learner.h"

namespace tacit {

// A penalty derives from this, and replaces what it needs.
struct NoPenalty {
  // How many floats it adds to a stored transition.
  TACIT_INLINE static constexpr int fields(WorldSizes /*sizes*/) { return 0; }
  // Whether those are the price of each action in the next state, which Q-values are to pay.
  static constexpr bool kPricesActions = false;
  static constexpr bool kHasDiscriminator = false;

  template <class Run>
  TACIT_TEAM static void resume(const Run& /*run*/, bool /*is_first_slice*/) {}
  template <class Run>
  TACIT_TEAM static void suspend(const Run& /*run*/) {}
  template <class Run>
  TACIT_TEAM static void before_step(const Run& /*run*/, InstanceGroup /*group*/, int /*step*/,
                                     bool /*may_have_reset*/) {}
  template <class Run>
  TACIT_TEAM static void after_step(const Run& /*run*/, InstanceGroup /*group*/) {}
  template <class Run>
  TACIT_TEAM static void penalise_batch(const Run& /*run*/, int /*update*/) {}
};

template <Environment Env, class Penalty = NoPenalty>
struct Dqn {
  static constexpr bool kTakesWideBlocks = true;
  static constexpr bool kTakesTensorCores = !kIsAnyWorld<Env>;

  using Settings = DqnSettings<Env>;
  using Task = DqnTask<Env>;
  using Memory = DqnMemory<Env, Penalty>;
  using Scratch = DqnScratch<Env, Penalty>;
  using Result = TrainedDqn;

  // What a penalty works with.
  template <class Team>
  struct Run {
    using World = Env;
    const Settings& settings;
    const Memory& memory;
    const Scratch& scratch;
    QLearner<Team, Env, Penalty> learner;
    Collector<Team, Env, Penalty> collector;

    TACIT_TEAM TransitionFields fields() const { return learner.fields(); }
  };

  static Extent extent(const Settings& settings) {
    return {settings.agent.steps(), 1, settings.agent.warm_up()};
  }
  static Mlp& main_net(Settings& settings) { return settings.agent.net; }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    memory.reference.upload(port, task.reference);  // Line 5
    memory.intake.upload(port, task.settings.agent.env, task.scaling);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    const QLearner<Team, Env, Penalty> learner{team, settings.agent, memory, scratch};
    const Collector<Team, Env, Penalty> collector{team, settings.agent, memory, scratch};
    const Run<Team> run{settings, memory, scratch, learner, collector};
    if (slice.begin == 0) learner.initialize();  // Lines 1, 3 and 4
    learner.resume();
    Penalty::resume(run, slice.begin == 0);  // Line 2

    for (int step = slice.begin; step < slice.end; ++step) {  // Lines 6 and 8
      collector.each_group([&](InstanceGroup group) {
        const bool reset = collector.start_episodes_if_due(group, step);  // Line 7
        Penalty::before_step(run, group, step, reset);                    // Lines 12 and 13
        collector.act(group, step);                                       // Lines 9 to 11
        Penalty::after_step(run, group);
        collector.store_transitions(group, step);  // Line 14
      });
      if (const int update = step - learner.warm_up; update >= 0) {
        learner.sample_batch(step);            // Line 15
        Penalty::penalise_batch(run, update);  // Lines 16 and 17
        learner.learn(update);                 // Line 18
        learner.copy_target_if_due(update);    // Line 19
      }
      learner.add_to_curve_if_due(step);
    }
    if (slice.end == settings.agent.steps())
      settle_weights(team, settings.agent.net, scratch.parameters);
    learner.suspend();
    Penalty::suspend(run);
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return {port.read(memory.net.parameters, settings.agent.net.parameters),
            port.read(memory.curve, settings.agent.curve_points()),
            port.read(memory.discriminator.parameters,
                      Penalty::kHasDiscriminator ? settings.discriminator.net.parameters : 0),
            memory.intake.collect(port, settings.agent.env)};
  }
};

}  // namespace tacit
