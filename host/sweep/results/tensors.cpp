#include "host/sweep/results/tensors.h"

namespace tacit {

void add_net(std::vector<Tensor>& tensors, const std::string& name, const Mlp& net,
             std::span<const float> parameters, Numbering numbering) {
  for (int index = 0; index < net.depth; ++index) {
    const Layer& layer = net.layers[index];
    const std::string prefix =
        (name.empty() ? "" : name + ".") +
        std::to_string(numbering == Numbering::kSequential ? 2 * index : index);
    std::vector<float> weights(static_cast<std::size_t>(layer.outputs) * layer.inputs);
    float* next = weights.data();
    for (int to = 0; to < layer.outputs; ++to) {
      for (int from = 0; from < layer.inputs; ++from) {
        *next++ = parameters[net.weight_index(index, from, to)];
      }
    }
    const auto biases = parameters.subspan(layer.biases, layer.outputs);
    tensors.push_back({prefix + ".weight", {layer.outputs, layer.inputs}, std::move(weights)});
    tensors.push_back({prefix + ".bias", {layer.outputs}, {biases.begin(), biases.end()}});
  }
}

}  // namespace tacit
