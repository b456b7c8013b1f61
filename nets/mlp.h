// Forward and backward passes, written once over the layer products that each team supplies. With
// i an input, o an output and e an example, which is a column of every matrix:
//
//   dense_forward    output(o, e) = max(b(o) + sum over i of W(i, o) input(i, e), floor)
//   dense_backward   input_delta(i, e) = slope(input(i, e)) * sum over o of W(i, o) delta(o, e)
//   dense_gradient   dW(i, o) = sum over e of input(i, e) delta(o, e), and db
//   bias_gradient    db(o) = sum over e of delta(o, e)
//   one_hot_forward  output(o, e) = max(b(o) + W(e, o), floor), where example e is input e
//   take_tanh        the one activation that is not fused into a product
//
// `slope` is the activation's derivative, and dense_forward_one takes a single example.
// `activations` stacks the outputs of all layers. All matrices of one pass have the same columns.
// A padding column must hold finite inputs, and a zero delta when the backward pass starts.
#pragma once

#include "core/arena.h"
#include "nets/activation.h"

namespace tacit {

template <class Team>
TACIT_TEAM void zero_rows(Team team, const Matrix& matrix, int first_row, int rows) {
  team.each(rows * matrix.stride, [&](int i) { *matrix.at(first_row, i) = 0.0F; });
}

TACIT_INLINE void copy_column(const Matrix& target, int to, const Matrix& source, int from,
                              int rows) {
  for (int row = 0; row < rows; ++row) *target.at(row, to) = *source.at(row, from);
}

// As copy_column, over lanes. Several rows are read before any is written, so that a GPU waits for
// its memory once for all of them.
template <class Int>
TACIT_INLINE void gather_columns(const Matrix& target, int to, const Matrix& source, Int from,
                                 int rows) {
  constexpr int kAtOnce = kLanesOf<Int> == 1 ? 8 : 1;
  TACIT_UNROLL_NEVER
  for (int first = 0; first < rows; first += kAtOnce) {
    RealOf<Int> values[kAtOnce];
    TACIT_UNROLL
    for (int k = 0; k < kAtOnce; ++k)
      values[k] = gather(source.at(minimum(first + k, rows - 1)), from);
    TACIT_UNROLL
    for (int k = 0; k < kAtOnce; ++k) {
      if (first + k < rows) store(target.at(first + k, to), values[k]);
    }
  }
}

// `weight` in the columns below `examples`, and 0 in those that pad them.
template <class Real>
TACIT_INLINE Real unless_padding(int column, int examples, float weight) {
  return count_from<IntOf<Real>>(column) < examples ? splat<Real>(weight) : Real{};
}

TACIT_INLINE Matrix outputs_of(const Mlp& net, const Matrix& activations) {
  return activations.from_row(net.last().row);
}

TACIT_INLINE Matrix inputs_of(const Mlp& net, int layer, const Matrix& input,
                              const Matrix& activations) {
  // A choice between whole matrices would hide from nvcc which memory space they are in.
  float* data = input.data;
  if (layer > 0) data = activations.at(net.layers[layer - 1].row);
  return {data, activations.columns, activations.stride};
}

// A one-hot net ignores `input`. Returns the rows of `activations` that hold the outputs.
template <class Team>
TACIT_TEAM Matrix forward(Team team, const Mlp& net, const float* parameters, const Matrix& input,
                          const Matrix& activations) {
  for (int index = 0; index < net.depth; ++index) {
    const Layer layer = net.layers[index];
    const Matrix output = activations.from_row(layer.row);
    const float floor = output_floor(net, index);
    if (net.is_one_hot(index)) {
      one_hot_forward(team, layer, parameters, output, floor);
    } else {
      const Matrix below = inputs_of(net, index, input, activations);
      if constexpr (requires { thin_tanh_forward(team, layer, parameters, below, output); }) {
        if (ends_in_tanh(net, index) && thin_tanh_forward(team, layer, parameters, below, output))
          continue;
      }
      dense_forward(team, layer, parameters, below, output, floor);
    }
    if (ends_in_tanh(net, index)) take_tanh(team, output, layer.outputs);
  }
  return outputs_of(net, activations);
}

// One example through a dense net. Returns its outputs, which lie in `buffer`. The activations of
// any batch are large enough for that.
template <class Team>
TACIT_TEAM float* forward_one(Team team, const Mlp& net, const float* parameters,
                              const float* input, float* buffer) {
  for (int index = 0; index < net.depth; ++index) {
    const Layer layer = net.layers[index];
    dense_forward_one(team, layer, parameters, input, buffer, output_floor(net, index));
    if (ends_in_tanh(net, index)) {
      team.map(
          layer.stride, [](auto& value) { value = hyperbolic_tangent(value); }, buffer);
    }
    input = buffer;
    buffer += layer.stride;
  }
  return buffer - net.last().stride;
}

// Call it after forward, with the outputs replaced by their deltas. Each layer's deltas then
// overwrite its activations, so the pass needs no memory but the summed gradient. A one-hot net
// takes only Write::kReplace.
template <class Team>
TACIT_TEAM void backward(Team team, const Mlp& net, const float* parameters, const Matrix& input,
                         const Matrix& activations, float* gradient,
                         Write write = Write::kReplace) {
  // A one-hot layer's deltas are the gradient of its weights, so they go straight there.
  const auto deltas_of = [&](int index) {
    const Layer& layer = net.layers[index];
    const bool one_hot = net.is_one_hot(index);
    return Matrix{one_hot ? gradient + layer.weights : activations.at(layer.row),
                  activations.columns, one_hot ? layer.stride : activations.stride};
  };
  for (int index = net.depth - 1; index >= 0; --index) {
    const Layer layer = net.layers[index];
    if (net.is_one_hot(index)) return bias_gradient(team, layer, deltas_of(0), gradient, write);
    const Matrix delta = activations.from_row(layer.row);
    const Matrix below = inputs_of(net, index, input, activations);
    const bool goes_on = index > 0;
    if constexpr (requires { live_layer(team, layer, below, delta, net.activation); }) {
      // One search for rows of zeros serves both products.
      auto live = live_layer(team, layer, below, delta, net.activation);
      dense_gradient(team, layer, below, delta, gradient, write, live);
      if (goes_on)
        dense_backward(team, layer, parameters, delta, below, deltas_of(index - 1), net.activation,
                       live);
    } else {
      dense_gradient(team, layer, below, delta, gradient, write);
      if (goes_on)
        dense_backward(team, layer, parameters, delta, below, deltas_of(index - 1), net.activation);
    }
  }
}

// Call it after the last update. A team whose products round the weights has fitted the rounded
// net, so that team's overload rounds the weights for good.
template <class Team>
TACIT_TEAM void settle_weights(Team /*team*/, const Mlp& /*net*/, float* /*parameters*/) {}

template <class Real>
struct Greedy {
  IntOf<Real> action;
  Real value;
};

// The first of the largest among `count` values that lie `stride` apart.
template <class Real>
TACIT_INLINE Greedy<Real> greedy(const float* values, int stride, int count) {
  Greedy<Real> best{{}, load<Real>(values)};
  for (int action = 1; action < count; ++action) {
    values += stride;
    const Real value = load<Real>(values);
    best.action = value > best.value ? splat<IntOf<Real>>(action) : best.action;
    best.value = maximum(best.value, value);
  }
  return best;
}

}  // namespace tacit
