// Many instances of a world side by side. Each is a column of a matrix, with a row for each word of
// its state. `Real` says how many neighbours are handled at once.
#pragma once

#include "envs/any_world.h"
#include "kernels/kernel.h"
#include "nets/totals.h"

namespace tacit {

// Instances that take a step together.
struct InstanceGroup {
  int first, count;
};

// The row of each float of a transition, in a matrix with a column per transition. The states are
// as nets see them, and the next state follows the state.
struct TransitionFields {
  int state, next_state, action, reward;
  int terminated;  // Only in a world that terminates.
  int penalty;     // The first of the penalty's own.
  int count;
};

template <class Env, class Real>
struct StateOver {
  using Type = typename Env::template StateOf<Real>;
};
template <class Env>
struct StateOver<Env, float> {
  using Type = typename Env::State;
};
template <class Env, class Real>
using StateOf = typename StateOver<Env, Real>::Type;

template <class Env, class Real>
TACIT_INLINE StateOf<Env, Real> load_state(const Matrix& instances, int column) {
  Real words[kStateRows<Env>];
  TACIT_UNROLL
  for (int row = 0; row < kStateRows<Env>; ++row)
    words[row] = load<Real>(instances.at(row, column));
  StateOf<Env, Real> state;
  memcpy(static_cast<void*>(&state), words, sizeof(state));
  return state;
}

template <class Env, class Real, class State>
TACIT_INLINE void store_state(const Matrix& instances, int column, const State& state) {
  Real words[kStateRows<Env>] = {};
  memcpy(words, &state, sizeof(state));
  TACIT_UNROLL
  for (int row = 0; row < kStateRows<Env>; ++row) store(instances.at(row, column), words[row]);
}

// Only an AnyWorld may hold a user's code, which must not meet the lanes that are not in use.
template <class Env, class Real, class Action>
TACIT_INLINE auto step_where([[maybe_unused]] FlagOf<Real> active, const Env& env,
                             StateOf<Env, Real>& state, const Action& action,
                             RandomOf<Real>& random) {
  if constexpr (kIsAnyWorld<Env>) {
    return env.step(state, action, random, active);
  } else {
    return env.step(state, action, random);
  }
}

// Lane by lane, the first state where the flag is set and else the second.
template <class Real, class State>
TACIT_INLINE State state_where(FlagOf<Real> flag, const State& first, State second) {
  if constexpr (std::is_same_v<Real, float>) {
    return flag ? first : second;
  } else {
    constexpr int kWords = sizeof(State) / sizeof(Real);
    Real words[2][kWords];
    memcpy(words[0], &first, sizeof(State));
    memcpy(words[1], &second, sizeof(State));
    TACIT_UNROLL
    for (int i = 0; i < kWords; ++i) words[1][i] = flag ? words[0][i] : words[1][i];
    memcpy(static_cast<void*>(&second), words[1], sizeof(State));
    return second;
  }
}

// What is summed over steps: the reward, and then each measure.
template <class Env>
constexpr int kTallyRows = 1 + kMeasureCount<Env>;

// The rows from here on stay 0.
template <class Env>
constexpr int kUsedTallyRows = kTallyRows<Env>;
template <class... Worlds>
constexpr int kUsedTallyRows<OneOf<Worlds...>> = 1 + OneOf<Worlds...>::kUsedMeasures;

template <class Env, class StepOutcome>
TACIT_INLINE auto tally_of(const StepOutcome& outcome, [[maybe_unused]] int row) {
  static_assert(kMeasureCount<Env> <= kMaxMeasures);
  if constexpr (kMeasureCount<Env> != 0) {
    if (row > 0) return outcome.measures[row - 1];
  }
  return outcome.reward;
}

// All are read before any is written, so that a GPU waits for its memory once.
template <class Env, class StepOutcome>
TACIT_INLINE void add_tallies(const Totals& totals, int first_row, int column,
                              const StepOutcome& outcome) {
  using Total = TotalOf<decltype(outcome.reward)>;
  Total sums[kUsedTallyRows<Env>];
  TACIT_UNROLL
  for (int row = 0; row < kUsedTallyRows<Env>; ++row) {
    sums[row] = Total::at(totals.at(first_row + row, column)).plus(tally_of<Env>(outcome, row));
  }
  TACIT_UNROLL
  for (int row = 0; row < kUsedTallyRows<Env>; ++row)
    sums[row].store_at(totals.at(first_row + row, column));
}

// Calls body(i, lanes), where the type of `lanes` says how many instances it takes from i on.
template <class Env, class Team, class Body>
TACIT_TEAM void each_instance(Team team, int count, Body body) {
  if constexpr (StepsOverLanes<Env>) {
    team.each_lane(count, [&](int i) { body(i, typename Team::Real{}); });
  } else {
    team.each(count, [&](int i) { body(i, 0.0F); });
  }
}

}  // namespace tacit
