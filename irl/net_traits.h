// What can be read off a finished net on the host.
#pragma once

#include <span>
#include <vector>

#include "nets/shape.h"

namespace tacit {

// `rows` is [row][input], and the result is [row][output].
std::vector<float> net_outputs(const Mlp& net, std::span<const float> parameters,
                               std::span<const float> rows);

// An exported net has the scaling of its observations folded into its first layer. These two undo
// that, as far as the weights let them.

// The observation that brings the first layer's outputs nearest to 0.
std::vector<float> first_layer_centres(const Mlp& net, std::span<const float> parameters);
// The logarithm of the size of each observation's weights.
std::vector<float> first_layer_sizes(const Mlp& net, std::span<const float> parameters);

}  // namespace tacit
