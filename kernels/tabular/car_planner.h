// Relative value iteration on the car's grid, on the reward less lambda times the KL against A.
//
// A step's outcome depends on the position and the new velocity alone. A sweep therefore finds, per
// position, the worth of each new velocity, and smooths that row with each action's noise.
//
//   values   [2][position][velocity]   a sweep reads one table and writes the other
//   worth    [position][new velocity]  for 8 positions, with `reach` more columns at each end
//   chances  [position][action][tap]   of the new velocity, velocity + shift + tap
#pragma once

#include "envs/paper_car_grid.h"
#include "envs/paper_car_kl.h"
#include "kernels/kernel.h"
#include "nets/mlp.h"

namespace tacit {

struct CarPlanner {
  static constexpr const char* kName = "car-planner";
  static constexpr bool kTakesWideBlocks = true;
  static constexpr int kRowsPerTile = 8;

  struct Settings {
    car::Physics physics;
    car::RewardWeights reward;
    float lambda = 0;
    float discount = 1;
    float damping = 1;    // The share of a backup that is taken. Below 1, cycles die out.
    float tolerance = 0;  // It stops once all values change by the same amount, to within this.
    int sweeps = 0;
    int taps = 0;   // Velocities that the noise can reach.
    int reach = 0;  // The most cells by which a step can change the velocity; a multiple of 8.

    TACIT_INLINE int row_floats() const { return car::grid::kStride + 2 * reach; }
  };

  // Per position and action: the least change of velocity, in cells, and the chance of each change
  // from there up.
  struct Noise {
    std::vector<std::int32_t> shifts;
    std::vector<float> chances;
  };

  struct Task {
    Settings settings;
    const Noise* noise = nullptr;
    std::span<const std::int32_t> reference = {};  // A's policy, where lambda is above 0.
  };

  struct Memory {
    std::int32_t* shifts;
    float* chances;
    std::int32_t* policy;  // A's at first, and the result at the end.
    float* penalties;      // [action][state]
    float* values;
    std::int32_t* actions;
    std::int64_t* unsettled;  // Counts the lanes whose change was unlike the anchor's.
    float* anchor_change;
    std::int32_t* sweeps_taken;  // 0 until it has converged.

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : shifts(arena.take<std::int32_t>(kPairs)),
          chances(arena.take<float>(std::size_t{kPairs} * settings.taps)),
          policy(arena.take<std::int32_t>(car::grid::kPolicyWords)),
          penalties(arena.take<float>(std::size_t{car::kActions} * car::grid::kStates)),
          values(arena.take<float>(std::size_t{2} * car::grid::kStates)),
          actions(arena.take<std::int32_t>(car::grid::kStates)),
          unsettled(arena.take<std::int64_t>(1)),
          anchor_change(arena.take<float>(1)),
          sweeps_taken(arena.take<std::int32_t>(1)) {}
  };

  struct Scratch {
    Matrix worth;  // The added columns repeat the end ones, since velocities are clipped.

    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : worth(arena.matrix(kRowsPerTile, settings.row_floats())) {}
  };

  struct Result {
    std::vector<std::int32_t> policy;
    std::vector<float> values;  // Up to a constant.
    int sweeps = 0;
    bool converged = false;
  };

  static Extent extent(const Settings& settings) { return {settings.sweeps, 1}; }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    port.write(memory.shifts, task.noise->shifts);
    port.write(memory.chances, task.noise->chances);
    port.write(memory.policy, task.reference);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    if (slice.begin == 0) initialize(team, settings, memory);
    if (*memory.sweeps_taken > 0) return;
    for (int sweep = slice.begin; sweep < slice.end; ++sweep) {
      const std::int64_t unsettled = *memory.unsettled;
      const float* old = table(memory, sweep);
      float* fresh = table(memory, sweep + 1);
      for (int first = 0; first < car::grid::kPositions; first += kRowsPerTile) {
        const int rows = minimum(kRowsPerTile, car::grid::kPositions - first);
        find_worth(team, settings, scratch, old, first, rows);
        back_up(team, settings, memory, scratch, old, fresh, first, rows);
      }
      const bool converged = *memory.unsettled == unsettled;
      team.once([&] {
        *memory.anchor_change = fresh[kAnchor];
        if (converged) *memory.sweeps_taken = sweep + 1;
      });
      if (converged || sweep + 1 == settings.sweeps) return pack_policy(team, memory);
    }
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    const int taken = port.read(memory.sweeps_taken, 1)[0];
    const int sweeps = taken > 0 ? taken : settings.sweeps;
    std::vector<float> tables[] = {port.read(table(memory, 0), car::grid::kStates),
                                   port.read(table(memory, 1), car::grid::kStates)};
    return {port.read(memory.policy, car::grid::kPolicyWords), std::move(tables[sweeps % 2]),
            sweeps, taken > 0};
  }

