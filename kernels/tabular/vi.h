// Value iteration in a finite MDP, in float64, with noise on the reward or on every backup.
//
//   rewards, q_values    [row]      row = state * actions + action
//   next, probabilities  [outcome]  a row has the outcomes from row_starts[row] to the next row's
//   values               [state]
#pragma once

#include "core/random.h"
#include "envs/finite/mdp_rows.h"
#include "kernels/kernel.h"

namespace tacit {

struct TabularVi {
  static constexpr const char* kName = "lake-vi";
  static constexpr int kSweepsPerStep = 16;

  struct Settings {
    Key key;
    int states = 0;
    int actions = 0;
    int outcomes = 0;
    double discount = 0;
    RewardForm reward_form = RewardForm::kPerState;
    double reward_noise = 0;  // The deviation on each number of the reward, drawn once.
    double backup_noise = 0;  // The deviation on each Q-value, drawn at every sweep.
    int sweeps = 0;
    // Above 0, it stops early once no value moves by more than this share of its size, or of
    // `reward_size`.
    double tolerance = 0;
    double reward_size = 1;

    TACIT_INLINE int rows() const { return states * actions; }
  };

  struct Task {
    Settings settings;
    const MdpRows* mdp = nullptr;
  };

  struct Memory {
    std::int32_t *row_starts, *next;
    double *probabilities, *rewards, *q_values, *values;
    std::int64_t* moves;  // Counts the values that were seen to move.
    std::int32_t* converged;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : row_starts(arena.take<std::int32_t>(settings.rows() + 1)),
          next(arena.take<std::int32_t>(settings.outcomes)),
          probabilities(arena.take<double>(settings.outcomes)),
          rewards(arena.take<double>(settings.rows())),
          q_values(arena.take<double>(settings.rows())),
          values(arena.take<double>(settings.states)),
          moves(arena.take<std::int64_t>(1)),
          converged(arena.take<std::int32_t>(1)) {}
  };

  struct Scratch {
    double* values;  // Two tables: a sweep reads one and writes the other.

    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : values(arena.take<double>(std::size_t{2} * settings.states)) {}
  };

  // Both tables are [state][action], noise included. An action that a state lacks has 0.
  struct Result {
    std::vector<double> q_values, rewards;
    bool converged = false;
  };

  static Extent extent(const Settings& settings) {
    return {divide_up(settings.sweeps, kSweepsPerStep), 1};
  }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    port.write(memory.row_starts, task.mdp->row_starts);
    port.write(memory.next, task.mdp->next);
    port.write(memory.probabilities, task.mdp->probabilities);
    port.write(memory.rewards, task.mdp->rewards);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    if (slice.begin == 0) initialize(team, settings, memory, scratch);
    if (*memory.converged != 0) return;
    // A step has an even number of sweeps, so each begins at the first table.
    team.each(settings.states, [&](int state) { scratch.values[state] = memory.values[state]; });
    for (int step = slice.begin; step < slice.end; ++step) {
      const std::int64_t moves = *memory.moves;
      const int first = step * kSweepsPerStep;
      for (int i = 0; i < kSweepsPerStep && first + i < settings.sweeps; ++i) {
        sweep(team, settings, memory, scratch, first + i, i + 1 == kSweepsPerStep);
      }
      if (settings.tolerance > 0 && first + kSweepsPerStep <= settings.sweeps &&
          *memory.moves == moves) {
        team.once([&] { *memory.converged = 1; });
        return;
      }
    }
    team.each(settings.states, [&](int state) { memory.values[state] = scratch.values[state]; });
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return {port.read(memory.q_values, settings.rows()), port.read(memory.rewards, settings.rows()),
            port.read(memory.converged, 1)[0] != 0};
  }

 private:
  TACIT_INLINE static double normal(const Stream& stream, int index) {
    const auto draw = stream.draw(index);
    return normal_pair(draw.x, draw.y).first;
  }

  TACIT_INLINE static double expected(const Memory& memory, int row, const double* per_state) {
    double sum = 0;
    for (int i = memory.row_starts[row]; i < memory.row_starts[row + 1]; ++i) {
      sum += memory.probabilities[i] * per_state[memory.next[i]];
    }
    return sum;
  }

  TACIT_INLINE static bool is_empty(const Memory& memory, int row) {
    return memory.row_starts[row] == memory.row_starts[row + 1];
  }

  template <class Team>
  TACIT_TEAM static void initialize(Team team, const Settings& settings, const Memory& memory,
                                    const Scratch& scratch) {
    const Stream stream{settings.key, Purpose::kRewardNoise, 0};
    team.each(settings.states, [&](int state) {
      memory.values[state] = 0;
      scratch.values[state] = normal(stream, state);
    });
    team.each(settings.rows(), [&](int row) {
      memory.q_values[row] = 0;
      if (is_empty(memory, row)) return;
      memory.rewards[row] += settings.reward_noise * (settings.reward_form == RewardForm::kPerState
                                                          ? expected(memory, row, scratch.values)
                                                          : normal(stream, row));
    });
    team.once([&] {
      *memory.moves = 0;
      *memory.converged = 0;
    });
  }

  // Values come from the noisy Q-values alone, so each sweep is one Gaussian mechanism.
  template <class Team>
  TACIT_TEAM static void sweep(Team team, const Settings& settings, const Memory& memory,
                               const Scratch& scratch, int number, bool counts_moves) {
    const double* old = scratch.values + number % 2 * settings.states;
    double* fresh = scratch.values + (1 - number % 2) * settings.states;
    const Stream stream{settings.key, Purpose::kBackupNoise, number};
    const int actions = settings.actions;
    const double discount = settings.discount;
    const double noise = settings.backup_noise;
    team.each(settings.states, [&](int state) {
      const int first = state * actions;
      double best = 0;
      for (int row = first; row < first + actions; ++row) {
        if (is_empty(memory, row)) continue;
        double value = memory.rewards[row] + discount * expected(memory, row, old);
        if (noise > 0) value += noise * normal(stream, row);
        memory.q_values[row] = value;
        const bool is_first = memory.row_starts[row] == memory.row_starts[first];
        best = is_first ? value : maximum(value, best);
      }
      fresh[state] = best;
      if (counts_moves &&
          fabs(best - old[state]) > settings.tolerance * (fabs(best) + settings.reward_size)) {
        team.add(*memory.moves, 1);
      }
    });
  }
};

}  // namespace tacit
