// The products of a wide layer on a CPU, with operands rounded to BF16. Two of them share the place
// of one float, and AVX-512's vdpbf16ps adds two products to each FP32 sum. So these are the FP32
// products at half the depth. Without that instruction the same numbers take longer than FP32's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "nets/layers_cpu.h"

namespace tacit {

template <class Team>
struct Paired : Team {};

namespace simd {

using WideHalves = std::uint16_t __attribute__((vector_size(4 * kWideLanes)));

// The first vector's numbers and then the second's, each to the nearest, with ties to even.
template <std::size_t... Places>
TACIT_INLINE WideHalves to_bf16(WideFloats first, WideFloats second,
                                std::index_sequence<Places...> /*places*/) {
#ifdef __AVX512BF16__
  return __builtin_bit_cast(WideHalves, _mm512_cvtne2ps_pbh(second, first));
#else
  const auto rounded = [](WideFloats value) TACIT_INLINE_LAMBDA {
    const auto bits = same_bits<WideWords>(value);
    return same_bits<WideHalves>(bits + 0x7FFFU + (bits >> 16U & 1U));
  };
  return __builtin_shufflevector(rounded(first), rounded(second), (2 * Places + 1)...);
#endif
}

template <std::size_t... Places>
TACIT_INLINE WideHalves interleaved(WideHalves halves, std::index_sequence<Places...> /*places*/) {
  return __builtin_shufflevector(halves, halves, (Places / 2 + Places % 2 * kWideLanes)...);
}

using HalfPlaces = std::make_index_sequence<std::size_t{2} * kWideLanes>;

// As Floats, for operands that each hold two numbers.
struct Pairs {
  template <class Real>
  TACIT_INLINE static Real spread(float weight) {
    return same_bits<Real>(splat<IntOf<Real>>(same_bits<std::int32_t>(weight)));
  }

  template <class Real>
  TACIT_INLINE static Real add_product(Real sum, Real weight, Real operand) {
#ifdef __AVX512BF16__
    if constexpr (kLanesOf<Real> == 16) {
      return _mm512_dpbf16_ps(sum, same_bits<__m512bh>(weight), same_bits<__m512bh>(operand));
    } else {
      return _mm256_dpbf16_ps(sum, same_bits<__m256bh>(weight), same_bits<__m256bh>(operand));
    }
#else
    return sum + second(weight) * second(operand) + first(weight) * first(operand);
#endif
  }

  template <class Real>
  TACIT_INLINE static Real first(Real pair) {
    return same_bits<Real>(same_bits<decltype(to_word(IntOf<Real>{}))>(pair) << 16U);
  }
  template <class Real>
  TACIT_INLINE static Real second(Real pair) {
    return same_bits<Real>(same_bits<IntOf<Real>>(pair) & -0x10000);
  }
};

// A block of an operand: up to 64 of its rows or columns, at the greatest depth of a layer.
class PairBlock {
 public:
  static constexpr int kSide = 64;
  static constexpr int kDeepest = 1024;

  // Pairs rows 2k and 2k + 1 of the source.
  TACIT_INLINE Matrix pair_rows(const Matrix& source, int rows) {
    const Matrix pairs{data_, source.columns, round_up(source.columns, kWideLanes)};
    for (int row = 0; row < rows; row += 2) {
      for (int column = 0; column < source.columns; column += kWideLanes) {
        const WideFloats below = row + 1 < rows ? part_of(source, row + 1, column) : WideFloats{};
        const WideHalves halves = to_bf16(part_of(source, row, column), below, HalfPlaces{});
        store(pairs.at(row / 2, column), same_bits<WideFloats>(interleaved(halves, HalfPlaces{})));
      }
    }
    return pairs;
  }

  // Pairs columns 2k and 2k + 1.
  TACIT_INLINE Matrix pair_columns(const Matrix& source, int rows) {
    const int columns = divide_up(source.columns, 2);
    const Matrix pairs{data_, columns, round_up(columns, kWideLanes)};
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < source.columns; column += 2 * kWideLanes) {
        const WideHalves halves = to_bf16(part_of(source, row, column),
                                          part_of(source, row, column + kWideLanes), HalfPlaces{});
        store(pairs.at(row, column / 2), same_bits<WideFloats>(halves));
      }
    }
    return pairs;
  }

 private:
  // Zeros stand for what lies past the row's end.
  TACIT_INLINE static WideFloats part_of(const Matrix& source, int row, int column) {
    if (column + kWideLanes <= source.columns) return load<WideFloats>(source.at(row, column));
    WideFloats part{};
    for (int lane = 0; column + lane < source.columns; ++lane)
      part[lane] = *source.at(row, column + lane);
    return part;
  }

