// Gradient norms of a one-hot net, for all its inputs at once and several output directions each.
//
// One example's gradient of a layer is the outer product of its delta with (input, 1), so two such
// gradients have the dot product (|input|^2 + 1) (delta . delta'). A lane carries one state's
// deltas down the net and keeps only these sums. The first layer's deltas are never stored.
#pragma once

#include <type_traits>

#include "nets/mlp.h"

namespace tacit {

template <class Real, int Directions, bool Crossed>
struct GradientProducts {
  Real squares[Directions] = {};
  Real crossed[Directions] = {};  // With the last direction's gradient, if `Crossed`.

  TACIT_INLINE void add(const Real (&deltas)[Directions]) {
    TACIT_UNROLL
    for (int d = 0; d < Directions; ++d) {
      squares[d] += deltas[d] * deltas[d];
      if (Crossed && d + 1 < Directions) crossed[d] += deltas[d] * deltas[Directions - 1];
    }
  }

  TACIT_INLINE void add_scaled(Real factor, const GradientProducts& other) {
    TACIT_UNROLL
    for (int d = 0; d < Directions; ++d) {
      squares[d] += factor * other.squares[d];
      if (Crossed && d + 1 < Directions) crossed[d] += factor * other.crossed[d];
    }
  }
};

// Rows of the workspace: the deltas of the layers between the first and the last.
TACIT_INLINE int table_norm_rows(const Mlp& net, int directions) {
  return directions * (net.last().row - net.layers[0].outputs);
}

namespace table_norms {

// Carries delta(direction, output) back through one layer. Adds the layer's share to `total`, and
// replaces `own`, the products of its deltas, by those of the layer below.
template <class Real, int Directions, bool Crossed, class Delta>
TACIT_INLINE void step_down(const Mlp& net, int index, const float* parameters,
                            const Matrix& activations, const Matrix& work, int column, Delta delta,
                            GradientProducts<Real, Directions, Crossed>& own,
                            GradientProducts<Real, Directions, Crossed>& total) {
  // A tile of sums fills AVX2's registers; a CUDA thread has more.
  constexpr int kRows = std::is_same_v<Real, float> || Directions == 1 ? 8 : 12 / Directions;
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
      weights[r] = parameters + (layer.weights + at_most(row + r, layer.inputs - 1) * layer.stride);
    }
    const int outputs = layer.outputs;
    TACIT_UNROLL_BY_4
    for (int to = 0; to < outputs; ++to) {
      Real factors[kRows];
      TACIT_UNROLL
      for (int r = 0; r < kRows; ++r) factors[r] = splat<Real>(weights[r][to]);
      TACIT_UNROLL
      for (int d = 0; d < Directions; ++d) {
        const Real value = delta(d, to);
        TACIT_UNROLL
        for (int r = 0; r < kRows; ++r) sums[r][d] += factors[r] * value;
      }
    }
    TACIT_UNROLL
    for (int r = 0; r < kRows; ++r) {
      if (row + r >= layer.inputs) break;
      const Real input = load<Real>(activations.at(first_row + row + r, column));
      const Real slope = through_activation(activation, splat<Real>(1.0F), input);
      input_norm += input * input;
      TACIT_UNROLL
      for (int d = 0; d < Directions; ++d) {
        sums[r][d] *= slope;
        if (index > 1) {
          store(work.at(first_work_row + (row + r) * Directions + d, column), sums[r][d]);
        }
      }
      below.add(sums[r]);
    }
  }
  total.add_scaled(input_norm, own);
  own = below;
}

}  // namespace table_norms

// Call it after forward. direction(d, output, column) gives the output deltas, and
// finish(column, products) takes the products of their gradients.
template <int Directions, bool Crossed, class Team, class Direction, class Finish>
TACIT_TEAM void measure_directions(Team team, const Mlp& net, const float* parameters,
                                   const Matrix& activations, const Matrix& work,
                                   Direction direction, Finish finish) {
  using Real = typename Team::Real;
  team.each_lane(activations.columns, [&](int column) {
    GradientProducts<Real, Directions, Crossed> own;
    GradientProducts<Real, Directions, Crossed> total;
    const auto given = [&](int d, int output) { return direction(d, output, column); };
    for (int output = 0; output < net.last().outputs; ++output) {
      Real deltas[Directions];
      TACIT_UNROLL
      for (int d = 0; d < Directions; ++d) deltas[d] = given(d, output);
      own.add(deltas);
    }
    table_norms::step_down(net, net.depth - 1, parameters, activations, work, column, given, own,
                           total);
    for (int index = net.depth - 2; index > 0; --index) {
      const float* deltas =
          work.at((net.layers[index].row - net.layers[0].outputs) * Directions, column);
      const auto stored = [deltas, stride = work.stride](int d, int output) {
        return load<Real>(deltas + (output * Directions + d) * stride);
      };
      table_norms::step_down(net, index, parameters, activations, work, column, stored, own, total);
    }
    total.add_scaled(splat<Real>(2.0F), own);  // A one-hot input and the bias's 1.
    finish(column, total);
  });
}

}  // namespace tacit
