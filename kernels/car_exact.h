// DQN under the exact penalty. K(s, a) is the KL of action a against A's in s, in closed form.
// The net N never learns it: the agent acts by argmax N - lambda K, and N's target is
// r + discount * max (N_target - lambda K) in the next state.
#pragma once

#include "kernels/car_agent.h"
#include "kernels/car_fleet.h"

namespace tacit {

struct CarExact {
  static constexpr const char* kName = "car-exact";
  static constexpr bool kTakesWideBlocks = true;
  static constexpr bool kTakesTf32 = true;

  struct Settings {
    CarAgentSettings agent;
    PilotKind reference = PilotKind::kNet;
    float lambda = 0;
  };

  struct Task {
    Settings settings;
    PilotData reference;
  };

  struct Memory {
    CarAgentMemory agent;
    PilotMemory reference;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : agent(arena, settings.agent, kExactFields),
          reference(arena, settings.reference, settings.agent.net) {}
  };

  struct Scratch : CarAgentScratch {
    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : CarAgentScratch(arena, settings.agent, kExactFields, settings.agent.net) {}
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
    const CarAgent<Team, kExactFields> agent{team, settings.agent, memory.agent, scratch};
    const CarFleet<Team, kExactFields> fleet{team, settings.agent, memory.agent, scratch};
    if (slice.begin == 0) agent.initialize();
    agent.resume();
    for (int step = slice.begin; step < slice.end; ++step) {
      fleet.each_group([&](auto cars) {
        // One step's next prices are the next step's own, unless an episode begins.
        TACIT_UNROLL_NEVER
        for (int moves = fleet.start_episodes_if_due(cars, step) ? 0 : 1; moves < 2; ++moves) {
          if (moves == 1) fleet.template drive<true>(cars, step);
          price_actions(fleet, cars, settings, memory);
        }
        fleet.store_transitions(cars, step);
      });
      if (const int update = step - settings.agent.warm_up(); update >= 0) {
        agent.sample_batch(step);
        agent.template learn<true>(update);
        agent.copy_target_if_due(update);
      }
      agent.add_to_curve_if_due(step);
    }
    agent.suspend();
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return {port, settings.agent, memory.agent};
  }

 private:
  // In the cars' present states: for their next choice, and for the transition that led there.
  template <class Fleet>
  TACIT_TEAM static void price_actions(const Fleet& fleet, typename Fleet::Group cars,
                                       const Settings& settings, const Memory& memory) {
    fleet.each_reference_action(cars, kNextState, settings.reference, memory.reference,
                                [&](int i, car::State<float> state, int reference_action) {
                                  TACIT_UNROLL_NEVER
                                  for (int action = 0; action < car::kActions; ++action) {
                                    *fleet.making().at(kNextPenalties + action, i) =
                                        *memory.agent.cars.at(CarAgentMemory::kPenalties + action,
                                                              cars.first + i) =
                                            exact_penalty(settings.agent.physics, settings.lambda,
                                                          state, action, reference_action);
                                  }
                                });
  }
};

}  // namespace tacit
