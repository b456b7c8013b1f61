// A matrix product in SIMD registers, which the CPU's dense layers are made of:
// result(r, c) = finish(sum over k of left(r, k) right(k, c)), where the lanes run along c.
// With their operands, a tile's 12 sums fill AVX2's 16 registers, and 24 fill AVX-512's 32.
#pragma once

#include <cstddef>
#include <type_traits>

#include "core/arena.h"
#include "core/cpu_team.h"
#include "nets/activation.h"

namespace tacit::simd {

// Calls body(size, first) over `count` items, in groups of `Size` and then one smaller group.
// The size is a compile-time constant, so that no tile has a bound to check.
template <int Size, class Body>
TACIT_INLINE void in_groups(std::ptrdiff_t count, const Body& body, std::ptrdiff_t first = 0) {
  for (; first + Size <= count; first += Size) body(std::integral_constant<int, Size>{}, first);
  if constexpr (Size > 1) in_groups<Size - 1>(count, body, first);
}

// As in_groups, but the last two groups share their items where one would have very few. A tile of
// one or two rows cannot hide the FMA's latency.
template <int Size, class Body>
TACIT_INLINE void in_even_groups(std::ptrdiff_t count, const Body& body) {
  for (std::ptrdiff_t first = 0, end = 0; first < count; first = end) {
    const std::ptrdiff_t left = count - first;
    const std::ptrdiff_t over = left % Size;
    end = left < Size || over == 0 || over > 2 ? count
          : left > 2 * Size                    ? count - Size - over
                                               : first + (left + 1) / 2;
    in_groups<Size>(end, body, first);
  }
}

// How a product's operands are multiplied.
struct Floats {
  template <class Real>
  TACIT_INLINE static Real spread(float weight) {
    return splat<Real>(weight);
  }
  template <class Real>
  TACIT_INLINE static Real add_product(Real sum, Real weight, Real operand) {
    return sum + weight * operand;
  }
};

// left(r, k) is data[r * row_step + k * depth_step], for the r in `rows` and the k in `depth`.
template <class RowList, class DepthList, class Numbers = Floats>
struct Left {
  using Operands = Numbers;

  const float* data;
  RowList rows;
  DepthList depth;
  std::ptrdiff_t row_step, depth_step;
};

// The columns of a product that are done together. Vector v starts at first + v * lanes, but the
// last vector starts at first + last, and may overlap its neighbour so as to end with the row.
struct Panel {
  std::ptrdiff_t first, last;
};

// A tile is `Rows` listed rows, from place `row` in the list on, by a panel of `Vectors` vectors.
// finish(sum, row, offset) gives each result; `offset` is its place in a matrix like `result`.
// A `finish` that has take_row(row, sums) stores them itself, and one that has `biases` gives each
// row's sums their start.
template <class Real, int Rows, int Vectors, class Weights, class Finish>
TACIT_INLINE void product_tile(const Weights& left, const Matrix& right, const Matrix& result,
                               std::ptrdiff_t row, Panel panel, const Finish& finish) {
  const auto start = [&](std::ptrdiff_t v) TACIT_INLINE_LAMBDA {
    return v + 1 < Vectors || sizeof(Real) == sizeof(FloatLanes) ? v * kLanesOf<Real> : panel.last;
  };
  Real sums[Rows][Vectors];
  const float* weights[Rows];
  TACIT_UNROLL
  for (int r = 0; r < Rows; ++r) {
    weights[r] = left.data + left.rows[row + r] * left.row_step;
    TACIT_UNROLL
    for (Real& sum : sums[r]) {
      if constexpr (requires { finish.biases; }) {
        sum = splat<Real>(finish.biases[left.rows[row + r]]);
      } else {
        sum = Real{};
      }
    }
  }
  const std::ptrdiff_t depth = left.depth.count;
  TACIT_UNROLL_BY_4
  for (std::ptrdiff_t k = 0; k < depth; ++k) {
    const float* source = right.data + panel.first + left.depth[k] * right.stride;
    Real operands[Vectors];
    TACIT_UNROLL
    for (std::ptrdiff_t v = 0; v < Vectors; ++v) operands[v] = load<Real>(source + start(v));
    TACIT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const auto weight =
          Weights::Operands::template spread<Real>(weights[r][left.depth[k] * left.depth_step]);
      TACIT_UNROLL
      for (int v = 0; v < Vectors; ++v)
        sums[r][v] = Weights::Operands::add_product(sums[r][v], weight, operands[v]);
    }
  }
  TACIT_UNROLL
  for (int r = 0; r < Rows; ++r) {
    if constexpr (requires { finish.take_row(row, sums[r]); }) {
      finish.take_row(left.rows[row + r], sums[r]);
    } else {
      // A row is finished before it is stored, since `finish` may read what the result replaces.
      const std::ptrdiff_t offset = left.rows[row + r] * result.stride + panel.first;
      TACIT_UNROLL
      for (std::ptrdiff_t v = 0; v < Vectors; ++v) {
        sums[r][v] = finish(sums[r][v], left.rows[row + r], offset + start(v));
      }
      TACIT_UNROLL
      for (std::ptrdiff_t v = 0; v < Vectors; ++v)
        store(result.data + offset + start(v), sums[r][v]);
    }
  }
}

