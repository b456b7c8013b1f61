// A finite MDP as kernels sample it: flat tables, and a step that is a pure function over lanes.
#pragma once

#include <cstdint>
#include <vector>

#include "core/arena.h"
#include "core/random.h"
#include "envs/finite/mdp.h"

namespace tacit {

struct MdpSizes {
  int states = 0;
  int actions = 0;
  int live_states = 0;  // Those that are not terminal.
  int outcomes = 0;
  bool nearly_certain = false;  // Almost every step has its likeliest outcome.
  int gaps = 0;                 // The actions that live states lack.
};

// What a net's output becomes for an action that its state lacks. Noise is lost in its rounding.
constexpr float kBarred = -1e30F;

// A row's first and likeliest outcome again, so that a single load mostly decides a step.
struct alignas(16) RowHead {
  std::uint32_t threshold;
  std::int32_t next;
  float reward;
  std::int32_t outcome;
};

// The host's copy. Row state * actions + action lists that pair's outcomes, and one last row lists
// the starts. A row is sampled by walking it until a threshold is no longer below a random word.
struct PackedMdp {
  MdpSizes sizes;
  std::vector<std::int32_t> row_starts;
  std::vector<RowHead> heads;
  std::vector<std::uint32_t> thresholds;
  std::vector<std::int32_t> next;  // Bitwise negated where that state is terminal.
  std::vector<float> rewards;
  std::vector<std::int32_t> live_states;
  std::vector<std::int32_t> gaps;  // Their rows, which are empty.

  explicit PackedMdp(const Mdp& mdp);
};

template <class Int>
struct MdpStep {
  Int next;  // Negative where the episode has ended; the state is then ~next.
  RealOf<Int> reward;
};

struct MdpTables {
  MdpSizes sizes;
  std::int32_t* row_starts;
  RowHead* heads;
  std::uint32_t* thresholds;
  std::int32_t* next;
  float* rewards;
  std::int32_t* live_states;  // The rows of the gaps follow them.

  TACIT_INLINE MdpTables(Arena& arena, const MdpSizes& sizes)
      : sizes(sizes),
        row_starts(arena.take<std::int32_t>(sizes.states * sizes.actions + 1)),
        heads(arena.take<RowHead>(sizes.states * sizes.actions + 1)),
        thresholds(arena.take<std::uint32_t>(sizes.outcomes)),
        next(arena.take<std::int32_t>(sizes.outcomes)),
        rewards(arena.take<float>(sizes.outcomes)),
        live_states(arena.take<std::int32_t>(sizes.live_states + sizes.gaps)) {}

  template <class Port>
  void upload(Port& port, const PackedMdp& packed) const {
    port.write(row_starts, packed.row_starts);
    port.write(heads, packed.heads);
    port.write(thresholds, packed.thresholds);
    port.write(next, packed.next);
    port.write(rewards, packed.rewards);
    port.write(live_states, packed.live_states);
    if (sizes.gaps > 0) port.write(live_states + sizes.live_states, packed.gaps);
  }

  // `outputs` is [action][state].
  template <class Team>
  TACIT_TEAM void bar_gaps(Team team, const Matrix& outputs) const {
    if (sizes.gaps == 0) return;
    team.each(sizes.gaps, [&](int gap) {
      const int row = live_states[sizes.live_states + gap];
      *outputs.at(row % sizes.actions, row / sizes.actions) = kBarred;
    });
  }

  // A random action is drawn below this, before its state is known.
  TACIT_INLINE int tickets() const { return sizes.gaps == 0 ? sizes.actions : 1 << 30; }

  // Each action that the state has is as likely.
  TACIT_INLINE int action_for(int state, int ticket) const {
    if (sizes.gaps == 0) return ticket;
    const std::int32_t* starts = row_starts + state * sizes.actions;
    int count = 0;
    TACIT_UNROLL_NEVER
    for (int action = 0; action < sizes.actions; ++action)
      count += starts[action] < starts[action + 1] ? 1 : 0;
    int action = -1;
    TACIT_UNROLL_NEVER
    for (int left = uniform_below(to_word(ticket) << 2U, count); left >= 0;) {
      ++action;
      left -= starts[action] < starts[action + 1] ? 1 : 0;
    }
    return action;
  }

  // `state` must have that action.
  template <class Int, class Word>
  TACIT_INLINE MdpStep<Int> step(Int state, Int action, Word word) const {
    const Int row = state * sizes.actions + action;
    Int outcome;
    if constexpr (sizeof(Int) > sizeof(int)) {
      if (sizes.nearly_certain) return step_lane_by_lane(row, word);
      outcome = pick(gather(row_starts, row), word);
    } else {
      const RowHead head = heads[row];
      if (word <= head.threshold) return {head.next, head.reward};
      outcome = pick(head.outcome + 1, word);
    }
    return {gather(next, outcome), gather(rewards, outcome)};
  }

  template <class Word>
  TACIT_INLINE auto start(Word word) const {
    using Int = decltype(to_int(word));
    const int first = row_starts[sizes.states * sizes.actions];
    if (has_one_start()) return splat<Int>(next[first]);
    return gather(next, pick(splat<Int>(first), word));
  }

  // The state after a step to `entered`: a new start where the episode has ended.
  template <class Int, class Word>
  TACIT_INLINE Int continued(Int entered, Word word) const {
    // With one start, choosing costs less than a branch that cannot be predicted.
    if (!has_one_start() && !any(entered < 0)) return entered;
    return entered < 0 ? start(word) : entered;
  }

  template <class Word>
  TACIT_INLINE auto any_live_state(Word word) const {
    return gather(live_states, uniform_below(word, sizes.live_states));
  }

 private:
  TACIT_INLINE bool has_one_start() const {
    return row_starts[sizes.states * sizes.actions] + 1 == sizes.outcomes;
  }

  // Where its branch can be predicted, this beats a chain of four gathers.
  template <class Int, class Word>
  TACIT_INLINE MdpStep<Int> step_lane_by_lane(Int row, Word word) const {
    constexpr int kCount = kLanesOf<Int>;
    std::int32_t rows[kCount];
    std::uint32_t words[kCount];
    std::int32_t entered[kCount];
    float paid[kCount];
    store(rows, row);
    store(words, word);
    TACIT_UNROLL_BY_4
    for (int lane = 0; lane < kCount; ++lane) {
      std::ptrdiff_t outcome = row_starts[rows[lane]];
      while (__builtin_expect(words[lane] > thresholds[outcome], 0)) ++outcome;
      entered[lane] = next[outcome];
      paid[lane] = rewards[outcome];
    }
    return {load<Int>(entered), load<RealOf<Int>>(paid)};
  }

  template <class Int, class Word>
  TACIT_INLINE Int pick(Int outcome, Word word) const {
    while (true) {
      const auto beyond = word > gather(thresholds, outcome);
      if (!any(beyond)) return outcome;
      outcome = beyond ? outcome + 1 : outcome;
    }
  }
};

}  // namespace tacit
