// Per-example clipping without per-example gradients. One example's gradient of a layer is the
// outer product of its delta with (input, 1), so its squared norm is (|input|^2 + 1) |delta|^2.
// A first pass over the deltas finds the norms; the ordinary backward pass then runs on scaled
// output deltas, and yields the sum of the clipped gradients.
#pragma once

#include "core/random.h"
#include "nets/mlp.h"

namespace tacit {

template <class Real>
TACIT_INLINE Real squared_column_norm(const Matrix& matrix, int rows, int column) {
  Real sums[4] = {};  // Four chains hide the latency of the FMA.
  int row = 0;
  for (; row + 4 <= rows; row += 4) {
    TACIT_UNROLL
    for (int k = 0; k < 4; ++k) {
      const Real value = load<Real>(matrix.at(row + k, column));
      sums[k] += value * value;
    }
  }
  for (; row < rows; ++row) {
    const Real value = load<Real>(matrix.at(row, column));
    sums[0] += value * value;
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// Fills a row of `input_norms` per layer with |input|^2 + 1. Call it after a dense net's forward
// pass.
template <class Team>
TACIT_TEAM void measure_inputs(Team team, const Mlp& net, const Matrix& input,
                               const Matrix& activations, const Matrix& input_norms) {
  team.each_cell(net.depth, activations.columns,
                 [&]<class Wide>(int layer, int column, Wide /*lanes*/) {
                   const Wide norm = squared_column_norm<Wide>(
                       inputs_of(net, layer, input, activations), net.layers[layer].inputs, column);
                   store(input_norms.at(layer, column), norm + 1.0F);
                 });
}

// The norm of each column's gradient. `deltas` is shaped like `activations`, with the output deltas
// in place; its other rows are overwritten.
template <class Team>
TACIT_TEAM void gradient_norms(Team team, const Mlp& net, const float* parameters,
                               const Matrix& activations, const Matrix& input_norms,
                               const Matrix& deltas, float* norms) {
  using Real = typename Team::Real;
  for (int index = net.depth - 1; index > 0; --index) {
    const int below = net.layers[index - 1].row;
    dense_backward(team, net.layers[index], parameters, deltas.from_row(net.layers[index].row),
                   activations.from_row(below), deltas.from_row(below), net.activation);
  }
  team.each_lane(deltas.columns, [&](int column) {
    Real sum{};
    for (int index = 0; index < net.depth; ++index) {
      const Layer& layer = net.layers[index];
      sum += load<Real>(input_norms.at(index, column)) *
             squared_column_norm<Real>(deltas.from_row(layer.row), layer.outputs, column);
    }
    store(norms + column, square_root(sum));
  });
}

// Scales a gradient of this norm to at most `clip`. A zero norm gives 1 and an infinite one 0.
template <class Real>
TACIT_INLINE Real clip_factor(Real norm, float clip) {
  return clip / maximum(norm, splat<Real>(clip));
}

// DP-SGD's mechanism (Abadi et al. 2016).
struct Privacy {
  float clip = kInfinity;  // Infinity turns clipping off.
  float sigma = 0;         // The noise on the summed gradient, in units of `clip`.

  TACIT_INLINE bool clips() const { return clip < kInfinity; }
};

// `gradient` holds the clipped sum divided by the expected batch size, so the noise is divided
// too. An empty batch gets its noise like any other.
template <class Team>
TACIT_TEAM void add_gradient_noise(Team team, const Privacy& privacy, int expected_batch,
                                   const Stream& stream, float* gradient, int count) {
  if (privacy.sigma > 0) {
    team.add_normals(gradient, count, privacy.sigma * privacy.clip / to_real(expected_batch),
                     stream);
  }
}

}  // namespace tacit
