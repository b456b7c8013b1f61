// DQN in any environment, plain or under a penalty for being told from agent A. Line numbers are
// those of Algorithm 1 in Tian et al. 2024, which is this loop with discriminator_penalty.h.
//
//   states   [word][instance]   each of `envs` instances takes one step per update
//   ring     [slot][field]      slot = (step * envs + instance) % ring; see TransitionFields
//   batch    [field][example]   `batch` slots, drawn at random
//   values   [action][example]  the net's outputs, and then their deltas
#pragma once

#include "kernels/dense/collector.h"
#include "kernels/dense/discriminator_penalty.h"
#include "kernels/dense/exact_penalty.h"
#include "kernels/dense/q_learner.h"

namespace tacit {

template <Environment Env, class Penalty = NoPenalty>
struct Dqn {
  static constexpr bool kTakesWideBlocks = true;
  static constexpr bool kTakesBf16 = true;
  static constexpr bool kTakesTf32 = !kIsAnyWorld<Env>;

  using Settings = DqnSettings<Env>;
  using Task = DqnTask<Env>;
  using Memory = DqnMemory<Env, Penalty>;
  using Scratch = DqnScratch<Env, Penalty>;
  using Result = TrainedDqn;

  static Extent extent(const Settings& settings) {
    return {settings.agent.steps(), 1, settings.agent.warm_up()};
  }
  static Mlp& main_net(Settings& settings) { return settings.agent.net; }
  static void each_world(Settings& settings, auto visit) {
    visit(settings.agent.env);
    visit(settings.penalty.reference_env);
  }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    memory.penalty.reference.upload(port, task.reference);  // Line 5
    memory.intake.upload(port, task.settings.agent.env, task.scaling);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    const QLearner<Team, Env, Penalty> learner{team, settings.agent, memory, scratch};
    const Collector<Team, Env, Penalty> collector{team, settings.agent, memory, scratch};
    const PenaltyRun<Team, Env, Collector<Team, Env, Penalty>> run{
        team,           settings.agent.key,    settings.agent.env, settings.penalty,
        memory.penalty, scratch.discriminator, collector};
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
        learner.sample_batch(step);                                  // Line 15
        Penalty::penalise_batch(run, learner.lend_batch(), update);  // Lines 16 and 17
        learner.learn(update);                                       // Line 18
        learner.copy_target_if_due(update);                          // Line 19
      }
      learner.add_to_curve_if_due(step);
    }
    if (slice.end == settings.agent.steps())
      settle_weights(team, settings.agent.net, scratch.parameters);
    learner.suspend();
    Penalty::suspend(run);
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return {
        port.read(memory.net.parameters, settings.agent.net.parameters),
        port.read(memory.curve, settings.agent.curve_points()),
        port.read(memory.penalty.discriminator.parameters,
                  Penalty::kHasDiscriminator ? settings.penalty.discriminator.net.parameters : 0),
        memory.intake.collect(port, settings.agent.env)};
  }
};

}  // namespace tacit
