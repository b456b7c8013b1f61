#include "tests/support/reference_net.h"

#include <numbers>

#include <Eigen/Core>

#include "tests/support/compare.h"

namespace tacit::test {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

VectorXd to_eigen(const Numbers& values) {
  return Eigen::Map<const VectorXd>(values.data(), static_cast<Eigen::Index>(values.size()));
}

MatrixXd weights_of(const Mlp& net, int index, const Numbers& parameters) {
  MatrixXd weights(net.layers[index].outputs, net.layers[index].inputs);
  for (int to = 0; to < weights.rows(); ++to) {
    for (int from = 0; from < weights.cols(); ++from) {
      weights(to, from) = parameters[net.weight_index(index, from, to)];
    }
  }
  return weights;
}

// The input, then each layer's output.
std::vector<VectorXd> trace(const Mlp& net, const Numbers& parameters, const Numbers& input) {
  std::vector<VectorXd> values = {to_eigen(input)};
  for (int index = 0; index < net.depth; ++index) {
    const Layer& layer = net.layers[index];
    VectorXd sum = weights_of(net, index, parameters) * values.back() +
                   Eigen::Map<const VectorXd>(&parameters[layer.biases], layer.outputs);
    if (index + 1 < net.depth && net.activation == Activation::kRelu) sum = sum.cwiseMax(0.0);
    if (index + 1 < net.depth && net.activation == Activation::kTanh) sum = sum.array().tanh();
    values.push_back(sum);
  }
  return values;
}

}  // namespace

std::vector<int> live_indices(const Mlp& net) {
  std::vector<int> indices;
  for (int index = 0; index < net.depth; ++index) {
    const Layer& layer = net.layers[index];
    for (int to = 0; to < layer.outputs; ++to) {
      for (int from = 0; from < layer.inputs; ++from)
        indices.push_back(net.weight_index(index, from, to));
      indices.push_back(layer.biases + to);
    }
  }
  return indices;
}

double training_error(const Mlp& net, const std::vector<float>& actual, const Numbers& expected,
                      const Numbers& initial) {
  Numbers moved;
  Numbers expected_moved;
  for (const int index : live_indices(net)) {
    moved.push_back(actual.at(index) - initial[index]);
    expected_moved.push_back(expected[index] - initial[index]);
  }
  return relative_error(moved, expected_moved);
}

Numbers reference_forward(const Mlp& net, const Numbers& parameters, const Numbers& input) {
  const VectorXd output = trace(net, parameters, input).back();
  return {output.begin(), output.end()};
}

Numbers reference_gradient(const Mlp& net, const Numbers& parameters, const Numbers& input,
                           const Numbers& output_delta) {
  const std::vector<VectorXd> values = trace(net, parameters, input);
  Numbers gradient(parameters.size(), 0.0);
  VectorXd delta = to_eigen(output_delta);
  for (int index = net.depth - 1; index >= 0; --index) {
    const VectorXd& below = values[index];
    for (int to = 0; to < delta.size(); ++to) {
      for (int from = 0; from < below.size(); ++from) {
        gradient[net.weight_index(index, from, to)] = delta[to] * below[from];
      }
      gradient[net.layers[index].biases + to] = delta[to];
    }
    const VectorXd slope = net.activation == Activation::kRelu
                               ? VectorXd((below.array() > 0).cast<double>())
                               : VectorXd(1 - below.array().square());
    const VectorXd back = weights_of(net, index, parameters).transpose() * delta;
    delta = back.cwiseProduct(slope);
  }
  return gradient;
}

bool add_clipped(Numbers& sum, const Numbers& gradient, double clip, double weight) {
  const double norm = to_eigen(gradient).norm();
  if (norm > clip) weight *= clip / norm;
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += weight * gradient[i];
  return norm > clip;
}

double reference_uniform(std::uint32_t word) { return ((word >> 1U) + 0.5) / 0x1p31; }

double reference_normal(std::uint32_t radius_word, std::uint32_t angle_word, bool second) {
  const double angle = 2 * std::numbers::pi * angle_word / 0x1p32;
  return std::sqrt(-2 * std::log(reference_uniform(radius_word))) *
         (second ? std::sin(angle) : std::cos(angle));
}

void add_reference_noise(Numbers& values, double deviation, const Stream& stream) {
  for (int i = 0; i < static_cast<int>(values.size()); ++i) {
    const auto draw = stream.draw(i / 4);
    values[i] += deviation * (i % 4 < 2 ? reference_normal(draw.x, draw.y, i % 2 == 1)
                                        : reference_normal(draw.z, draw.w, i % 2 == 1));
  }
}

int reference_index(std::uint32_t word, int count) {
  return static_cast<int>(word / 0x1p32 * count);
}

void ReferenceOptimizer::step(Numbers& parameters, const Numbers& gradient) {
  const double left = settings_.decay_updates > 0 ? 1 - 1.0 * steps_ / settings_.decay_updates : 1;
  ++steps_;
  first_.resize(parameters.size());
  second_.resize(parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    first_[i] = 0.9 * first_[i] + 0.1 * gradient[i];
    second_[i] = 0.999 * second_[i] + 0.001 * gradient[i] * gradient[i];
    const double adam = first_[i] / (1 - std::pow(0.9, steps_)) /
                        (std::sqrt(second_[i] / (1 - std::pow(0.999, steps_))) + 1e-8);
    parameters[i] -=
        settings_.rate * left * (settings_.rule == Optimizer::Rule::kAdam ? adam : gradient[i]);
  }
}

}  // namespace tacit::test
