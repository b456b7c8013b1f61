// Sums over the steps of episodes, in float64. In float32, 100,000 tenths add up to 9,998.6.
#pragma once

#include "core/arena.h"
#include "core/lanes.h"

namespace tacit {

// A double for each lane of Real. A bare vector of that width has no calling convention on most
// CPUs.
template <class Real>
struct TotalOf {
  double lanes[kLanesOf<Real>] = {};

  TACIT_INLINE static TotalOf at(const double* source) {
    TotalOf total;
    TACIT_UNROLL
    for (int lane = 0; lane < kLanesOf<Real>; ++lane) total.lanes[lane] = source[lane];
    return total;
  }

  TACIT_INLINE void store_at(double* target) const {
    TACIT_UNROLL
    for (int lane = 0; lane < kLanesOf<Real>; ++lane) target[lane] = lanes[lane];
  }

  TACIT_INLINE TotalOf plus(Real term) const {
    TotalOf sum;
    if constexpr (kLanesOf<Real> == 1) {
      sum.lanes[0] = lanes[0] + term;
    } else {
      TACIT_UNROLL
      for (int lane = 0; lane < kLanesOf<Real>; ++lane) sum.lanes[lane] = lanes[lane] + term[lane];
    }
    return sum;
  }
};

// A row for each sum, and a column for each instance of a world.
struct Totals {
  double* data;
  int stride;

  TACIT_INLINE static Totals in(Arena& arena, int rows, int columns) {
    return {arena.take<double>(static_cast<std::size_t>(rows) * columns), columns};
  }

  TACIT_INLINE double* at(int row, int column = 0) const { return data + (row * stride + column); }

  template <class Real>
  TACIT_INLINE void add(int row, int column, Real term) const {
    TotalOf<Real>::at(at(row, column)).plus(term).store_at(at(row, column));
  }
};

}  // namespace tacit
