// A plain float64 MLP on Eigen, one example at a time. It shares no arithmetic with the kernels.
#pragma once

#include <span>
#include <vector>

#include "core/random.h"
#include "nets/optimizer.h"
#include "nets/shape.h"

namespace tacit::test {

// Parameters and gradients are in the kernels' flat layout.
using Numbers = std::vector<double>;

// The indices that are weights or biases, and not padding.
std::vector<int> live_indices(const Mlp& net);

template <class Values>
Numbers live_values(const Mlp& net, const Values& values) {
  Numbers live;
  for (const int index : live_indices(net)) live.push_back(values[index]);
  return live;
}

// The relative error of what training changed, which is small beside the weights themselves.
double training_error(const Mlp& net, const std::vector<float>& actual, const Numbers& expected,
                      const Numbers& initial);

Numbers reference_forward(const Mlp& net, const Numbers& parameters, const Numbers& input);

// Of the dot product of the outputs with `output_delta`.
Numbers reference_gradient(const Mlp& net, const Numbers& parameters, const Numbers& input,
                           const Numbers& output_delta);

// The naive way: measure the example's whole gradient, scale it, and add it.
// Returns whether it was scaled down.
bool add_clipped(Numbers& sum, const Numbers& gradient, double clip, double weight);

// Box-Muller in float64, on the kernels' integers.
double reference_uniform(std::uint32_t word);
double reference_normal(std::uint32_t radius_word, std::uint32_t angle_word, bool second = false);
void add_reference_noise(Numbers& values, double deviation, const Stream& stream);
int reference_index(std::uint32_t word, int count);

class ReferenceOptimizer {
 public:
  explicit ReferenceOptimizer(const Optimizer& settings) : settings_(settings) {}
  void step(Numbers& parameters, const Numbers& gradient);

 private:
  Optimizer settings_;
  Numbers first_, second_;
  int steps_ = 0;
};

}  // namespace tacit::test
