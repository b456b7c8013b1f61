// DQN on the car: agent A, who ignores privacy.
#pragma once

#include "kernels/car_agent.h"

namespace tacit {

struct CarDqn {
  static constexpr const char* kName = "car-dqn";

  using Settings = CarAgentSettings;
  struct Task {
    Settings settings;
  };
  using Memory = CarAgentMemory;
  struct Scratch : CarAgentScratch {
    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : CarAgentScratch(arena, settings, settings.net) {}
  };
  using Result = std::vector<float>;  // The Q net's parameters.

  static Extent extent(const Settings& settings) { return {settings.steps(), 1}; }
  static void upload(Port& /*port*/, const Task& /*task*/, const Memory& /*memory*/) {}

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    const CarAgent<Team> agent{team, settings, memory, scratch};
    if (slice.begin == 0) agent.initialize();
    agent.resume();
    for (int step = slice.begin; step < slice.end; ++step) {
      agent.start_episode_if_due(step);
      agent.drive_and_store(agent.exploring_action(step), step);
      const int update = step - settings.batch;
      if (update < 0) continue;
      agent.template sample_batch<kReferenceNextState>(step);
      agent.learn(update);
      agent.copy_target_if_due(update);
    }
    agent.suspend();
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return port.read(memory.net.parameters, settings.net.parameters);
  }
};

}  // namespace tacit
