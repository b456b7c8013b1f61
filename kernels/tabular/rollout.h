// Plays whole episodes of a policy in a finite MDP, and gives their mean discounted return.
// `policy` is [state]. The other arrays are [episode], and a team plays 128 episodes.
#pragma once

#include "envs/finite/mdp_tables.h"
#include "kernels/kernel.h"
#include "nets/totals.h"

namespace tacit {

struct TabularRollout {
  static constexpr const char* kName = "lake-rollout";

  struct Settings {
    Key key;
    MdpSizes sizes;
    int episodes = 0;
    int steps = 0;
    float discount = 0;

    TACIT_INLINE Tiling tiling() const { return {episodes, 128}; }
  };

  struct Task {
    Settings settings;
    const PackedMdp* mdp = nullptr;
    std::span<const std::int32_t> policy;
  };

  struct Memory {
    MdpTables mdp;
    std::int32_t* policy;
    std::int32_t* states;
    float* weights;  // The discount so far; 0 once the episode has ended.
    double* returns;
    double* totals;  // Of each team's returns.

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : mdp(arena, settings.sizes),
          policy(arena.take<std::int32_t>(settings.sizes.states)),
          states(arena.take<std::int32_t>(settings.tiling().padded())),
          weights(arena.take<float>(settings.tiling().padded())),
          returns(arena.take<double>(settings.tiling().padded())),
          totals(arena.take<double>(settings.tiling().teams())) {}
  };
  using Scratch = NoScratch;
  using Result = double;

  static Extent extent(const Settings& settings) {
    return {settings.steps, settings.tiling().teams()};
  }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    memory.mdp.upload(port, *task.mdp);
    port.write(memory.policy, task.policy);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& /*scratch*/, Slice slice) {
    using Real = typename Team::Real;
    using Int = typename Team::Int;
    team.each_lane(settings.tiling().per_team, [&](int offset) {
      const int i = settings.tiling().first(slice) + offset;
      const Int episode = count_from<Int>(i);
      if (slice.begin == 0) {
        const Stream starts{settings.key, Purpose::kEvaluationStart, 0};
        store(memory.states + i, memory.mdp.start(starts.draw(episode).x));
        store(memory.weights + i, splat<Real>(1.0F));
        TotalOf<Real>{}.store_at(memory.returns + i);
      }
      Int state = load<Int>(memory.states + i);
      Real weight = load<Real>(memory.weights + i);
      auto total = TotalOf<Real>::at(memory.returns + i);
      for (int time = slice.begin; time < slice.end && any(weight > 0.0F); ++time) {
        const auto draw = Stream{settings.key, Purpose::kEvaluationStep, time}.draw(episode);
        const auto step = memory.mdp.step(state, gather(memory.policy, state), draw.x);
        total = total.plus(weight * step.reward);
        weight = step.next < 0 ? Real{} : weight * settings.discount;
        state = step.next < 0 ? state : step.next;
      }
      store(memory.states + i, state);
      store(memory.weights + i, weight);
      total.store_at(memory.returns + i);
    });
    if (slice.end < settings.steps) return;
    team.once([&] {
      const int first = settings.tiling().first(slice);
      const int end = minimum(first + settings.tiling().per_team, settings.episodes);
      double total = 0;
      for (int i = first; i < end; ++i) total += memory.returns[i];
      memory.totals[slice.team] = total;
    });
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return port.sum(memory.totals, settings.tiling().teams()) / settings.episodes;
  }
};

}  // namespace tacit
