// The products of a dense layer in SIMD registers. nets/mlp.h says what each one computes.
// A tile is 6 x 2 or 4 x 3 vectors: with its operands, 12 sums fill AVX2's 16 registers.
#pragma once

#include <cstddef>
#include <type_traits>

#include "core/arena.h"
#include "core/cpu_team.h"
#include "nets/activation.h"

namespace tacit {
namespace simd {

// Calls body(size, first) over `count` items, in groups of `Size` and then one smaller group.
// The size is a compile-time constant, so that no tile has a bound to check.
template <int Size, class Body>
TACIT_INLINE void in_groups(std::ptrdiff_t count, const Body& body, std::ptrdiff_t first = 0) {
  for (; first + Size <= count; first += Size) body(std::integral_constant<int, Size>{}, first);
  if constexpr (Size > 1) in_groups<Size - 1>(count, body, first);
}

// Weights as the left operand of a product, which reads them plainly or transposed.
struct Left {
  const float* data;
  std::ptrdiff_t rows, depth;
  std::ptrdiff_t row_step, depth_step;
};

// finish(sum, row, offset) gives each result; `offset` is its place in a matrix like `result`.
template <int Rows, int Vectors, class Finish>
TACIT_INLINE void product_tile(const Left& left, const Matrix& right, float* result,
                               std::ptrdiff_t row, std::ptrdiff_t column, const Finish& finish) {
  FloatLanes sums[Rows][Vectors] = {};
  const float* weights = left.data + row * left.row_step;
  const float* source = right.data + column;
  const std::ptrdiff_t depth = left.depth;
  TACIT_UNROLL_BY_4
  for (std::ptrdiff_t k = 0; k < depth; ++k) {
    FloatLanes operands[Vectors];
    TACIT_UNROLL
    for (std::ptrdiff_t v = 0; v < Vectors; ++v)
      operands[v] = load<FloatLanes>(source + v * kLanes);
    TACIT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const auto weight = splat<FloatLanes>(weights[r * left.row_step]);
      TACIT_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[r][v] += weight * operands[v];
    }
    source += right.stride;
    weights += left.depth_step;
  }
  TACIT_UNROLL
  for (int r = 0; r < Rows; ++r) {
    const std::ptrdiff_t offset = (row + r) * right.stride + column;
    TACIT_UNROLL
    for (std::ptrdiff_t v = 0; v < Vectors; ++v) {
      sums[r][v] = finish(sums[r][v], row + r, offset + v * kLanes);
    }
    TACIT_UNROLL
    for (std::ptrdiff_t v = 0; v < Vectors; ++v) store(result + offset + v * kLanes, sums[r][v]);
  }
}

// Each panel is a function of its own: inlined together, their loops run out of registers.
template <int Vectors, class Finish>
__attribute__((noinline)) void product_panel(const Left left, const Matrix right, float* result,
                                             std::ptrdiff_t column, const Finish finish) {
  in_groups<Vectors == 2 ? 6 : 4>(
      left.rows, [&](auto rows, std::ptrdiff_t row) TACIT_INLINE_LAMBDA {
        product_tile<rows, Vectors>(left, right, result, row, column, finish);
      });
}

// `result` has the stride of `right`.
template <class Finish>
TACIT_INLINE void product(const Left& left, const Matrix& right, float* result,
                          const Finish& finish) {
  for (int column = 0; column < right.columns;) {
    // One vector alone cannot hide the FMA's latency, so an odd count starts with three.
    const int remaining = (right.columns - column) / kLanes;
    const int vectors = remaining % 2 == 0 ? 2 : at_most(remaining, 3);
    if (vectors == 3) product_panel<3>(left, right, result, column, finish);
    if (vectors == 2) product_panel<2>(left, right, result, column, finish);
    if (vectors == 1) product_panel<1>(left, right, result, column, finish);
    column += vectors * kLanes;
  }
}

TACIT_INLINE void write_quad(float* target, FloatQuad sums, Write write) {
  store(target, write == Write::kAdd ? load<FloatQuad>(target) + sums : sums);
}

// Dot products along the examples. Sums beyond `Outputs` stay zero, and fill the row's padding.
template <int Inputs, int Outputs>
TACIT_INLINE void gradient_tile(const float* inputs, const float* deltas, const Matrix& shape,
                                float* target, std::ptrdiff_t target_stride, Write write) {
  FloatLanes sums[Inputs][4] = {};
  const std::ptrdiff_t stride = shape.stride;
  const float* const end = inputs + shape.columns;
  do {
    FloatLanes operands[Inputs];
    TACIT_UNROLL
    for (int i = 0; i < Inputs; ++i) operands[i] = load<FloatLanes>(inputs + i * stride);
    TACIT_UNROLL
    for (int o = 0; o < Outputs; ++o) {
      const auto value = load<FloatLanes>(deltas + o * stride);
      TACIT_UNROLL
      for (int i = 0; i < Inputs; ++i) sums[i][o] += operands[i] * value;
    }
    inputs += kLanes;
    deltas += kLanes;
  } while (inputs != end);
  TACIT_UNROLL
  for (int i = 0; i < Inputs; ++i)
    write_quad(target + i * target_stride, sum_lanes(sums[i]), write);
}

template <int Quads>
TACIT_INLINE void forward_quads(const Layer& layer, const float* parameters, const float* input,
                                float* output, std::ptrdiff_t first, float floor) {
  FloatQuad sums[Quads];
  TACIT_UNROLL
  for (std::ptrdiff_t q = 0; q < Quads; ++q)
    sums[q] = load<FloatQuad>(&parameters[layer.biases + first + 4 * q]);
  const float* weights = parameters + layer.weights + first;
  for (int from = 0; from < layer.inputs; ++from, weights += layer.stride) {
    TACIT_UNROLL
    for (std::ptrdiff_t q = 0; q < Quads; ++q)
      sums[q] += input[from] * load<FloatQuad>(weights + 4 * q);
  }
  TACIT_UNROLL
  for (std::ptrdiff_t q = 0; q < Quads; ++q)
    store(&output[first + 4 * q], at_least(sums[q], splat<FloatQuad>(floor)));
}

}  // namespace simd

