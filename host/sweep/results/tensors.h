// Trained weights as named arrays, laid out as in PyTorch's nn.Linear.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "nets/shape.h"

namespace tacit {

struct Tensor {
  std::string name;
  std::vector<int> shape;
  std::vector<float> values;
};

// Layers count from 0, or as in an nn.Sequential, where the activations between them count too.
enum class Numbering { kLayers, kSequential };

// Adds NAME.LAYER.weight, as [output][input], and NAME.LAYER.bias for each layer. Without a name
// they begin at LAYER.
void add_net(std::vector<Tensor>& tensors, const std::string& name, const Mlp& net,
             std::span<const float> parameters, Numbering numbering = Numbering::kLayers);

}  // namespace tacit
