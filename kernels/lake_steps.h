// Steps any number of agents in a finite MDP, by given or by random actions.
// An agent that enters a terminal state begins again at a start.
#pragma once

#include "envs/mdp_tables.h"
#include "kernels/launch/kernel.h"

namespace tacit {

struct LakeSteps {
  static constexpr const char* kName = "lake-steps";

  struct Settings {
    Key key;
    MdpSizes sizes;
    int agents = 0;
    int steps = 1;
    // Agents then begin at a start and act at random, and the task's arrays are empty.
    bool random_play = false;

    TACIT_INLINE Tiling tiling() const { return {agents, 512}; }
  };

  struct Task {
    Settings settings;
    const PackedMdp* mdp = nullptr;
    std::span<const std::int32_t> states = {}, actions = {};
  };

  struct Memory {
    MdpTables mdp;
    std::int32_t *states, *actions;
    float* rewards;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : mdp(arena, settings.sizes),
          states(arena.take<std::int32_t>(settings.tiling().padded())),
          actions(arena.take<std::int32_t>(settings.tiling().padded())),
          rewards(arena.take<float>(settings.tiling().padded())) {}
  };
  using Scratch = NoScratch;

  struct Result {
    std::vector<std::int32_t> states;
    std::vector<float> rewards;  // Summed over the steps.
  };

  static Extent extent(const Settings& settings) {
    return {settings.steps, settings.tiling().teams()};
  }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    memory.mdp.upload(port, *task.mdp);
    port.write(memory.states, task.states);
    port.write(memory.actions, task.actions);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& /*scratch*/, Slice slice) {
    const int first = settings.tiling().first(slice);
    if (slice.begin == 0) {
      team.each(settings.tiling().per_team, [&](int offset) {
        const int i = first + offset;
        memory.rewards[i] = 0.0F;
        if (!settings.random_play && i < settings.agents) return;
        memory.states[i] = memory.mdp.start(Stream{settings.key, Purpose::kStart, 0}.draw(i).x);
        memory.actions[i] = 0;
      });
    }
    team.each_wide(settings.tiling().per_team, [&]<class Wide>(int offset, Wide /*lanes*/) {
      const int i = first + offset;
      auto state = load<IntOf<Wide>>(memory.states + i);
      Wide rewards = load<Wide>(memory.rewards + i);
      const auto given = load<IntOf<Wide>>(memory.actions + i);
      // A step takes two words, so one draw serves two. What choosing the action leaves of its word
      // chooses the next start.
      const auto take = [&](auto outcome_word, auto action_word) {
        decltype(action_word) rest;
        const IntOf<Wide> chosen =
            to_int(multiply_wide(action_word, to_word(settings.sizes.actions), rest));
        const auto step =
            memory.mdp.step(state, settings.random_play ? chosen : given, outcome_word);
        rewards += step.reward;
        state = step.next;
        if (any(state < 0)) state = state < 0 ? memory.mdp.start(rest) : state;
      };
      for (int pair = slice.begin / 2; 2 * pair < slice.end; ++pair) {
        const auto draw =
            Stream{settings.key, Purpose::kStep, pair}.draw(count_from<IntOf<Wide>>(i));
        if (2 * pair >= slice.begin) take(draw.x, draw.y);
        if (2 * pair + 1 < slice.end) take(draw.z, draw.w);
      }
      store(memory.states + i, state);
      store(memory.rewards + i, rewards);
    });
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return {port.read(memory.states, settings.agents), port.read(memory.rewards, settings.agents)};
  }
};

}  // namespace tacit
