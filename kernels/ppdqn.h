// Privacy-preserving DQN with the next-state penalty. Line and equation numbers are those of
// Algorithm 1 in Tian et al. 2024.
#pragma once

#include "kernels/car_agent.h"
#include "kernels/discriminator.h"

namespace tacit {

struct Ppdqn {
  static constexpr const char* kName = "ppdqn";
  static constexpr int kResidentBlocks = 2;

  struct Settings {
    CarAgentSettings agent;
    Discriminator discriminator;
    Optimizer discriminator_optimizer;
    int discriminator_steps = 1;  // T
    float reward_weight = 1;      // 1 and lambda, perhaps both divided by 1 + lambda.
    float penalty_weight = 0;
  };

  struct Task {
    Settings settings;
    std::span<const float> reference;  // Line 5: agent A's trained net, of the same shape as B's.
  };

  struct Memory {
    CarAgentMemory agent;
    TrainableNet discriminator;
    float* reference;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : agent(arena, settings.agent),
          discriminator(arena, settings.discriminator.net),
          reference(arena.take<float>(settings.agent.net.parameters)) {}
  };

  struct Scratch {
    CarAgentScratch agent;
    float* discriminator;

    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : agent(arena, settings.agent, settings.discriminator.net),
          discriminator(arena.take<float>(settings.discriminator.net.parameters)) {}
  };

  struct Result {
    std::vector<float> agent, discriminator;
  };

  static Extent extent(const Settings& settings) { return {settings.agent.steps(), 1}; }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    port.write(memory.reference, task.reference);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    const CarAgent<Team> agent{team, settings.agent, memory.agent, scratch.agent};
    const Mlp& theta = settings.discriminator.net;
    if (slice.begin == 0) {
      initialize_uniform(team, theta, settings.agent.key, Purpose::kDiscriminatorWeights,
                         memory.discriminator.parameters);  // Line 2
      clear(team, memory.discriminator.moments, theta.parameters);
      agent.initialize();  // Lines 1, 3 and 4
    }
    agent.resume();
    team.copy(scratch.discriminator, memory.discriminator.parameters, theta.parameters);

    for (int step = slice.begin; step < slice.end; ++step) {  // Lines 6 and 8
      agent.start_episode_if_due(step);                       // Line 7
      store_reference_step(agent, memory.reference, step);    // Lines 12 to 14
      const int action = agent.exploring_action(step);        // Lines 9 and 10
      agent.drive_and_store(action, step);                    // Lines 11 and 14
      const int update = step - settings.agent.batch;
      if (update < 0) continue;
      agent.template sample_batch<kTransitionFloats>(step);  // Line 15
      for (int t = 0; t < settings.discriminator_steps; ++t) {
        train_discriminator(agent, settings, memory, scratch, update, t);  // Lines 16 and 17
      }
      agent.learn(update);               // Line 18
      agent.copy_target_if_due(update);  // Line 19
    }

    agent.suspend();
    team.copy(memory.discriminator.parameters, scratch.discriminator, theta.parameters);
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return {port.read(memory.agent.net.parameters, settings.agent.net.parameters),
            port.read(memory.discriminator.parameters, settings.discriminator.net.parameters)};
  }

 private:
  // Agent A acts greedily from B's state, with noise of its own.
  template <class Team>
  TACIT_TEAM static void store_reference_step(const CarAgent<Team>& agent, const float* reference,
                                              int step) {
    const int action = agent.greedy_action(reference);
    agent.team.once([&] {
      car::observe(agent.settings.inputs,
                   agent.try_action(action, Purpose::kReferenceStep, step).next,
                   agent.stored_transition(step) + kReferenceNextState, 1);
    });
  }

  // One descent on Equation 10. B's and A's halves of it go through the net in turn, which halves
  // the activations. The first descent sees the discriminator as Equation 14 needs it, so it also
  // turns the batch's rewards into private ones.
  template <class Team>
  TACIT_TEAM static void train_discriminator(const CarAgent<Team>& agent, const Settings& settings,
                                             const Memory& memory, const Scratch& scratch,
                                             int update, int descent) {
    using Real = typename Team::Real;
    const Mlp& theta = settings.discriminator.net;
    const CarAgentScratch& shared = scratch.agent;
    TACIT_UNROLL_NEVER
    for (int half = 0; half < 2; ++half) {
      const bool of_reference = half == 1;
      const Matrix states = shared.batch.from_row(of_reference ? kReferenceNextState : kNextState);
      const Matrix raw =
          forward(agent.team, theta, scratch.discriminator, states, shared.activations);
      agent.team.each_lane(raw.columns, [&](int column) {
        const auto term = settings.discriminator.term(load<Real>(raw.at(0, column)), of_reference);
        store(raw.at(0, column),
              term.slope * agent.unless_padding(column, -1.0F / to_real(settings.agent.batch)));
        if (descent > 0) return;
        float* reward = shared.batch.at(kReward, column);
        const float kept = of_reference ? 1.0F : settings.reward_weight;
        store(reward, kept * load<Real>(reward) - settings.penalty_weight * term.value);
      });
      backward(agent.team, theta, scratch.discriminator, states, shared.activations,
               shared.gradient, of_reference ? Write::kAdd : Write::kReplace);
    }
    descend(agent.team, settings.discriminator_optimizer,
            update * settings.discriminator_steps + descent, scratch.discriminator, shared.gradient,
            memory.discriminator.moments, theta.parameters);
  }
};

}  // namespace tacit
