// What the layer products of both teams fuse into their last step.
#pragma once

#include "core/math.h"
#include "nets/shape.h"

namespace tacit {

// A forward product ends in max(sum, floor): ReLU where the floor is 0, and nothing otherwise.
TACIT_INLINE float output_floor(const Mlp& net, int layer) {
  return layer + 1 < net.depth && net.activation == Activation::kRelu ? 0.0F : -kInfinity;
}

TACIT_INLINE bool ends_in_tanh(const Mlp& net, int layer) {
  return layer + 1 < net.depth && net.activation == Activation::kTanh;
}

// Carries a delta back through the activation that produced `output`.
template <class Real>
TACIT_INLINE Real through_activation(Activation activation, Real delta, Real output) {
  if (activation == Activation::kTanh) return delta * (1.0F - output * output);
  return output > 0.0F ? delta : Real{};
}

// Whether a gradient replaces what its buffer holds or adds to it.
enum class Write { kReplace, kAdd };

}  // namespace tacit
