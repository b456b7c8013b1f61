// A CPU's passes in BF16, against float64 sums of operands that are rounded by hand.
#include "kernels/launch/cpu_entries.h"
#include "nets/linked_passes.h"
#include "tests/support/backends.h"
#include "tests/support/compare.h"
#include "tests/support/reference_net.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// To eight significant bits, with ties to even.
double to_eight_bits(double value) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return std::ldexp(std::nearbyint(std::ldexp(fraction, 8)), exponent - 8);
}

std::vector<const CpuPasses*> bf16_passes_here() {
  std::vector all = {&portable_bf16_passes()};
#ifdef __x86_64__
  if (best_instruction_set() >= InstructionSet::kAvx2) all.push_back(&avx2_bf16_passes());
  if (has_bf16_instructions()) all.push_back(&avx512_bf16_passes());
#endif
  return all;
}

}  // namespace

TEST_CASE("a CPU's BF16 products round each operand once, and sum in FP32") {
  std::mt19937 random(5);
  for (int trial = 0; trial < 12; ++trial) {
    const int inputs = 8 + static_cast<int>(random() % 140);
    const int hidden = 16 * (1 + static_cast<int>(random() % 9));
    const int outputs = 8 + static_cast<int>(random() % 70);
    const int columns = kLaneMultiple * (1 + static_cast<int>(random() % 20));
    INFO(inputs, " ", hidden, " ", outputs, " ", columns);
    const Mlp net(inputs, std::vector{hidden}, outputs, Activation::kRelu);
    const Layer &first = net.layers[0], &last = net.layers[1];
    const std::vector<float> weights = random_floats(random, net.parameters, 0.3F);
    std::vector<float> batch = random_floats(random, inputs * columns, 1);
    std::vector<float> given_deltas = random_floats(random, outputs * columns, 1);
    const Matrix input{batch.data(), columns, columns};
    const Matrix deltas{given_deltas.data(), columns, columns};
    const auto sum_of = [](int count, auto left, auto right) {
      double sum = 0;
      for (int k = 0; k < count; ++k) sum += to_eight_bits(left(k)) * to_eight_bits(right(k));
      return sum;
    };
    for (const CpuPasses* passes : bf16_passes_here()) {
      std::vector<float> room(std::size_t{1} * net.rows * columns);
      const Matrix units{room.data(), columns, columns};
      const Matrix results = passes->forward(nullptr, net, weights.data(), input, units);
      Numbers found, expected, wanted_deltas;
      for (int e = 0; e < columns; ++e) {
        for (int o = 0; o < outputs; ++o) {
          found.push_back(*results.at(o, e));
          expected.push_back(weights[last.biases + o] +
                             sum_of(
                                 hidden, [&](int i) { return weights[net.weight_index(1, i, o)]; },
                                 [&](int i) { return *units.at(i, e); }));
        }
        for (int i = 0; i < hidden; ++i) {
          const double sum = sum_of(
              outputs, [&](int o) { return weights[net.weight_index(1, i, o)]; },
              [&](int o) { return *deltas.at(o, e); });
          wanted_deltas.push_back(*units.at(i, e) > 0 ? sum : 0);
        }
      }
      CHECK(relative_error(found, expected) < 1e-5);

      std::ranges::copy(given_deltas, results.data);
      std::vector<float> gradient(net.parameters, 1);
      passes->backward(nullptr, net, weights.data(), input, units, gradient.data(), Write::kAdd);
      found.clear();
      for (int e = 0; e < columns; ++e) {
        for (int i = 0; i < hidden; ++i) found.push_back(*units.at(i, e));
      }
      CHECK(relative_error(found, wanted_deltas) < 1e-5);
      expected.clear();
      for (int i = 0; i < inputs; ++i) {
        for (int o = 0; o < hidden; ++o) {
          expected.push_back(1 + sum_of(
                                     columns, [&](int e) { return *input.at(i, e); },
                                     [&](int e) { return *units.at(o, e); }));
        }
      }
      CHECK(relative_error(std::span(gradient).first(first.biases), expected) < 1e-5);

      std::vector<float> settled = weights;
      passes->settle_weights(net, settled.data());
      CHECK(settled[last.weights] == to_eight_bits(weights[last.weights]));
      CHECK(settled[last.biases] == weights[last.biases]);
    }
  }
}
