// The shape of a multi-layer perceptron, and where each of its numbers lies in one flat array.
#pragma once

#include <span>

#include "core/lanes.h"

namespace tacit {

enum class Activation { kRelu, kTanh };

// A one-hot net is always run on all its inputs at once: column s of its batch is input s.
enum class Input { kDense, kOneHot };

// Dense weights are [input][output]. A one-hot first layer is stored [output][input], because it
// then has the layout of its own result and needs no product. Padding is never read as a weight.
struct Layer {
  int inputs = 0;
  int outputs = 0;
  int stride = 0;   // Floats per row of weights.
  int weights = 0;  // Offsets into the parameters.
  int biases = 0;
  int row = 0;  // The first row of its outputs among the activations.

  // Whether it fills enough of a tensor core's tile to be run on one.
  TACIT_INLINE bool is_wide() const { return inputs >= 8 && outputs >= 8; }
};

struct Mlp {
  static constexpr int kMaxLayers = 8;

  Layer layers[kMaxLayers] = {};
  int depth = 0;
  int parameters = 0;  // Floats, padding included; a multiple of 4.
  int rows = 0;        // Rows of activations over all layers.
  Activation activation = Activation::kRelu;
  Input input = Input::kDense;

  Mlp() = default;
  Mlp(int inputs, std::span<const int> hidden, int outputs, Activation activation,
      Input input = Input::kDense);

  TACIT_INLINE const Layer& last() const { return layers[depth - 1]; }
  TACIT_INLINE bool is_one_hot(int layer) const { return layer == 0 && input == Input::kOneHot; }

  TACIT_INLINE int weight_index(int layer, int from, int to) const {
    const Layer& shape = layers[layer];
    return shape.weights +
           (is_one_hot(layer) ? to * shape.stride + from : from * shape.stride + to);
  }

  // Multiply-adds per example. A one-hot layer has none, and no delta flows into the inputs.
  double forward_products() const;
  double delta_products() const;
};

}  // namespace tacit
