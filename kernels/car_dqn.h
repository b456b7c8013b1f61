// DQN on the car: agent A, who ignores privacy.
#pragma once

#include "kernels/car_agent.h"
#include "kernels/car_fleet.h"

namespace tacit {

struct CarDqn {
  static constexpr const char* kName = "car-dqn";
  static constexpr bool kTakesWideBlocks = true;
  static constexpr bool kTakesTf32 = true;

  using Settings = CarAgentSettings;
  struct Task {
    Settings settings;
  };
  struct Memory : CarAgentMemory {
    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : CarAgentMemory(arena, settings, kPlainFields) {}
  };
  struct Scratch : CarAgentScratch {
    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : CarAgentScratch(arena, settings, kPlainFields, settings.net) {}
  };
  using Result = TrainedCar;

  static Extent extent(const Settings& settings) { return settings.extent(); }
  static Mlp& main_net(Settings& settings) { return settings.net; }
  static void upload(Port& /*port*/, const Task& /*task*/, const Memory& /*memory*/) {}

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    const CarAgent<Team, kPlainFields> agent{team, settings, memory, scratch};
    const CarFleet<Team, kPlainFields> fleet{team, settings, memory, scratch};
    if (slice.begin == 0) agent.initialize();
    agent.resume();
    for (int step = slice.begin; step < slice.end; ++step) {
      fleet.each_group([&](auto cars) {
        fleet.start_episodes_if_due(cars, step);
        fleet.drive(cars, step);
        fleet.store_transitions(cars, step);
      });
      if (const int update = step - settings.warm_up(); update >= 0) {
        agent.sample_batch(step);
        agent.learn(update);
        agent.copy_target_if_due(update);
      }
      agent.add_to_curve_if_due(step);
    }
    agent.suspend();
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return {port, settings, memory};
  }
};

}  // namespace tacit