template <int Lanes>
void dense_forward(SimdTeam<Lanes> /*team*/, const Layer& layer, const float* parameters,
                   const Matrix& input, const Matrix& output, float floor) {
  const float* biases = parameters + layer.biases;
  simd::product({parameters + layer.weights, layer.outputs, layer.inputs, 1, layer.stride}, input,
                output.data, [=](FloatLanes sum, std::ptrdiff_t row, std::ptrdiff_t /*offset*/) {
                  return at_least(sum + biases[row], splat<FloatLanes>(floor));
                });
}

template <int Lanes>
__attribute__((noinline)) void dense_forward_one(SimdTeam<Lanes> /*team*/, const Layer layer,
                                                 const float* parameters, const float* input,
                                                 float* output, float floor) {
  simd::in_groups<8>(layer.stride / 4, [&](auto quads, std::ptrdiff_t first) TACIT_INLINE_LAMBDA {
    simd::forward_quads<quads>(layer, parameters, input, output, 4 * first, floor);
  });
}

template <int Lanes>
void dense_backward(SimdTeam<Lanes> /*team*/, const Layer& layer, const float* parameters,
                    const Matrix& delta, const Matrix& input, const Matrix& input_delta,
                    Activation activation) {
  const auto multiply = [&](auto fixed) {
    simd::product(
        {parameters + layer.weights, layer.inputs, layer.outputs, layer.stride, 1}, delta,
        input_delta.data,
        [outputs = input.data](FloatLanes sum, std::ptrdiff_t /*row*/, std::ptrdiff_t offset) {
          return through_activation(decltype(fixed)::value, sum,
                                    load<FloatLanes>(outputs + offset));
        });
  };
  if (activation == Activation::kRelu) {
    multiply(std::integral_constant<Activation, Activation::kRelu>{});
  } else {
    multiply(std::integral_constant<Activation, Activation::kTanh>{});
  }
}

template <int Lanes>
__attribute__((noinline)) void bias_gradient(SimdTeam<Lanes> /*team*/, const Layer layer,
                                             const Matrix delta, float* gradient, Write write) {
  simd::in_groups<4>(layer.outputs, [&](auto outputs, std::ptrdiff_t first) TACIT_INLINE_LAMBDA {
    FloatLanes sums[4] = {};
    const float* rows = delta.data + first * delta.stride;
    for (std::ptrdiff_t column = 0; column < delta.columns; column += Lanes) {
      TACIT_UNROLL
      for (std::ptrdiff_t o = 0; o < decltype(outputs)::value; ++o) {
        sums[o] += load<FloatLanes>(rows + o * delta.stride + column);
      }
    }
    simd::write_quad(gradient + layer.biases + first, sum_lanes(sums), write);
  });
}

template <int Lanes>
__attribute__((noinline)) void dense_gradient(SimdTeam<Lanes> team, const Layer layer,
                                              const Matrix input, const Matrix delta,
                                              float* gradient, Write write) {
  simd::in_groups<4>(layer.outputs, [&](auto outputs, std::ptrdiff_t to) TACIT_INLINE_LAMBDA {
    simd::in_groups<3>(layer.inputs, [&](auto inputs, std::ptrdiff_t from) TACIT_INLINE_LAMBDA {
      simd::gradient_tile<decltype(inputs)::value, decltype(outputs)::value>(
          input.data + from * delta.stride, delta.data + to * delta.stride, delta,
          gradient + layer.weights + from * layer.stride + to, layer.stride, write);
    });
  });
  bias_gradient(team, layer, delta, gradient, write);
}

}  // namespace tacit
