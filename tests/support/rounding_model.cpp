#include "tests/support/rounding_model.h"

#include "kernels/launch/backend.h"
#include "nets/layers_cpu.h"
#include "tests/support/test_kernel.h"

namespace tacit::test {
namespace {

struct RoundingTeam : CpuTeam {};

thread_local bool in_bf16 = false;

// TF32 leaves narrow layers alone.
bool rounds(const Layer& layer) { return in_bf16 || layer.is_wide(); }

// A copy of the first `count` floats, to the nearest. Ties go to even in BF16, and away from zero
// in TF32.
float* rounded(int slot, const float* values, int count) {
  static thread_local std::vector<float> copies[3];
  std::vector<float>& copy = copies[slot];
  copy.resize(std::max<std::size_t>(copy.size(), count));
  for (int i = 0; i < count; i += kLanes) {
    const auto bits = same_bits<WordLanes>(load<FloatLanes>(values + i));
    store(&copy[i],
          same_bits<FloatLanes>(in_bf16 ? (bits + 0x7FFFU + (bits >> 16U & 1U)) & 0xFFFF0000U
                                        : (bits + 0x1000U) & 0xFFFFE000U));
  }
  return copy.data();
}

Matrix rounded(int slot, const Matrix& matrix, int rows) {
  return {rounded(slot, matrix.data, rows * matrix.stride), matrix.columns, matrix.stride};
}

const float* rounded_weights(const Layer& layer, const float* parameters) {
  const int biases = round_up(layer.outputs, 4);
  float* copy = rounded(0, parameters, layer.biases + biases);
  std::copy_n(parameters + layer.biases, biases, copy + layer.biases);
  return copy;
}

void dense_forward(RoundingTeam /*team*/, const Layer& layer, const float* parameters,
                   const Matrix& input, const Matrix& output, float floor) {
  if (!rounds(layer)) return dense_forward(CpuTeam{}, layer, parameters, input, output, floor);
  dense_forward(CpuTeam{}, layer, rounded_weights(layer, parameters),
                rounded(1, input, layer.inputs), output, floor);
}

bool thin_tanh_forward(RoundingTeam /*team*/, const Layer& /*layer*/, const float* /*parameters*/,
                       const Matrix& /*input*/, const Matrix& /*output*/) {
  return false;
}

// BF16 keeps only the rounded activations, so their slopes come from those.
void dense_backward(RoundingTeam /*team*/, const Layer& layer, const float* parameters,
                    const Matrix& delta, const Matrix& input, const Matrix& input_delta,
                    Activation activation) {
  dense_backward(CpuTeam{}, layer, rounds(layer) ? rounded_weights(layer, parameters) : parameters,
                 rounds(layer) ? rounded(1, delta, layer.outputs) : delta,
                 in_bf16 ? rounded(2, input, layer.inputs) : input, input_delta, activation);
}

void dense_gradient(RoundingTeam /*team*/, const Layer& layer, const Matrix& input,
                    const Matrix& delta, float* gradient, Write write) {
  if (!rounds(layer)) return dense_gradient(CpuTeam{}, layer, input, delta, gradient, write);
  float* biases = gradient + layer.biases;
  const std::vector<float> before(biases, biases + round_up(layer.outputs, 4));
  dense_gradient(CpuTeam{}, layer, rounded(0, input, layer.inputs),
                 rounded(1, delta, layer.outputs), gradient, write);
  if (in_bf16) return;
  // TF32 sums the biases' gradient from deltas that are not rounded.
  std::copy(before.begin(), before.end(), biases);
  bias_gradient(CpuTeam{}, layer, delta, gradient, write);
}

void settle_weights(RoundingTeam /*team*/, const Mlp& net, float* parameters) {
  if (!in_bf16) return;
  for (const Layer& layer : std::span(net.layers, net.depth)) {
    std::copy_n(rounded_weights(layer, parameters) + layer.weights, layer.inputs * layer.stride,
                parameters + layer.weights);
  }
}

template <class Kernel>
void advance_rounding(std::byte* memory, std::byte* scratch, Slice slice) {
  advance_job<Kernel>(RoundingTeam{}, memory, scratch, slice);
}

}  // namespace

template <class Kernel>
TrainedDqn train_rounding(Precision precision, const DqnTask<PaperCar>& task) {
  in_bf16 = precision == Precision::kBf16;
  const TestKernel code(advance_rounding<Kernel>);
  return make_cpu_backend()->run<Kernel>({task}, {}, &code)[0];
}

template TrainedDqn train_rounding<CarDqn>(Precision, const DqnTask<PaperCar>&);
template TrainedDqn train_rounding<CarExact>(Precision, const DqnTask<PaperCar>&);
template TrainedDqn train_rounding<Ppdqn>(Precision, const DqnTask<PaperCar>&);

}  // namespace tacit::test
