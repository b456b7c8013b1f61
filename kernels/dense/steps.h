// Steps any number of instances of a world, by given or by random actions. A team takes 512.
//
//   instances  [row][instance]  the words of the state, the summed tallies, and the terminations
//   actions    [instance]       the given action, which is repeated at every step
#pragma once

#include "kernels/dense/instances.h"
#include "nets/policy_head.h"

namespace tacit {

template <Environment Env>
struct Steps {
  using State = typename Env::State;
  using Action = ActionOf<Env>;

  // The rows that follow an instance's state.
  enum { kTallies = kStateRows<Env>, kTerminations = kTallies + kTallyRows<Env>, kRows };

  struct Settings {
    Key key;
    Env env;
    int instances = 0;
    int steps = 1;
    // Instances then act at random, from a start and from a new one after each termination. The
    // task's arrays are empty.
    bool random_play = false;

    TACIT_INLINE Tiling tiling() const { return {instances, 512}; }
  };

  struct Task {
    Settings settings;
    std::span<const State> states = {};
    std::span<const Action> actions = {};
  };

  struct Memory {
    Matrix instances;
    Action* actions;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : instances(arena.matrix(kRows, settings.tiling().padded())),
          actions(arena.take<Action>(settings.tiling().padded())) {}
  };

  using Scratch = NoScratch;

  struct Result {
    std::vector<State> states;
    // Summed over the steps. The measures are [measure][instance].
    std::vector<float> rewards, terminations;
    std::vector<std::vector<float>> measures;
  };

  static Extent extent(const Settings& settings) {
    return {settings.steps, settings.tiling().teams()};
  }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    if (task.settings.random_play) return;
    std::vector<float> words(std::size_t{kStateRows<Env>} * memory.instances.stride);
    const Matrix rows{words.data(), memory.instances.columns, memory.instances.stride};
    // The columns that fill the last tile repeat the last instance.
    for (int i = 0; i < rows.columns; ++i)
      store_state<Env, float>(rows, i, task.states[minimum(i, task.settings.instances - 1)]);
    std::vector<Action> actions(task.actions.begin(), task.actions.end());
    actions.resize(rows.columns);
    port.write(memory.instances.data, words);
    port.write(memory.actions, actions);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& /*scratch*/, Slice slice) {
    const int first = settings.tiling().first(slice);
    const int count = settings.tiling().per_team;
    const Matrix& instances = memory.instances;
    const Env env = settings.env;
    if (slice.begin == 0) {
      each_of(team, count, [&]<class Real>(int offset, Real /*lanes*/) {
        const int i = first + offset;
        for (int row = kTallies; row < kRows; ++row) store(instances.at(row, i), Real{});
        if (!settings.random_play) return;
        RandomOf<Real> random({settings.key, Purpose::kStart, 0}, i);
        store_state<Env, Real>(instances, i, env.reset(random));
        store(memory.actions + i, ActionOf<Env, Real>{});
      });
    }
    const auto play = [&]<class Real>(int offset, Real /*lanes*/) {
      const int i = first + offset;
      auto state = load_state<Env, Real>(instances, i);
      Real sums[kTallyRows<Env>];
      TACIT_UNROLL
      for (int row = 0; row < kTallyRows<Env>; ++row)
        sums[row] = load<Real>(instances.at(kTallies + row, i));
      const auto given = load<ActionOf<Env, Real>>(memory.actions + i);
      for (int time = slice.begin; time < slice.end; ++time) {
        RandomOf<Real> random({settings.key, Purpose::kStep, time}, i);
        const ActionOf<Env, Real> action =
            settings.random_play ? Categorical<Real>::at_random(random, Env::kActions) : given;
        const auto outcome = env.step(state, action, random);
        TACIT_UNROLL
        for (int row = 0; row < kTallyRows<Env>; ++row) sums[row] += tally_of<Env>(outcome, row);
        if constexpr (Terminates<Env>) {
          if (!any(outcome.terminated)) continue;
          add(instances.at(kTerminations, i), outcome.terminated ? splat<Real>(1.0F) : Real{});
          if (settings.random_play)
            state = state_where<Real>(outcome.terminated, env.reset(random), state);
        }
      }
      store_state<Env, Real>(instances, i, state);
      TACIT_UNROLL
      for (int row = 0; row < kTallyRows<Env>; ++row)
        store(instances.at(kTallies + row, i), sums[row]);
    };
    each_of(team, count, play);
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    const Matrix& instances = memory.instances;
    const auto row_of = [&](int row) { return port.read(instances.at(row), settings.instances); };
    Result result{{}, row_of(kTallies), row_of(kTerminations), {}};
    for (int i = 0; i < kMeasureCount<Env>; ++i)
      result.measures.push_back(row_of(kTallies + 1 + i));
    std::vector<float> words =
        port.read(instances.data, std::size_t{kStateRows<Env>} * instances.stride);
    const Matrix rows{words.data(), instances.columns, instances.stride};
    result.states.resize(settings.instances);
    for (int i = 0; i < settings.instances; ++i) result.states[i] = load_state<Env, float>(rows, i);
    return result;
  }

 private:
  template <class Team, class Body>
  TACIT_TEAM static void each_of(Team team, int count, Body body) {
    if constexpr (StepsOverLanes<Env>) {
      team.each_wide(count, body);
    } else {
      team.each(count, [&](int i) { body(i, 0.0F); });
    }
  }
};

}  // namespace tacit
