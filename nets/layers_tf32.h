// The products of a dense layer on tensor cores (sm_80 and later). Operands are rounded to TF32's
// ten bits of fraction; sums stay FP32. Narrow layers keep the FP32 forms.
#pragma once

#include "nets/layers_cuda.h"

namespace tacit {

class TensorTeam : public CudaTeam {};

namespace tensor {

#ifndef TACIT_EMULATOR
TACIT_TEAM std::uint32_t to_tf32(float value) {
  std::uint32_t bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
  return bits;
}

// A warp adds a 16 x 8 matrix times an 8 x 8 one to its sums. With g = lane / 4 and t = lane % 4,
// a lane holds left (g, t), (g + 8, t), (g, t + 4), (g + 8, t + 4); right (t, g), (t + 4, g); and
// sums (g, 2t), (g, 2t + 1), (g + 8, 2t), (g + 8, 2t + 1).
TACIT_TEAM void multiply_add(float (&sums)[4], const std::uint32_t (&left)[4],
                             const std::uint32_t (&right)[2]) {
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]), "r"(right[1]));
}
#endif

// Its element (i, k) is at data[i * step + k * depth_step].
struct Operand {
  const float* data;
  int count, step, depth_step;
};

// Calls finish(i, j, the sum over k of left(i, k) right(j, k)). Each warp takes tiles of 32 x 32.
// Indices beyond an operand repeat its last, so that all lanes stay in every instruction.
//
// Any order of k will do if both operands share it. With `Paired` a lane takes k = 2t and 2t + 1,
// and otherwise t and t + 4. The first order avoids bank conflicts where k runs down the rows, and
// the second where k runs along them.
template <bool Paired, class Finish>
TACIT_TEAM void product(Operand left, Operand right, int depth, Finish finish) {
  constexpr int kWarp = CudaTeam::kWarp;
  const int g = CudaTeam::thread() % kWarp / 4;
  const int t = CudaTeam::thread() % 4;
  const int across = divide_up(right.count, 32);
  for (int tile = CudaTeam::thread() / kWarp; tile < divide_up(left.count, 32) * across;
       tile += CudaTeam::threads() / kWarp) {
    const int row = tile / across * 32;
    const int column = tile % across * 32;
    float sums[2][4][4] = {};
    TACIT_UNROLL_NEVER
    for (int first = 0; first < depth; first += 8) {
      const auto fetch = [&](const Operand& operand, int index, int half) {
        const int k = first + (Paired ? 2 * t + half : t + 4 * half);
        const int place =
            minimum(index + g, operand.count - 1) * operand.step + k * operand.depth_step;
        return to_tf32(k < depth ? operand.data[place] : 0.0F);
      };
      std::uint32_t lefts[2][4];
      TACIT_UNROLL
      for (int i = 0; i < 8; ++i)
        lefts[i / 4][i % 4] = fetch(left, row + i / 4 * 16 + i % 2 * 8, i / 2 % 2);
      TACIT_UNROLL
      for (int n = 0; n < 4; ++n) {
        const std::uint32_t rights[2] = {fetch(right, column + 8 * n, 0),
                                         fetch(right, column + 8 * n, 1)};
        multiply_add(sums[0][n], lefts[0], rights);
        multiply_add(sums[1][n], lefts[1], rights);
      }
    }
    TACIT_UNROLL
    for (int m = 0; m < 2; ++m) {
      TACIT_UNROLL
      for (int cell = 0; cell < 16; ++cell) {
        const int i = row + 16 * m + g + cell / 2 % 2 * 8;
        const int j = column + cell / 4 * 8 + 2 * t + cell % 2;
        if (i < left.count && j < right.count) finish(i, j, sums[m][cell / 4][cell % 4]);
      }
    }
  }
  __syncthreads();
}

}  // namespace tensor

TACIT_TEAM void dense_forward(TensorTeam team, const Layer layer, const float* parameters,
                              const Matrix& input, const Matrix& output, float floor) {
  if (!layer.is_wide())
    return dense_forward(CudaTeam(team), layer, parameters, input, output, floor);
  tensor::product<true>({parameters + layer.weights, layer.outputs, 1, layer.stride},
                        {input.data, input.columns, 1, input.stride}, layer.inputs,
                        [&](int to, int column, float sum) {
                          *output.at(to, column) =
                              maximum(sum + parameters[layer.biases + to], floor);
                        });
}

TACIT_TEAM void dense_backward(TensorTeam team, const Layer layer, const float* parameters,
                               const Matrix& delta, const Matrix& input, const Matrix& input_delta,
                               Activation activation) {
  if (!layer.is_wide()) {
    return dense_backward(CudaTeam(team), layer, parameters, delta, input, input_delta, activation);
  }
  tensor::product<true>({parameters + layer.weights, layer.inputs, layer.stride, 1},
                        {delta.data, delta.columns, 1, delta.stride}, layer.outputs,
                        [&](int from, int column, float sum) {
                          *input_delta.at(from, column) =
                              through_activation(activation, sum, *input.at(from, column));
                        });
}

TACIT_TEAM void dense_gradient(TensorTeam team, const Layer layer, const Matrix& input,
                               const Matrix& delta, float* gradient, Write write) {
  if (!layer.is_wide()) return dense_gradient(CudaTeam(team), layer, input, delta, gradient, write);
  block::sum_delta_rows(layer, delta, gradient, write);
  tensor::product<false>({input.data, layer.inputs, input.stride, 1},
                         {delta.data, layer.outputs, delta.stride, 1}, delta.columns,
                         [&](int from, int to, float sum) {
                           float* row = gradient + (layer.weights + from * layer.stride);
                           block::write_gradient(row[to], sum, false, write);
                           if (to + 1 < layer.outputs) return;
                           TACIT_UNROLL_NEVER
                           for (int padding = to + 1; padding < layer.stride; ++padding)
                             row[padding] = 0;
                         });
}

}  // namespace tacit