// Each panel is a function of its own: inlined together, their loops run out of registers.
// `Team` gives each instruction set symbols of its own.
template <class Real, int Rows, int Vectors, class Weights, class Finish, class Team = CpuTeam>
__attribute__((noinline)) void product_panel(const Weights left, const Matrix right,
                                             const Matrix result, const Panel panel,
                                             const Finish finish) {
  in_even_groups<Rows>(left.rows.count, [&](auto rows, std::ptrdiff_t row) TACIT_INLINE_LAMBDA {
    product_tile<Real, rows, Vectors>(left, right, result, row, panel, finish);
  });
}

// One vector alone cannot hide the FMA's latency, so none is left over for a panel of its own.
template <class Weights, class Finish>
TACIT_INLINE void product(const Weights& left, const Matrix& right, const Matrix& result,
                          const Finish& finish) {
  if (right.columns == kLanes)
    return product_panel<FloatLanes, 8, 1>(left, right, result, {}, finish);
  for (int column = 0; column < right.columns;) {
    const int remaining = divide_up(right.columns - column, kWideLanes);
#ifdef TACIT_AVX512
    const int vectors = remaining == 5 ? 3 : minimum(remaining, 4);
    const Panel panel{column, minimum(vectors * kWideLanes, right.columns - column) - kWideLanes};
    if (vectors == 4) product_panel<WideFloats, 6, 4>(left, right, result, panel, finish);
    if (vectors == 3) product_panel<WideFloats, 6, 3>(left, right, result, panel, finish);
    if (vectors == 2) product_panel<WideFloats, 6, 2>(left, right, result, panel, finish);
    if (vectors == 1) product_panel<WideFloats, 8, 1>(left, right, result, panel, finish);
#else
    // A few rows need more vectors to hide that latency.
    const int vectors = remaining % 2 != 0 ? 3 : remaining >= 4 && left.rows.count <= 2 ? 4 : 2;
    if (vectors == 4) product_panel<FloatLanes, 2, 4>(left, right, result, {column, 0}, finish);
    if (vectors == 3) product_panel<FloatLanes, 4, 3>(left, right, result, {column, 0}, finish);
    if (vectors == 2) product_panel<FloatLanes, 6, 2>(left, right, result, {column, 0}, finish);
#endif
    column += vectors * kWideLanes;
  }
}

// How the three products of a layer finish.

struct Floored {
  const float* biases;
  float floor;

  template <class Real>
  TACIT_INLINE Real operator()(Real sum, std::ptrdiff_t /*row*/, std::ptrdiff_t /*offset*/) const {
    return maximum(sum, splat<Real>(floor));
  }
};

template <Activation Fixed>
struct Through {
  const float* outputs;

  template <class Real>
  TACIT_INLINE Real operator()(Real sum, std::ptrdiff_t /*row*/, std::ptrdiff_t offset) const {
    return through_activation(Fixed, sum, load<Real>(outputs + offset));
  }
};

struct Written {
  const float* totals;
  Write write;

  template <class Real>
  TACIT_INLINE Real operator()(Real sum, std::ptrdiff_t /*row*/, std::ptrdiff_t offset) const {
    return write == Write::kAdd ? load<Real>(totals + offset) + sum : sum;
  }
};

TACIT_INLINE void write_quad(float* target, FloatQuad sums, Write write) {
  store(target, write == Write::kAdd ? load<FloatQuad>(target) + sums : sums);
}

}  // namespace tacit::simd
