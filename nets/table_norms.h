// Gradient norms of a one-hot net, for several output directions at once.
//
// One example's gradient of a layer is the outer product of its delta with (input, 1), so two such
// gradients have the dot product (|input|^2 + 1) (delta . delta'). A lane carries one state's
// deltas down the net and keeps only these sums. The first layer's deltas are never stored.
#pragma once

#include <type_traits>

#include "nets/mlp.h"

namespace tacit {

// The dot products of each direction's gradient with itself, and with those from `Crossed` on.
template <class Real, int Directions, int Crossed>
struct GradientProducts {
  Real of[Directions][Directions] = {};  // [a][b], for a <= b.

  TACIT_INLINE void add(const Real (&deltas)[Directions]) {
    each_pair([&](int a, int b) TACIT_INLINE_LAMBDA { of[a][b] += deltas[a] * deltas[b]; });
  }

  TACIT_INLINE void add_scaled(Real factor, const GradientProducts& other) {
    each_pair([&](int a, int b) TACIT_INLINE_LAMBDA { of[a][b] += factor * other.of[a][b]; });
  }

 private:
  template <class Body>
  TACIT_INLINE static void each_pair(Body body) {
    TACIT_UNROLL
    for (int a = 0; a < Directions; ++a) {
      TACIT_UNROLL
      for (int b = a; b < Directions; ++b) {
        if (a == b || b >= Crossed) body(a, b);
      }
    }
  }
};

// Rows of the workspace: the deltas of the layers between the first and the last.
TACIT_INLINE int table_norm_rows(const Mlp& net, int directions) {
  return directions * (net.last().row - net.layers[0].outputs);
}

namespace table_norms {

// A CUDA thread takes four outputs at a time, since one load then brings four weights. Returns how
// many outputs that covers.
template <int Rows, int Directions, class Delta>
TACIT_INLINE int add_quads(float (&sums)[Rows][Directions], const float* (&weights)[Rows],
                           int outputs, Delta delta) {
  struct alignas(16) Weights {
    float to[4];
  };
  int first = 0;
  TACIT_UNROLL_NEVER
  for (; first + 4 <= outputs; first += 4) {
    float deltas[4][Directions];
    TACIT_UNROLL
    for (int i = 0; i < 4 * Directions; ++i) {
      deltas[i / Directions][i % Directions] = delta(i % Directions, first + i / Directions);
    }
    TACIT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const Weights four = *reinterpret_cast<const Weights*>(weights[r] + first);
      TACIT_UNROLL
      for (int i = 0; i < 4 * Directions; ++i) {
        sums[r][i % Directions] += four.to[i / Directions] * deltas[i / Directions][i % Directions];
      }
    }
  }
  return first;
}

// Carries delta(direction, output) back through one layer. Adds the layer's share to `total`, and
// replaces `own`, the products of its deltas, by those of the layer below. A tile is kRows inputs
// by all directions: sums[r][d] = sum over outputs o of W(row + r, o) delta(d, o).
template <class Real, int Directions, int Crossed, class Unit, class Delta>
TACIT_INLINE void step_down(const Mlp& net, int index, const float* parameters, Unit unit,
                            const Matrix& work, int column, Delta delta,
                            GradientProducts<Real, Directions, Crossed>& own,
                            GradientProducts<Real, Directions, Crossed>& total) {
  // A tile of sums fills the vector registers; a CUDA thread has more.
  constexpr int kSums = sizeof(Real) == 64 ? 20 : 12;
  constexpr int kRows =
      std::is_same_v<Real, float> || 8 * Directions <= kSums ? 8 : kSums / Directions;
  const Layer layer = net.layers[index];
  const Activation activation = net.activation;
  const int first_row = net.layers[index - 1].row;
  const int first_work_row = (first_row - net.layers[0].outputs) * Directions;
  GradientProducts<Real, Directions, Crossed> below;
  Real input_norm = splat<Real>(1.0F);
  TACIT_UNROLL_NEVER
  for (int row = 0; row < layer.inputs; row += kRows) {
    Real sums[kRows][Directions] = {};
    const float* weights[kRows];
    TACIT_UNROLL
    for (int r = 0; r < kRows; ++r) {
      weights[r] = parameters + (layer.weights + minimum(row + r, layer.inputs - 1) * layer.stride);
    }
    const int outputs = layer.outputs;
    int to = 0;
    if constexpr (std::is_same_v<Real, float>) to = add_quads(sums, weights, outputs, delta);
    TACIT_UNROLL_BY_4_ON_HOST
    for (; to < outputs; ++to) {
      // The shorter side of the tile is the one that is held in registers.
      constexpr bool kHoldsDeltas = Directions < kRows;
      constexpr int kHeld = kHoldsDeltas ? Directions : kRows;
      const auto operand = [&](bool of_deltas, int i) {
        return of_deltas ? delta(i, to) : splat<Real>(weights[i][to]);
      };
      Real held[kHeld];
      TACIT_UNROLL
      for (int i = 0; i < kHeld; ++i) held[i] = operand(kHoldsDeltas, i);
      TACIT_UNROLL
      for (int j = 0; j < kRows + Directions - kHeld; ++j) {
        const Real value = operand(!kHoldsDeltas, j);
        TACIT_UNROLL
        for (int i = 0; i < kHeld; ++i) (kHoldsDeltas ? sums[j][i] : sums[i][j]) += held[i] * value;
      }
    }
    // A CPU finishes a copy in a plain loop. Unrolled, the branches below make it spill the sums.
    Real tile[kRows][Directions];
    TACIT_UNROLL
    for (int r = 0; r < kRows; ++r) {
      TACIT_UNROLL
      for (int d = 0; d < Directions; ++d) tile[r][d] = sums[r][d];
    }
    TACIT_UNROLL_ON_DEVICE
    for (int r = 0; r < kRows; ++r) {
      if (row + r >= layer.inputs) break;
      const Real input = unit(first_row + row + r);
      const Real slope = through_activation(activation, splat<Real>(1.0F), input);
      input_norm += input * input;
      Real deltas[Directions];
      TACIT_UNROLL
      for (int d = 0; d < Directions; ++d) {
        deltas[d] = tile[r][d] * slope;
        if (index > 1) {
          store(work.at(first_work_row + (row + r) * Directions + d, column), deltas[d]);
        }
      }
      below.add(deltas);
    }
  }
  total.add_scaled(input_norm, own);
  own = below;
}

}  // namespace table_norms

