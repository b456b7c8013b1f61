// Which rows of a matrix a product on the CPU has to read. In a ReLU net that has trained for a
// while, many units are zero for a whole batch, and leaving them out changes no sum.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/arena.h"
#include "core/lanes.h"

namespace tacit::simd {

struct AllRows {
  std::ptrdiff_t count;

  TACIT_INLINE std::ptrdiff_t operator[](std::ptrdiff_t i) const { return i; }
};

struct SomeRows {
  const int* rows;
  std::ptrdiff_t count;

  TACIT_INLINE std::ptrdiff_t operator[](std::ptrdiff_t i) const { return rows[i]; }
};

// Whether any value is not zero. A NaN counts, so that a diverged run stays visible.
TACIT_INLINE bool is_live(const float* values, int columns) {
#ifdef TACIT_AVX512
  // Reading 4 or 8 vectors costs less than mispredicting a branch on the first.
  if (columns == 64 || columns == 128) {
    const auto bits = [](const float* from) TACIT_INLINE_LAMBDA {
      const auto vector = [&](std::ptrdiff_t v) TACIT_INLINE_LAMBDA {
        return same_bits<WideInts>(load<WideFloats>(from + v * kWideLanes));
      };
      return vector(0) | vector(1) | vector(2) | vector(3);
    };
    const WideInts found = columns == 64 ? bits(values) : bits(values) | bits(values + 64);
    return _mm512_test_epi32_mask(same_bits<__m512i>(found), _mm512_set1_epi32(INT32_MAX)) != 0;
  }
#endif
  if (any(load<FloatLanes>(values) != 0.0F)) return true;
  IntLanes found{};
  for (int column = kLanes; column < columns; column += kLanes)
    found |= load<FloatLanes>(values + column) != 0.0F;
  return any(found);
}

// The rows of a matrix that are not all zero.
class LiveRows {
 public:
  TACIT_INLINE LiveRows(const Matrix& matrix, int rows, bool searches) : all_(rows) {
    if (!searches || rows < kFewest || rows > kMost) return;
    int count = 0;
    // 64 rows are tested before any is listed, since a load may wait for earlier stores' addresses.
    for (int first = 0; first < rows; first += 64) {
      std::uint64_t live = 0;
      for (int row = minimum(first + 64, rows) - 1; row >= first; --row)
        live = 2 * live + (is_live(matrix.at(row), matrix.columns) ? 1 : 0);
      for (; live != 0; live &= live - 1) rows_[count++] = first + __builtin_ctzll(live);
    }
    count_ = count;
  }

  // The share of the rows that are live, or 1 for a matrix that was not searched.
  TACIT_INLINE float share() const { return count_ < 0 ? 1.0F : to_real(count_) / to_real(all_); }

  TACIT_INLINE bool can_list() const { return all_ <= kMost; }
  TACIT_INLINE SomeRows listed() {
    if (count_ < 0) {
      for (count_ = 0; count_ < all_; ++count_) rows_[count_] = count_;
    }
    return {rows_, count_};
  }

 private:
  static constexpr int kMost = 1024;
  static constexpr int kFewest = 16;

  int all_;
  int count_ = -1;
  int rows_[kMost];
};

// Going through lists is a little slower, so it pays only below this share of the work.
constexpr float kLargestListedShare = 0.88F;

// A layer's inputs, and the deltas of its outputs.
struct LiveLayer {
  LiveRows inputs, outputs;

  TACIT_INLINE bool lists_pay() const {
    return inputs.share() * outputs.share() <= kLargestListedShare && inputs.can_list() &&
           outputs.can_list();
  }
};

}  // namespace tacit::simd
