#include "irl/net_traits.h"

#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>

namespace tacit {
namespace {

// [output][input]
auto layer_weights(const Layer& layer, std::span<const float> parameters) {
  return Eigen::Map<const Eigen::MatrixXf, 0, Eigen::OuterStride<>>(
      &parameters[layer.weights], layer.outputs, layer.inputs, Eigen::OuterStride<>(layer.stride));
}

auto layer_biases(const Layer& layer, std::span<const float> parameters) {
  return Eigen::Map<const Eigen::VectorXf>(&parameters[layer.biases], layer.outputs);
}

}  // namespace

std::vector<float> net_outputs(const Mlp& net, std::span<const float> parameters,
                               std::span<const float> rows) {
  constexpr std::ptrdiff_t kRowsAtOnce = 256;
  const int inputs = net.layers[0].inputs;
  const std::ptrdiff_t count = std::ssize(rows) / inputs;
  std::vector<float> outputs;
  outputs.reserve(count * net.last().outputs);
  for (std::ptrdiff_t first = 0; first < count; first += kRowsAtOnce) {
    Eigen::MatrixXf values = Eigen::Map<const Eigen::MatrixXf>(
        &rows[first * inputs], inputs, std::min(kRowsAtOnce, count - first));
    for (int index = 0; index < net.depth; ++index) {
      if (index > 0 && net.activation == Activation::kTanh) values = values.array().tanh();
      if (index > 0 && net.activation == Activation::kRelu) values = values.cwiseMax(0.0F);
      values = layer_weights(net.layers[index], parameters) * values;
      values.colwise() += layer_biases(net.layers[index], parameters);
    }
    outputs.insert(outputs.end(), values.data(), values.data() + values.size());
  }
  return outputs;
}

std::vector<float> first_layer_centres(const Mlp& net, std::span<const float> parameters) {
  const Eigen::MatrixXd weights = layer_weights(net.layers[0], parameters).cast<double>();
  const Eigen::VectorXd biases = layer_biases(net.layers[0], parameters).cast<double>();
  Eigen::MatrixXd products = weights.transpose().lazyProduct(weights);
  // So that a layer with fewer outputs than inputs has an answer too.
  products.diagonal() = products.diagonal().array() * (1 + 1e-6) + 1e-300;
  const Eigen::MatrixXd pull = -weights.transpose().lazyProduct(biases);
  const Eigen::MatrixXd centres = products.llt().solve(pull);
  return {centres.data(), centres.data() + centres.size()};
}

std::vector<float> first_layer_sizes(const Mlp& net, std::span<const float> parameters) {
  std::vector<float> sizes;
  const auto weights = layer_weights(net.layers[0], parameters);
  for (Eigen::Index input = 0; input < weights.cols(); ++input)
    sizes.push_back(static_cast<float>(std::log(weights.col(input).cast<double>().norm() + 1e-30)));
  return sizes;
}

}  // namespace tacit
