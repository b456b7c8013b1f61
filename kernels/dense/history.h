// A short memory of what an eavesdropper has seen of an episode, as inputs for a net.
//
//   rows  [row][instance]  the clock, and then a group of `viewed` rows for each of: the view, its
//                          last `changes` changes, a quick running mean, and a slow one
#pragma once

#include "kernels/dense/intake.h"

namespace tacit {

struct ViewHistory {
  static constexpr int kClockRows = 3;  // The share of a period that has passed, and its phase.

  int viewed = 0;   // 0 keeps no history.
  int changes = 0;  // With 0 there are no running means either.
  int period = 1;   // Of the clock, in steps.

  // The clock and the view alone.
  TACIT_INLINE int present_rows() const { return kClockRows + viewed; }
  TACIT_INLINE int rows() const {
    if (viewed == 0) return 0;
    return present_rows() + (changes > 0 ? (changes + 2) * viewed : 0);
  }

  // Both are for the step that brings an episode to `length` steps.
  TACIT_INLINE void set_clock(const Matrix& history, int column, int length) const {
    const float share = to_real((length - 1) % period + 1) / to_real(period);
    const auto [sine, cosine] = sine_and_cosine(2 * kPi * share);
    *history.at(0, column) = 2 * share - 1;
    *history.at(1, column) = sine;
    *history.at(2, column) = cosine;
  }

  // `scales` holds a centre and a factor for each number. Readings often have a long tail, which
  // the inverse sinh draws in while it keeps the detail near the centre.
  TACIT_INLINE void add(const Matrix& history, int column, int length, const float* scales, int i,
                        float number) const {
    const int scale = 2 * i;
    const float scaled = clamp_magnitude((number - scales[scale]) * scales[scale + 1], 1e6F);
    const float size = natural_log(magnitude(scaled) + square_root(scaled * scaled + 1));
    const float now = scaled < 0 ? -size : size;
    const auto cell = [&](int group) {
      return history.at(kClockRows + group * viewed + i, column);
    };
    if (changes > 0) {
      const bool is_first = length == 1;
      for (int age = changes; age > 1; --age) *cell(age) = *cell(age - 1);
      *cell(1) = is_first ? 0 : now - *cell(0);
      *cell(changes + 1) += (now - *cell(changes + 1)) * (is_first ? 1 : 1.0F / 6);
      *cell(changes + 2) += (now - *cell(changes + 2)) * (is_first ? 1 : 1.0F / 24);
    }
    *cell(0) = now;
  }
};

// The histories of many instances. Each is all zeros at the start of an episode.
struct HistoryMemory {
  Matrix rows;
  float* scales;

  TACIT_INLINE HistoryMemory(Arena& arena, const ViewHistory& history, int instances)
      : rows(arena.matrix(history.rows(), round_up(instances, kLaneMultiple))),
        scales(arena.take<float>(std::size_t{2} * history.viewed)) {}

  TACIT_INLINE void forget(const ViewHistory& history, int instance) const {
    for (int row = 0; row < history.rows(); ++row) *rows.at(row, instance) = 0;
  }

  template <class Team, class Env>
  TACIT_TEAM void record(Team team, const ViewHistory& history, const Intake<Env>& intake,
                         const Env& env, const typename Env::State& state, int instance,
                         int length) const {
    history.set_clock(rows, instance, length);
    intake.each_viewed(team, env, state, [&](int i, float number) TACIT_INLINE_LAMBDA {
      history.add(rows, instance, length, scales, i, number);
    });
  }
};

}  // namespace tacit
