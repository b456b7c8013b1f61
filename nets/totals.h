// Sums over the steps of episodes. Float64 holds them: in float32, 100,000 tenths add up to
// 9,998.6.
#pragma once

#include "core/arena.h"
#include "core/lanes.h"

namespace tacit {

// The same lanes, as doubles.
template <class Real>
TACIT_INLINE auto widened(Real value) {
  if constexpr (sizeof(Real) == sizeof(float)) {
    return double{value};
  } else {
#ifndef __CUDACC__
    using Doubles __attribute__((vector_size(2 * sizeof(Real)))) = double;
    return __builtin_convertvector(value, Doubles);
#endif
  }
}

template <class Real>
using TotalOf = decltype(widened(Real{}));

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
    store(at(row, column), load<TotalOf<Real>>(at(row, column)) + widened(term));
  }
};

}  // namespace tacit
