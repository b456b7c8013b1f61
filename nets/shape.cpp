#include "nets/shape.h"

#include <stdexcept>

namespace tacit {

Mlp::Mlp(int inputs, std::span<const int> hidden, int outputs, Activation activation, Input input)
    : depth(static_cast<int>(hidden.size()) + 1), activation(activation), input(input) {
  if (depth > kMaxLayers) throw std::length_error("a net has at most 7 hidden layers");
  for (int index = 0; index < depth; ++index) {
    Layer& layer = layers[index];
    layer.inputs = index == 0 ? inputs : hidden[index - 1];
    layer.outputs = index + 1 == depth ? outputs : hidden[index];
    const bool one_hot = is_one_hot(index);
    layer.stride = one_hot ? round_up(layer.inputs, kLaneMultiple) : round_up(layer.outputs, 4);
    layer.weights = parameters;
    layer.biases = layer.weights + layer.stride * (one_hot ? layer.outputs : layer.inputs);
    layer.row = rows;
    parameters = layer.biases + round_up(layer.outputs, 4);
    rows += layer.outputs;
  }
}

double Mlp::forward_products() const {
  const double first = input == Input::kDense ? 1.0 * layers[0].inputs * layers[0].outputs : 0.0;
  return first + delta_products();
}

double Mlp::delta_products() const {
  double products = 0;
  for (int index = 1; index < depth; ++index) {
    products += 1.0 * layers[index].inputs * layers[index].outputs;
  }
  return products;
}

}  // namespace tacit
