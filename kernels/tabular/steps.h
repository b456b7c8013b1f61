// Steps any number of agents in a finite MDP, by given or by random actions.
// An agent that enters a terminal state begins again at a start. The arrays are [agent]. A team
// takes 512 agents, and its lane i takes agents i, i + 128, i + 256 and i + 384 of those.
#pragma once

#include "envs/finite/mdp_tables.h"
#include "kernels/kernel.h"

namespace tacit {

struct TabularSteps {
  static constexpr const char* kName = "lake-steps";
  static constexpr int kInterleaved = 4;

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
    // A step is a chain of look-ups, so each lane takes several agents in turn to fill the waits.
    const int spacing = settings.tiling().per_team / kInterleaved;
    team.each_wide(spacing, [&]<class Wide>(int offset, Wide /*lanes*/) {
      using Int = IntOf<Wide>;
      const auto agent = [&](int k) { return first + offset + k * spacing; };
      Int states[kInterleaved];
      Int given[kInterleaved];
      Wide rewards[kInterleaved];
      TACIT_UNROLL
      for (int k = 0; k < kInterleaved; ++k) {
        states[k] = load<Int>(memory.states + agent(k));
        given[k] = load<Int>(memory.actions + agent(k));
        rewards[k] = load<Wide>(memory.rewards + agent(k));
      }
      // A step takes two words, so one draw serves two steps. The action takes the high half of
      // action_word * actions, and the low half chooses the next start.
      const auto take = [&](int k, auto outcome_word, auto action_word) TACIT_INLINE_LAMBDA {
        decltype(action_word) rest;
        const Int chosen =
            to_int(multiply_wide(action_word, to_word(settings.sizes.actions), rest));
        const auto step =
            memory.mdp.step(states[k], settings.random_play ? chosen : given[k], outcome_word);
        rewards[k] += step.reward;
        states[k] = memory.mdp.continued(step.next, rest);
      };
      for (int pair = slice.begin / 2; 2 * pair < slice.end; ++pair) {
        const Stream stream{settings.key, Purpose::kStep, pair};
        decltype(stream.counter(Int{})) draws[kInterleaved];
        TACIT_UNROLL
        for (int k = 0; k < kInterleaved; ++k) draws[k] = stream.counter(count_from<Int>(agent(k)));
        philox(draws, settings.key);
        TACIT_UNROLL
        for (int k = 0; k < kInterleaved; ++k) {
          if (2 * pair >= slice.begin) take(k, draws[k].x, draws[k].y);
        }
        TACIT_UNROLL
        for (int k = 0; k < kInterleaved; ++k) {
          if (2 * pair + 1 < slice.end) take(k, draws[k].z, draws[k].w);
        }
      }
      TACIT_UNROLL
      for (int k = 0; k < kInterleaved; ++k) {
        store(memory.states + agent(k), states[k]);
        store(memory.rewards + agent(k), rewards[k]);
      }
    });
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return {port.read(memory.states, settings.agents), port.read(memory.rewards, settings.agents)};
  }
};

}  // namespace tacit