  alignas(Arena::kAlignment) float data_[kSide * kDeepest / 2];
};

using PairedLeft = Left<AllRows, AllRows, Pairs>;

// Calls body(first, count) for each block of `total` rows or columns.
template <class Body>
TACIT_INLINE void each_block(int total, Body body) {
  for (int first = 0; first < total; first += PairBlock::kSide)
    body(first, minimum(PairBlock::kSide, total - first));
}

TACIT_INLINE bool is_paired(const Layer& layer) {
  return layer.is_wide() && maximum(layer.inputs, layer.outputs) <= PairBlock::kDeepest;
}

}  // namespace simd

template <class Team>
void dense_forward(Paired<Team> team, const Layer& layer, const float* parameters,
                   const Matrix& input, const Matrix& output, float floor) {
  if (!simd::is_paired(layer))
    return dense_forward(Team(team), layer, parameters, input, output, floor);
  simd::PairBlock left, right;
  simd::each_block(input.columns, [&](int column, int columns) {
    team.heed_stop();
    const Matrix values =
        right.pair_rows({input.at(0, column), columns, input.stride}, layer.inputs);
    simd::each_block(layer.outputs, [&](int to, int outputs) {
      const Matrix weights = left.pair_rows(
          {const_cast<float*>(parameters) + layer.weights + to, outputs, layer.stride},
          layer.inputs);
      simd::product(
          simd::PairedLeft{
              weights.data, {outputs}, {divide_up(layer.inputs, 2)}, 1, weights.stride},
          values, {output.at(to, column), columns, output.stride},
          simd::Floored{parameters + layer.biases + to, floor});
    });
  });
}

template <class Team>
void dense_backward(Paired<Team> team, const Layer& layer, const float* parameters,
                    const Matrix& delta, const Matrix& input, const Matrix& input_delta,
                    Activation activation) {
  if (!simd::is_paired(layer))
    return dense_backward(Team(team), layer, parameters, delta, input, input_delta, activation);
  const Matrix all{const_cast<float*>(parameters) + layer.weights, layer.outputs, layer.stride};
  simd::PairBlock left, right;
  simd::each_block(delta.columns, [&](int column, int columns) {
    team.heed_stop();
    const Matrix deltas =
        right.pair_rows({delta.at(0, column), columns, delta.stride}, layer.outputs);
    simd::each_block(layer.inputs, [&](int from, int inputs) {
      const Matrix weights = left.pair_columns(all.from_row(from), inputs);
      const simd::PairedLeft factors{weights.data, {inputs}, {weights.columns}, weights.stride, 1};
      const Matrix result{input_delta.at(from, column), columns, input_delta.stride};
      const float* outputs = input.at(from, column);
      if (activation == Activation::kTanh)
        return simd::product(factors, deltas, result, simd::Through<Activation::kTanh>{outputs});
      simd::product(factors, deltas, result, simd::Through<Activation::kRelu>{outputs});
    });
  });
}

template <class Team>
void dense_gradient(Paired<Team> team, const Layer& layer, const Matrix& input, const Matrix& delta,
                    float* gradient, Write write) {
  if (!simd::is_paired(layer))
    return dense_gradient(Team(team), layer, input, delta, gradient, write);
  team.heed_stop();
  simd::PairBlock left, right;
  simd::whole_gradient(
      team, layer, input, delta, gradient, write,
      [&](const Matrix& values, const Matrix& transposed, const Matrix& result, Write own) {
        const Matrix deltas = right.pair_rows(transposed, values.columns);
        simd::each_block(layer.inputs, [&](int from, int inputs) {
          const Matrix pairs = left.pair_columns(values.from_row(from), inputs);
          simd::product(simd::PairedLeft{pairs.data, {inputs}, {pairs.columns}, pairs.stride, 1},
                        deltas, result.from_row(from), simd::Written{result.at(from), own});
        });
      });
}

template <class Team>
void settle_weights(Paired<Team> /*team*/, const Mlp& net, float* parameters) {
  for (int index = 0; index < net.depth; ++index) {
    const Layer& layer = net.layers[index];
    for (int i = layer.weights; simd::is_paired(layer) && i < layer.biases; ++i) {
      const simd::WideHalves halves =
          simd::to_bf16(splat<WideFloats>(parameters[i]), WideFloats{}, simd::HalfPlaces{});
      parameters[i] = same_bits<float>(std::uint32_t{halves[0]} << 16U);
    }
  }
}

}  // namespace tacit
