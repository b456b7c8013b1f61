// A log that many runs share, and how one user's rows of it become a batch.
//
//   cells   [row][column]   numbers and names; each user's rows lie together, the rare ones first
//   batch   [input][row]    what a run makes of the cells, and then each row's weight
#pragma once

#include "core/arena.h"
#include "core/random.h"

namespace tacit {

constexpr int kLogColumns = 64;         // The most rows of a user that one batch holds.
constexpr int kMostUserRows = 1 << 20;  // So that an int reaches every cell of a user.
constexpr float kFirstName = 0x1p120F;  // A cell of this size or more stands for a name.

// One row of a batch. With a name it is 1 where the cell is that name. Without, it is
// (cell - shift) * gain within the limit, and 0 where the cell is no number.
struct BatchInput {
  int column = 0;
  float name = 0;
  float shift = 0, gain = 1, limit = 1;
  float change = 1;  // Of a feature: the size of a typical step.
};

// Where each input lies in a batch. A discrete action has an input for each name.
struct LogShape {
  int features = 0;
  int actions = 0;
  bool is_continuous = false;
  bool is_sequential = false;

  // Otherwise the policy is the action with the largest predicted reward.
  TACIT_INLINE bool needs_planning() const { return is_sequential || is_continuous; }

  TACIT_INLINE int reward() const { return features + actions; }
  TACIT_INLINE int ends() const { return reward() + 1; }
  TACIT_INLINE int propensity() const { return reward() + 2; }
  TACIT_INLINE int next() const { return reward() + 3; }
  TACIT_INLINE int inputs() const { return next() + (is_sequential ? features : 0); }
  // How many of the user's rows a column stands for; 0 in padding.
  TACIT_INLINE int weight() const { return inputs(); }
};

struct LogRows {
  const float* cells = nullptr;
  // The bits of ints: each user's first row and first common row, and then the end.
  const float* bounds = nullptr;
  int width = 0;

  TACIT_INLINE int bound(int user, int which) const {
    return same_bits<int>(bounds[std::size_t{2} * user + which]);
  }
  TACIT_INLINE int rows_of(int user) const { return bound(user, 2) - bound(user, 0); }
};

// Takes all the rows of a user who has few. Of another it draws one row from each of 64 stretches,
// of which a quarter are kept for endings and rare rewards. The user must have a row.
template <class Team>
TACIT_TEAM Matrix fetch_user(Team team, const LogRows& log, const LogShape& shape,
                             const BatchInput* inputs, int user, const Stream& stream,
                             std::int32_t* places, const Matrix& room) {
  const int rows = log.rows_of(user);
  const int rare = log.bound(user, 1) - log.bound(user, 0);
  const int count = minimum(rows, kLogColumns);
  const int rare_count = minimum(rare, maximum(kLogColumns / 4, kLogColumns - (rows - rare)));
  const Matrix batch{room.data, round_up(count, kLaneMultiple), room.stride};
  float* const weights = batch.at(shape.weight());
  team.each_lane(batch.columns, [&](int column) {
    using Int = typename Team::Int;
    using Real = typename Team::Real;
    const Int lane = count_from<Int>(column);
    const auto is_rare = lane < rare_count;
    const Real stretch =
        is_rare ? splat<Real>(to_real(rare) / to_real(maximum(rare_count, 1)))
                : splat<Real>(to_real(rows - rare) / to_real(maximum(count - rare_count, 1)));
    const Real within =
        rows > count ? to_real(to_int(stream.draw(lane).x >> 24U)) * 0x1p-8F : Real{};
    const Int row = to_int((to_real(is_rare ? lane : lane - rare_count) + within) * stretch);
    store(places + column, minimum(is_rare ? row : row + rare, splat<Int>(rows - 1)) * log.width);
    store(weights + column, lane < count ? stretch : Real{});
  });
  const float* const cells = log.cells + std::size_t{1} * log.bound(user, 0) * log.width;
  team.each_cell(
      shape.inputs(), batch.columns, [&]<class Wide>(int row, int column, Wide /*lanes*/) {
        const BatchInput& input = inputs[row];
        const Wide cell = gather(cells + input.column, load<IntOf<Wide>>(places + column));
        const Wide number = clamp_magnitude((cell - input.shift) * input.gain, input.limit);
        store(batch.at(row, column), input.name != 0
                                         ? (cell == input.name ? splat<Wide>(1.0F) : Wide{})
                                         : (cell < kFirstName ? number : Wide{}));
      });
  return batch;
}

}  // namespace tacit
