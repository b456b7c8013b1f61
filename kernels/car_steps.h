// Steps any number of cars, held as a structure of arrays, by given or by random actions.
#pragma once

#include "envs/mountain_car.h"
#include "kernels/launch/kernel.h"

namespace tacit {

struct CarSteps {
  static constexpr const char* kName = "car-steps";

  struct Settings {
    Key key;
    car::Physics physics;
    car::RewardWeights reward;
    int cars = 0;
    int steps = 1;
    // Cars then begin at a start and act at random, and the task's arrays are empty.
    bool random_play = false;

    TACIT_INLINE Tiling tiling() const { return {cars, 512}; }
  };

  struct Task {
    Settings settings;
    std::span<const float> positions = {}, velocities = {};
    std::span<const std::int32_t> actions = {};
  };

  struct Memory {
    float *positions, *velocities, *rewards, *crashes;
    std::int32_t* actions;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : positions(arena.take<float>(settings.tiling().padded())),
          velocities(arena.take<float>(settings.tiling().padded())),
          rewards(arena.take<float>(settings.tiling().padded())),
          crashes(arena.take<float>(settings.tiling().padded())),
          actions(arena.take<std::int32_t>(settings.tiling().padded())) {}
  };
  using Scratch = NoScratch;

  struct Result {
    std::vector<float> positions, velocities;
    std::vector<float> rewards, crashes;  // Summed over the steps.
  };

  static Extent extent(const Settings& settings) {
    return {settings.steps, settings.tiling().teams()};
  }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    port.write(memory.positions, task.positions);
    port.write(memory.velocities, task.velocities);
    port.write(memory.actions, task.actions);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& /*scratch*/, Slice slice) {
    const int first = settings.tiling().first(slice);
    if (slice.begin == 0) {
      team.each(settings.tiling().per_team, [&](int offset) {
        const int i = first + offset;
        memory.rewards[i] = memory.crashes[i] = 0.0F;
        if (!settings.random_play && i < settings.cars) return;
        const auto state = car::start(Stream{settings.key, Purpose::kStart, 0}.draw(i).x);
        memory.positions[i] = state.position;
        memory.velocities[i] = state.velocity;
        memory.actions[i] = 0;
      });
    }
    const car::Dynamics dynamics(settings.physics);
    team.each_wide(settings.tiling().per_team, [&]<class Wide>(int offset, Wide /*lanes*/) {
      const int i = first + offset;
      car::State<Wide> state{load<Wide>(memory.positions + i), load<Wide>(memory.velocities + i)};
      Wide rewards = load<Wide>(memory.rewards + i);
      Wide crashes = load<Wide>(memory.crashes + i);
      const auto given = load<IntOf<Wide>>(memory.actions + i);
      for (int time = slice.begin; time < slice.end; ++time) {
        const auto draw =
            Stream{settings.key, Purpose::kStep, time}.draw(count_from<IntOf<Wide>>(i));
        const IntOf<Wide> action =
            settings.random_play ? uniform_below(draw.z, car::kActions) : given;
        const auto step = car::step(dynamics, state, action, normal_pair(draw.x, draw.y).first);
        state = step.next;
        rewards += car::reward(settings.reward, step);
        crashes += step.crashed;
      }
      store(memory.positions + i, state.position);
      store(memory.velocities + i, state.velocity);
      store(memory.rewards + i, rewards);
      store(memory.crashes + i, crashes);
    });
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return {port.read(memory.positions, settings.cars), port.read(memory.velocities, settings.cars),
            port.read(memory.rewards, settings.cars), port.read(memory.crashes, settings.cars)};
  }
};

}  // namespace tacit