// unit(row) gives the lanes' activations, and direction(d, output) their output deltas. It uses
// only the lanes' own columns of `work`, from `column` on, so it needs no barrier.
template <class Real, int Directions, int Crossed, class Unit, class Direction>
TACIT_INLINE GradientProducts<Real, Directions, Crossed> gradient_products(
    const Mlp& net, const float* parameters, Unit unit, const Matrix& work, int column,
    Direction direction) {
  // Each processor's addresses are quickest to find in their own width.
  using Index = std::conditional_t<std::is_same_v<Real, float>, int, std::ptrdiff_t>;
  GradientProducts<Real, Directions, Crossed> own;
  GradientProducts<Real, Directions, Crossed> total;
  for (int output = 0; output < net.last().outputs; ++output) {
    Real deltas[Directions];
    TACIT_UNROLL
    for (int d = 0; d < Directions; ++d) deltas[d] = direction(d, output);
    own.add(deltas);
  }
  table_norms::step_down(net, net.depth - 1, parameters, unit, work, column, direction, own, total);
  for (int index = net.depth - 2; index > 0; --index) {
    const float* deltas =
        work.at((net.layers[index].row - net.layers[0].outputs) * Directions, column);
    const auto stored = [deltas, stride = Index{work.stride}](int d, Index output) {
      return load<Real>(deltas + (output * Directions + d) * stride);
    };
    table_norms::step_down(net, index, parameters, unit, work, column, stored, own, total);
  }
  total.add_scaled(splat<Real>(2.0F), own);  // A one-hot input and the bias's 1.
  return total;
}

}  // namespace tacit
