// Privacy-preserving DQN, with a discriminator on the next state or on the whole transition. Line
// and equation numbers are those of Algorithm 1 in Tian et al. 2024.
#pragma once

#include "kernels/car_agent.h"
#include "kernels/car_fleet.h"
#include "kernels/discriminator.h"

namespace tacit {

struct Ppdqn {
  static constexpr const char* kName = "ppdqn";
  static constexpr bool kTakesWideBlocks = true;
  static constexpr bool kTakesTf32 = true;

  struct Settings {
    CarAgentSettings agent;
    Discriminator discriminator;
    Optimizer discriminator_optimizer;
    int discriminator_steps = 1;  // T
    float reward_weight = 1;      // 1 and lambda, perhaps both divided by 1 + lambda.
    float penalty_weight = 0;
    PilotKind reference = PilotKind::kNet;
  };

  struct Task {
    Settings settings;
    PilotData reference;  // Line 5: agent A. Its net has the shape of B's.
  };

  struct Memory {
    CarAgentMemory agent;
    TrainableNet discriminator;
    PilotMemory reference;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : agent(arena, settings.agent, kPpdqnFields),
          discriminator(arena, settings.discriminator.net),
          reference(arena, settings.reference, settings.agent.net) {}
  };

  struct Scratch {
    CarAgentScratch agent;
    float* discriminator;

    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : agent(arena, settings.agent, kPpdqnFields, settings.discriminator.net),
          discriminator(arena.take<float>(settings.discriminator.net.parameters)) {}
  };

  using Result = TrainedCar;

  static Extent extent(const Settings& settings) { return settings.agent.extent(); }
  static Mlp& main_net(Settings& settings) { return settings.agent.net; }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    memory.reference.upload(port, task.reference);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    const CarAgent<Team, kPpdqnFields> agent{team, settings.agent, memory.agent, scratch.agent};
    const CarFleet<Team, kPpdqnFields> fleet{team, settings.agent, memory.agent, scratch.agent};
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
      fleet.each_group([&](auto cars) {
        fleet.start_episodes_if_due(cars, step);                   // Line 7
        take_reference_step(fleet, cars, settings, memory, step);  // Lines 12 and 13
        fleet.drive(cars, step);                                   // Lines 9 to 11
        fleet.store_transitions(cars, step);                       // Line 14
      });
      if (const int update = step - settings.agent.warm_up(); update >= 0) {
        agent.sample_batch(step);  // Line 15
        for (int t = 0; t < settings.discriminator_steps; ++t) {
          train_discriminator(agent, settings, memory, scratch, update, t);  // Lines 16 and 17
        }
        agent.learn(update);               // Line 18
        agent.copy_target_if_due(update);  // Line 19
      }
      agent.add_to_curve_if_due(step);
    }

    agent.suspend();
    team.copy(memory.discriminator.parameters, scratch.discriminator, theta.parameters);
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    Result result(port, settings.agent, memory.agent);
    result.discriminator =
        port.read(memory.discriminator.parameters, settings.discriminator.net.parameters);
    return result;
  }

 private:
  // Agent A acts greedily from B's state, with noise of its own.
  template <class Fleet>
  TACIT_TEAM static void take_reference_step(const Fleet& fleet, typename Fleet::Group cars,
                                             const Settings& settings, const Memory& memory,
                                             int step) {
    const CarAgentSettings& agent = settings.agent;
    const Matrix made = fleet.making();
    fleet.each_reference_action(
        cars, kReferenceState, settings.reference, memory.reference,
        [&](int i, car::State<float> state, int action) {
          const auto draw = Stream{agent.key, Purpose::kReferenceStep, step}.draw(cars.first + i);
          const car::Step<float> taken = car::step(car::Dynamics(agent.physics), state, action,
                                                   normal_pair(draw.x, draw.y).first);
          car::observe(agent.inputs, taken.next, made.at(kReferenceNextState, i), made.stride);
        });
  }

  // One descent on Equation 10. B's and A's halves of it go through the net in turn, which halves
  // the activations. The first descent sees the discriminator as Equation 14 needs it, so it also
  // turns the batch's rewards into private ones.
  template <class Agent>
  TACIT_TEAM static void train_discriminator(const Agent& agent, const Settings& settings,
                                             const Memory& memory, const Scratch& scratch,
                                             int update, int descent) {
    using Real = typename Agent::Real;
    const Mlp& theta = settings.discriminator.net;
    const CarAgentScratch& shared = scratch.agent;
    TACIT_UNROLL_NEVER
    for (int half = 0; half < 2; ++half) {
      const bool of_reference = half == 1;
      const Matrix seen = shared.batch.from_row((of_reference ? kReferenceState : kState) +
                                                settings.discriminator.unseen_rows());
      const Matrix raw =
          forward(agent.team, theta, scratch.discriminator, seen, shared.activations);
      agent.team.each_lane(raw.columns, [&](int column) {
        const auto term = settings.discriminator.term(load<Real>(raw.at(0, column)), of_reference);
        const Real weight = agent.unless_padding(column, -1.0F / to_real(settings.agent.batch));
        store(raw.at(0, column), term.slope * weight);
        if (descent > 0) return;
        add(memory.agent.losses.at(CarAgentMemory::kDiscriminatorLoss, column),
            term.value * weight);
        float* reward = shared.batch.at(kReward, column);
        const float kept = of_reference ? 1.0F : settings.reward_weight;
        store(reward, kept * load<Real>(reward) - settings.penalty_weight * term.value);
      });
      backward(agent.team, theta, scratch.discriminator, seen, shared.activations, shared.gradient,
               of_reference ? Write::kAdd : Write::kReplace);
    }
    descend(agent.team, settings.discriminator_optimizer,
            update * settings.discriminator_steps + descent, scratch.discriminator, shared.gradient,
            memory.discriminator.moments, theta.parameters);
  }
};

}  // namespace tacit
