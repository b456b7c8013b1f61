// The products of a dense layer in SIMD registers. nets/mlp.h says what each one computes.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include "core/arena.h"
#include "core/cpu_team.h"
#include "nets/activation.h"
#include "nets/live_rows.h"
#include "nets/product_cpu.h"
#include "nets/transposed_gradient.h"

namespace tacit {
namespace simd {

// sums[i][o] = sum over examples e of inputs[i][e] deltas[o][e], where the lanes run along e.
// write(i, sums) gets four sums for each input, which are zero beyond `Outputs`.
template <int Inputs, int Outputs, class WriteSums>
TACIT_INLINE void gradient_tile(const float* const (&inputs)[Inputs],
                                const float* const (&deltas)[Outputs], const Matrix& shape,
                                WriteSums write) {
  std::ptrdiff_t column = 0;
  const auto add_products = [&]<class Real>(Real(&sums)[Inputs][4]) TACIT_INLINE_LAMBDA {
    constexpr std::ptrdiff_t kWidth = kLanesOf<Real>;
    for (; column + kWidth <= shape.columns; column += kWidth) {
      Real operands[Inputs];
      TACIT_UNROLL
      for (int i = 0; i < Inputs; ++i) operands[i] = load<Real>(inputs[i] + column);
      TACIT_UNROLL
      for (int o = 0; o < Outputs; ++o) {
        const auto value = load<Real>(deltas[o] + column);
        TACIT_UNROLL
        for (int i = 0; i < Inputs; ++i) sums[i][o] += operands[i] * value;
      }
    }
  };
  FloatLanes sums[Inputs][4] = {};
#ifdef TACIT_AVX512
  WideFloats wide[Inputs][4] = {};
  add_products(wide);
  TACIT_UNROLL
  for (int i = 0; i < Inputs; ++i) {
    TACIT_UNROLL
    for (int o = 0; o < Outputs; ++o) sums[i][o] = sum_halves(wide[i][o]);
  }
#endif
  add_products(sums);
  TACIT_UNROLL
  for (int i = 0; i < Inputs; ++i) write(i, sum_lanes(sums[i]));
}

// Tiles of 3 inputs from the list `from` by 4 outputs from the list `to`, from its place `done` on.
// In write(input, first, count, sums), sums[o] belongs to output to[first + o], for o below count.
template <class List, class WriteSums>
TACIT_INLINE void gradient_tiles(const Matrix& input, const Matrix& delta, const List& from,
                                 const List& to, std::ptrdiff_t done, WriteSums write) {
  const std::ptrdiff_t stride = delta.stride;
  in_groups<4>(
      to.count,
      [&](auto outputs, std::ptrdiff_t first_output) TACIT_INLINE_LAMBDA {
        const float* deltas[decltype(outputs)::value];
        TACIT_UNROLL
        for (int o = 0; o < decltype(outputs)::value; ++o)
          deltas[o] = delta.data + to[first_output + o] * stride;
        in_groups<3>(from.count, [&](auto inputs, std::ptrdiff_t first) TACIT_INLINE_LAMBDA {
          const float* rows[decltype(inputs)::value];
          TACIT_UNROLL
          for (int i = 0; i < decltype(inputs)::value; ++i)
            rows[i] = input.data + from[first + i] * stride;
          gradient_tile(rows, deltas, delta, [&](int i, FloatQuad sums) TACIT_INLINE_LAMBDA {
            write(from[first + i], first_output, outputs, sums);
          });
        });
      },
      done);
}

// One example, with the lanes along the outputs. Takes whole vectors of outputs from `first` on,
// `Most` at a time, and returns the first output that is left.
template <class Real, int Most>
TACIT_INLINE int forward_vectors(const Layer& layer, const float* parameters, const float* input,
                                 float* output, int first, float floor) {
  constexpr std::ptrdiff_t kWidth = kLanesOf<Real>;
  const std::ptrdiff_t count = (layer.stride - first) / kWidth;
  in_groups<Most>(count, [&](auto vectors, std::ptrdiff_t done) TACIT_INLINE_LAMBDA {
    constexpr int kVectors = decltype(vectors)::value;
    const std::ptrdiff_t to = first + done * kWidth;
    Real sums[kVectors];
    TACIT_UNROLL
    for (int v = 0; v < kVectors; ++v)
      sums[v] = load<Real>(parameters + layer.biases + to + v * kWidth);
    const float* weights = parameters + layer.weights + to;
    for (int from = 0; from < layer.inputs; ++from, weights += layer.stride) {
      TACIT_UNROLL
      for (int v = 0; v < kVectors; ++v) sums[v] += input[from] * load<Real>(weights + v * kWidth);
    }
    TACIT_UNROLL
    for (int v = 0; v < kVectors; ++v)
      store(output + to + v * kWidth, maximum(sums[v], splat<Real>(floor)));
  });
  return first + static_cast<int>(count * kWidth);
}

#ifdef TACIT_AVX512
// A batch of 8 would fill half a vector, so here the lanes are outputs: a tile is 32 outputs by the
// 8 examples, and is transposed as it is stored. Returns how many outputs are done.
template <int Lanes>
__attribute__((noinline)) int forward_eight(SimdTeam<Lanes> /*team*/, const Layer layer,
                                            const float* parameters, const Matrix input,
                                            const Matrix output, float floor) {
  const int count = layer.outputs / kWideLanes;
  in_groups<2>(count, [&](auto vectors, std::ptrdiff_t done) TACIT_INLINE_LAMBDA {
    constexpr int kVectors = decltype(vectors)::value;
    const std::ptrdiff_t first = done * kWideLanes;
    // In the order of the other products, so that no example's bits depend on its batch's width.
    WideFloats sums[kVectors][2][4];
    TACIT_UNROLL
    for (std::ptrdiff_t v = 0; v < kVectors; ++v) {
      TACIT_UNROLL
      for (int column = 0; column < kLanes; ++column)
        sums[v][column / 4][column % 4] =
            load<WideFloats>(parameters + layer.biases + first + v * kWideLanes);
    }
    const float* weights = parameters + layer.weights + first;
    for (int from = 0; from < layer.inputs; ++from, weights += layer.stride) {
      TACIT_UNROLL
      for (int column = 0; column < kLanes; ++column) {
        TACIT_UNROLL
        for (std::ptrdiff_t v = 0; v < kVectors; ++v)
          sums[v][column / 4][column % 4] +=
              input.at(from)[column] * load<WideFloats>(weights + v * kWideLanes);
      }
    }
    TACIT_UNROLL
    for (std::ptrdiff_t v = 0; v < kVectors; ++v) {
      const std::ptrdiff_t to = first + v * kWideLanes;
      TACIT_UNROLL
      for (auto& half : sums[v]) {
        TACIT_UNROLL
        for (WideFloats& sum : half) sum = maximum(sum, splat<WideFloats>(floor));
        transpose_quads(half);
      }
      const std::ptrdiff_t stride = output.stride;
      TACIT_UNROLL
      for (int r = 0; r < 4; ++r) {
        float* const row = output.data + (to + r) * stride;
        const WideFloats low = sums[v][0][r], high = sums[v][1][r];
        store_halves(row, row + 4 * stride,
                     __builtin_shufflevector(low, high, 0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20,
                                             21, 22, 23));
        store_halves(row + 8 * stride, row + 12 * stride,
                     __builtin_shufflevector(low, high, 8, 9, 10, 11, 24, 25, 26, 27, 12, 13, 14,
                                             15, 28, 29, 30, 31));
      }
    }
  });
  return count * kWideLanes;
}
#endif

}  // namespace simd

template <int Lanes>
void dense_forward(SimdTeam<Lanes> team, const Layer& layer, const float* parameters,
                   const Matrix& input, const Matrix& output, float floor) {
  team.heed_stop();
  int done = 0;
#ifdef TACIT_AVX512
  if (input.columns == kLanes)
    done = simd::forward_eight(team, layer, parameters, input, output, floor);
  if (done == layer.outputs) return;
#endif
  const float* biases = parameters + layer.biases + done;
  const auto multiply = [&]<class List>(List inputs) TACIT_INLINE_LAMBDA {
    simd::product(
        simd::Left<simd::AllRows, List>{
            parameters + layer.weights + done, {layer.outputs - done}, inputs, 1, layer.stride},
        input, output.from_row(done), simd::Floored{biases, floor});
  };
  // The search for live inputs pays only in a ReLU layer, since a net's last layer is narrow.
  simd::LiveRows inputs(input, layer.inputs, floor == 0);
  inputs.share() > simd::kLargestListedShare ? multiply(simd::AllRows{layer.inputs})
                                             : multiply(inputs.listed());
}

// A tanh layer with so few inputs that the tanh is most of its work. Each sum then goes through the
// tanh while it is in a register. Returns false, having done nothing, for any other layer.
template <int Lanes>
__attribute__((noinline)) bool thin_tanh_forward(SimdTeam<Lanes> /*team*/, const Layer layer,
                                                 const float* parameters, const Matrix input,
                                                 const Matrix output) {
  if (layer.inputs >= 8 || input.columns % Lanes != 0) return false;
  const std::ptrdiff_t stride = input.stride, down = layer.stride;
  simd::in_groups<4>(
      input.columns / Lanes, [&](auto vectors, std::ptrdiff_t done) TACIT_INLINE_LAMBDA {
        constexpr int kVectors = decltype(vectors)::value;
        float* target = output.data + done * Lanes;
        for (std::ptrdiff_t to = 0; to < layer.outputs; ++to, target += stride) {
          WideFloats sums[kVectors];
          TACIT_UNROLL
          for (WideFloats& sum : sums) sum = splat<WideFloats>(parameters[layer.biases + to]);
          const float* source = input.data + done * Lanes;
          const float* weight = parameters + layer.weights + to;
          for (int from = 0; from < layer.inputs; ++from, source += stride, weight += down) {
            TACIT_UNROLL
            for (std::ptrdiff_t v = 0; v < kVectors; ++v)
              sums[v] += *weight * load<WideFloats>(source + v * Lanes);
          }
          hyperbolic_tangents(sums);
          TACIT_UNROLL
          for (std::ptrdiff_t v = 0; v < kVectors; ++v) store(target + v * Lanes, sums[v]);
        }
      });
  return true;
}

template <int Lanes>
__attribute__((noinline)) void dense_forward_one(SimdTeam<Lanes> /*team*/, const Layer layer,
                                                 const float* parameters, const float* input,
                                                 float* output, float floor) {
  constexpr int kVectors = Lanes == 16 ? 4 : 8;
  const int done =
      simd::forward_vectors<WideFloats, kVectors>(layer, parameters, input, output, 0, floor);
  simd::forward_vectors<FloatQuad, 1>(layer, parameters, input, output, done, floor);
}

template <int Lanes>
void one_hot_forward(SimdTeam<Lanes> team, const Layer layer, const float* parameters,
                     const Matrix output, float floor) {
  team.each_cell(
      layer.outputs, output.columns, [=]<class Wide>(int row, int column, Wide /*lanes*/) {
        const Wide sum = load<Wide>(&parameters[layer.weights + row * layer.stride + column]) +
                         parameters[layer.biases + row];
        store(output.at(row, column), maximum(sum, splat<Wide>(floor)));
      });
}

template <int Lanes>
void take_tanh(SimdTeam<Lanes> team, Matrix values, int rows) {
#ifdef TACIT_AVX512
  for (; values.columns == kLanes && rows >= 2; rows -= 2, values = values.from_row(2))
    store_halves(values.at(0), values.at(1),
                 hyperbolic_tangent(load_halves(values.at(0), values.at(1))));
#endif
  const std::ptrdiff_t stride = values.stride;
  simd::in_groups<3>(rows, [&](auto group, std::ptrdiff_t row) TACIT_INLINE_LAMBDA {
    constexpr int kRows = decltype(group)::value;
    team.each_wide(values.columns, [&]<class Wide>(int column, Wide /*lanes*/) TACIT_INLINE_LAMBDA {
      float* const first = values.data + row * stride + column;
      Wide own[kRows];
      TACIT_UNROLL
      for (std::ptrdiff_t r = 0; r < kRows; ++r) own[r] = load<Wide>(first + r * stride);
      hyperbolic_tangents(own);
      TACIT_UNROLL
      for (std::ptrdiff_t r = 0; r < kRows; ++r) store(first + r * stride, own[r]);
    });
  });
}

template <int Lanes>
void dense_backward(SimdTeam<Lanes> team, const Layer& layer, const float* parameters,
                    const Matrix& delta, const Matrix& input, const Matrix& input_delta,
                    Activation activation, simd::LiveLayer& live) {
  team.heed_stop();
  const auto multiply = [&]<Activation Fixed, class List>(
                            std::integral_constant<Activation, Fixed> /*fixed*/, List inputs,
                            List outputs) TACIT_INLINE_LAMBDA {
    simd::product(
        simd::Left<List, List>{parameters + layer.weights, inputs, outputs, layer.stride, 1}, delta,
        input_delta, simd::Through<Fixed>{input.data});
  };
  const simd::AllRows all_inputs{layer.inputs};
  const simd::AllRows all_outputs{layer.outputs};
  if (activation == Activation::kTanh)
    return multiply(std::integral_constant<Activation, Activation::kTanh>{}, all_inputs,
                    all_outputs);
  constexpr std::integral_constant<Activation, Activation::kRelu> kRelu;
  if (!live.lists_pay()) return multiply(kRelu, all_inputs, all_outputs);
  // A unit that is left out has zero deltas. In place, its zero activations already say so.
  if (input_delta.data != input.data) {
    for (int row = 0; row < layer.inputs; ++row)
      std::memset(input_delta.at(row), 0, sizeof(float) * delta.columns);
  }
  multiply(kRelu, live.inputs.listed(), live.outputs.listed());
}

template <int Lanes>
__attribute__((noinline)) void bias_gradient(SimdTeam<Lanes> /*team*/, const Layer layer,
                                             const Matrix delta, float* gradient, Write write,
                                             int done = 0) {
  simd::in_groups<4>(
      layer.outputs,
      [&](auto outputs, std::ptrdiff_t first) TACIT_INLINE_LAMBDA {
        FloatLanes sums[4] = {};
        const float* rows = delta.data + first * delta.stride;
        for (std::ptrdiff_t column = 0; column < delta.columns; column += kLanes) {
          TACIT_UNROLL
          for (std::ptrdiff_t o = 0; o < decltype(outputs)::value; ++o) {
            sums[o] += load<FloatLanes>(rows + o * delta.stride + column);
          }
        }
        simd::write_quad(gradient + layer.biases + first, sum_lanes(sums), write);
      },
      done);
}

namespace simd {

// With no row left out. `multiply` is as for transposed_gradient.
template <int Lanes, class Multiply>
TACIT_INLINE void whole_gradient(SimdTeam<Lanes> team, const Layer& layer, const Matrix& input,
                                 const Matrix& delta, float* gradient, Write write,
                                 const Multiply& multiply) {
  const int done = transposed_gradient(team, layer, input, delta, gradient, write, multiply);
  // The zeros beyond the last output fill the row's padding.
  gradient_tiles(input, delta, AllRows{layer.inputs}, AllRows{layer.outputs}, done,
                 [&](std::ptrdiff_t from, std::ptrdiff_t first, int /*count*/,
                     FloatQuad sums) TACIT_INLINE_LAMBDA {
                   write_quad(gradient + layer.weights + from * layer.stride + first, sums, write);
                 });
  bias_gradient(team, layer, delta, gradient, write, done);
}

}  // namespace simd

template <int Lanes>
__attribute__((noinline)) void dense_gradient(SimdTeam<Lanes> team, const Layer layer,
                                              const Matrix input, const Matrix delta,
                                              float* gradient, Write write, simd::LiveLayer& live) {
  team.heed_stop();
  float* const weights = gradient + layer.weights;
  if (live.lists_pay()) {
    if (write == Write::kReplace)
      std::memset(weights, 0, sizeof(float) * layer.inputs * layer.stride);
    const simd::SomeRows to = live.outputs.listed();
#ifdef TACIT_AVX512
    if (layer.stride >= Lanes) {
      if (write == Write::kReplace)
        std::memset(gradient + layer.biases, 0, sizeof(float) * layer.stride);
      return simd::add_listed_gradient(team, layer, input, delta, live.inputs.listed(), to,
                                       gradient);
    }
#endif
    simd::gradient_tiles(input, delta, live.inputs.listed(), to, 0,
                         [&](std::ptrdiff_t from, std::ptrdiff_t first, int count, FloatQuad sums)
                             TACIT_INLINE_LAMBDA {
                               TACIT_UNROLL
                               for (int o = 0; o < count; ++o)
                                 weights[from * layer.stride + to[first + o]] += sums[o];
                             });
    return bias_gradient(team, layer, delta, gradient, write);
  }
  simd::whole_gradient(
      team, layer, input, delta, gradient, write,
      [&](const Matrix& values, const Matrix& transposed, const Matrix& result, Write own) {
        simd::product(
            simd::Left<simd::AllRows, simd::AllRows>{
                values.data, {layer.inputs}, {values.columns}, values.stride, 1},
            transposed, result, simd::Written{result.data, own});
      });
}

// Only for CpuTeam itself, since a derived team may have products that take no LiveLayer.
template <std::same_as<CpuTeam> Team>
TACIT_INLINE simd::LiveLayer live_layer(Team /*team*/, const Layer& layer, const Matrix& input,
                                        const Matrix& delta, Activation activation) {
  const bool has_zeros = activation == Activation::kRelu;
  return {{input, layer.inputs, has_zeros}, {delta, layer.outputs, has_zeros}};
}

template <int Lanes>
void dense_backward(SimdTeam<Lanes> team, const Layer& layer, const float* parameters,
                    const Matrix& delta, const Matrix& input, const Matrix& input_delta,
                    Activation activation) {
  simd::LiveLayer live = live_layer(team, layer, input, delta, activation);
  dense_backward(team, layer, parameters, delta, input, input_delta, activation, live);
}

template <int Lanes>
void dense_gradient(SimdTeam<Lanes> team, const Layer& layer, const Matrix& input,
                    const Matrix& delta, float* gradient, Write write) {
  simd::LiveLayer live = live_layer(team, layer, input, delta, Activation::kRelu);
  dense_gradient(team, layer, input, delta, gradient, write, live);
}

}  // namespace tacit