 private:
  static constexpr int kPairs = car::grid::kPositions * car::kActions;
  static constexpr int kMiddlePosition = car::grid::kPositions / 2;
  static constexpr int kMiddleVelocity = car::grid::kVelocities / 2;
  // Values are kept relative to this state's: at rest on the valley's floor.
  static constexpr int kAnchor = kMiddlePosition * car::grid::kStride + kMiddleVelocity;

  TACIT_INLINE static float* table(const Memory& memory, int sweep) {
    return memory.values + sweep % 2 * car::grid::kStates;
  }

  template <class Team>
  TACIT_TEAM static void initialize(Team team, const Settings& settings, const Memory& memory) {
    using namespace car::grid;
    team.each(kStates, [&](int cell) {
      const car::State<float> state{to_real(cell / kStride - kMiddlePosition) * kSpacing,
                                    to_real(cell % kStride - kMiddleVelocity) * kSpacing};
      memory.values[cell] = 0;
      TACIT_UNROLL_NEVER
      for (int own = 0; own < car::kActions; ++own) {
        memory.penalties[own * kStates + cell] =
            settings.lambda > 0
                ? settings.lambda * static_cast<float>(car::step_kl(
                                        settings.physics, state.position, state.velocity, own,
                                        action(memory.policy, state)))
                : 0.0F;
      }
    });
    team.once([&] {
      *memory.unsettled = 0;
      *memory.anchor_change = 0;
      *memory.sweeps_taken = 0;
    });
  }

  template <class Team>
  TACIT_TEAM static void find_worth(Team team, const Settings& settings, const Scratch& scratch,
                                    const float* values, int first, int rows) {
    using namespace car::grid;
    const auto limit = []<class Int>(Int value, int size) {
      return minimum(maximum(value, splat<Int>(-size)), splat<Int>(size));
    };
    const float anchor = values[kAnchor];
    team.each_cell(
        rows, settings.row_floats(), [&]<class Wide>(int row, int column, Wide /*lanes*/) {
          const IntOf<Wide> velocity = limit(
              count_from<IntOf<Wide>>(column - settings.reach - kMiddleVelocity), kMiddleVelocity);
          const IntOf<Wide> position =
              limit(velocity + (first + row - kMiddlePosition), kMiddlePosition);
          const auto crashed = magnitude(position) == kMiddlePosition;
          const IntOf<Wide> next = (position + kMiddlePosition) * kStride + kMiddleVelocity +
                                   (crashed ? -velocity : velocity);
          const car::Step<Wide> step{{Wide{}, to_real(velocity) * kSpacing},
                                     crashed ? splat<Wide>(1.0F) : Wide{}};
          store(scratch.worth.at(row, column),
                car::reward(settings.reward, step) +
                    settings.discount * (gather(values, next) - anchor));
        });
  }

  template <class Team>
  TACIT_TEAM static void back_up(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, const float* old, float* fresh, int first,
                                 int rows) {
    using namespace car::grid;
    const float anchor = old[kAnchor];
    const float expected_change = *memory.anchor_change;
    const int taps = settings.taps;
    team.each_cell(rows, kStride, [&]<class Wide>(int row, int column, Wide /*lanes*/) {
      const int cell = (first + row) * kStride + column;
      const int pair = (first + row) * car::kActions;
      const float* worth[car::kActions];
      Wide sums[car::kActions];
      TACIT_UNROLL
      for (int a = 0; a < car::kActions; ++a) {
        worth[a] = scratch.worth.at(row, column + settings.reach + memory.shifts[pair + a]);
        sums[a] = Wide{};
      }
      const float* chances = memory.chances + pair * taps;
      for (int tap = 0; tap < taps; ++tap) {
        TACIT_UNROLL
        for (int a = 0; a < car::kActions; ++a) {
          sums[a] += chances[a * taps + tap] * load<Wide>(worth[a] + tap);
        }
      }
      Greedy<Wide> best{IntOf<Wide>{}, splat<Wide>(-kInfinity)};
      TACIT_UNROLL
      for (int a = 0; a < car::kActions; ++a) {
        const Wide value = sums[a] - load<Wide>(memory.penalties + (a * kStates + cell));
        best = {value > best.value ? splat<IntOf<Wide>>(a) : best.action,
                maximum(value, best.value)};
      }
      const Wide before = load<Wide>(old + cell) - anchor;
      const Wide change = settings.damping * (best.value - before);
      store(fresh + cell, before + change);
      store(memory.actions + cell, best.action);
      // The second term allows for rounding. A NaN never settles.
      const auto settled =
          magnitude(change - expected_change) <= settings.tolerance + 2e-6F * magnitude(before);
      if (any(!settled)) team.add(*memory.unsettled, 1);
    });
  }

  template <class Team>
  TACIT_TEAM static void pack_policy(Team team, const Memory& memory) {
    using namespace car::grid;
    team.each(kPolicyWords, [&](int word) {
      std::uint32_t bits = 0;
      for (int i = 0; i < kActionsPerWord; ++i) {
        bits |= to_word(memory.actions[word * kActionsPerWord + i]) << (2 * i);
      }
      memory.policy[word] = to_int(bits);
    });
  }
};

}  // namespace tacit
