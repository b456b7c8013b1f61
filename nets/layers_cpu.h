// The products of a dense layer in SIMD registers. nets/mlp.h says what each one computes.
// With their operands, a tile's 12 sums fill AVX2's 16 registers, and 24 fill AVX-512's 32.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include "core/arena.h"
#include "core/cpu_team.h"
#include "nets/activation.h"
#include "nets/live_rows.h"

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
template <class RowList, class DepthList>
struct Left {
  const float* data;
  RowList rows;
  DepthList depth;
  std::ptrdiff_t row_step, depth_step;
};

// The columns of a product that are done together: whole vectors from `first` on, and one that
// starts `last` columns later. That one may overlap its neighbour, to end where the rows do.
struct Panel {
  std::ptrdiff_t first, last;
};

// finish(sum, row, offset) gives each result; `offset` is its place in a matrix like `result`.
template <class Real, int Rows, int Vectors, class Weights, class Finish>
TACIT_INLINE void product_tile(const Weights& left, const Matrix& right, const Matrix& result,
                               std::ptrdiff_t row, Panel panel, const Finish& finish) {
  const auto start = [&](std::ptrdiff_t v) TACIT_INLINE_LAMBDA {
    return v + 1 < Vectors || sizeof(Real) == sizeof(FloatLanes) ? v * kLanesOf<Real> : panel.last;
  };
  Real sums[Rows][Vectors] = {};
  const float* weights[Rows];
  TACIT_UNROLL
  for (int r = 0; r < Rows; ++r) weights[r] = left.data + left.rows[row + r] * left.row_step;
  const std::ptrdiff_t depth = left.depth.count;
  TACIT_UNROLL_BY_4
  for (std::ptrdiff_t k = 0; k < depth; ++k) {
    const float* source = right.data + panel.first + left.depth[k] * right.stride;
    Real operands[Vectors];
    TACIT_UNROLL
    for (std::ptrdiff_t v = 0; v < Vectors; ++v) operands[v] = load<Real>(source + start(v));
    TACIT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const auto weight = splat<Real>(weights[r][left.depth[k] * left.depth_step]);
      TACIT_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[r][v] += weight * operands[v];
    }
  }
  TACIT_UNROLL
  for (int r = 0; r < Rows; ++r) {
    // A row is finished before it is stored, since `finish` may read what the result replaces.
    const std::ptrdiff_t offset = left.rows[row + r] * result.stride + panel.first;
    TACIT_UNROLL
    for (std::ptrdiff_t v = 0; v < Vectors; ++v) {
      sums[r][v] = finish(sums[r][v], left.rows[row + r], offset + start(v));
    }
    TACIT_UNROLL
    for (std::ptrdiff_t v = 0; v < Vectors; ++v) store(result.data + offset + start(v), sums[r][v]);
  }
}

// Each panel is a function of its own: inlined together, their loops run out of registers.
template <class Real, int Rows, int Vectors, class Weights, class Finish>
__attribute__((noinline)) void product_panel(const Weights left, const Matrix right,
                                             const Matrix result, const Panel panel,
                                             const Finish finish) {
  in_groups<Rows>(left.rows.count, [&](auto rows, std::ptrdiff_t row) TACIT_INLINE_LAMBDA {
    product_tile<Real, rows, Vectors>(left, right, result, row, panel, finish);
  });
}

// One vector alone cannot hide the FMA's latency, so none is left over for a panel of its own.
template <class Weights, class Finish>
TACIT_INLINE void product(const Weights& left, const Matrix& right, const Matrix& result,
                          const Finish& finish) {
  if (right.columns == kLanes)
    return product_panel<FloatLanes, 8, 1>(left, right, result, {}, finish);
  for (int column = 0; column < right.columns;) {
    const int remaining = divide_up(right.columns - column, kWideLanes);
#ifdef TACIT_AVX512
    const int vectors = remaining == 5 ? 3 : minimum(remaining, 4);
    const Panel panel{column, minimum(vectors * kWideLanes, right.columns - column) - kWideLanes};
    if (vectors == 4) product_panel<WideFloats, 6, 4>(left, right, result, panel, finish);
    if (vectors == 3) product_panel<WideFloats, 6, 3>(left, right, result, panel, finish);
    if (vectors == 2) product_panel<WideFloats, 6, 2>(left, right, result, panel, finish);
    if (vectors == 1) product_panel<WideFloats, 8, 1>(left, right, result, panel, finish);
#else
    const int vectors = remaining % 2 == 0 ? 2 : 3;
    if (vectors == 3) product_panel<FloatLanes, 4, 3>(left, right, result, {column, 0}, finish);
    if (vectors == 2) product_panel<FloatLanes, 6, 2>(left, right, result, {column, 0}, finish);
#endif
    column += vectors * kWideLanes;
  }
}

TACIT_INLINE void write_quad(float* target, FloatQuad sums, Write write) {
  store(target, write == Write::kAdd ? load<FloatQuad>(target) + sums : sums);
}

// Dot products along the examples. write(i, sums) gets those of each input, which are zero beyond
// `Outputs`.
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

// Calls write(input, first, outputs, sums), where `first` is a place in the list `to`.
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

#ifdef TACIT_AVX512
// Sums across 16 lanes would cost as much as the dot products. So a block of the deltas is
// transposed, which makes the gradient an ordinary product.
struct TransposedDeltas {
  static constexpr int kExamples = 128;
  static constexpr int kOutputs = 64;

  alignas(Arena::kAlignment) float data[kExamples * kOutputs];
  float totals[kOutputs];  // Over the examples, which is the gradient of the biases.

  // Outputs from `rows` on are zero, and so fill the padding of the gradient's rows.
  TACIT_INLINE void fill(const Matrix& deltas, int rows) {
    static constexpr float kZeros[kExamples] = {};
    for (int first = 0; first < rows; first += kWideLanes) {
      const float* from[kWideLanes];
      TACIT_UNROLL
      for (int r = 0; r < kWideLanes; ++r)
        from[r] = first + r < rows ? deltas.at(first + r) : kZeros;
      WideFloats total{};
      for (std::ptrdiff_t at = 0; at < deltas.columns; at += 4) {
        WideFloats quads[4];
        TACIT_UNROLL
        for (int r = 0; r < 4; ++r) {
          quads[r] =
              load_quads(from[r] + at, from[r + 4] + at, from[r + 8] + at, from[r + 12] + at);
        }
        transpose_quads(quads);
        TACIT_UNROLL
        for (int e = 0; e < 4; ++e) store(&data[(at + e) * kOutputs + first], quads[e]);
        total += (quads[0] + quads[1]) + (quads[2] + quads[3]);
      }
      store(totals + first, total);
    }
  }
};

// Returns how many outputs it has done, which leaves fewer than a vector.
template <int Lanes>
int transposed_gradient(SimdTeam<Lanes> /*team*/, const Layer& layer, const Matrix& input,
                        const Matrix& delta, float* gradient, Write write) {
  using Block = TransposedDeltas;
  Block block;
  int done = 0;
  while (layer.stride - done >= Lanes) {
    const int outputs = minimum(Block::kOutputs, layer.stride - done);
    const Matrix result{gradient + layer.weights + done, outputs, layer.stride};
    for (int first = 0; first < delta.columns; first += Block::kExamples) {
      const int examples = minimum(Block::kExamples, delta.columns - first);
      block.fill({delta.at(done, first), examples, delta.stride},
                 minimum(outputs, layer.outputs - done));
      const Write own = first > 0 ? Write::kAdd : write;
      for (int to = 0; to < outputs; to += 4) {
        write_quad(gradient + layer.biases + done + to, load<FloatQuad>(block.totals + to), own);
      }
      product(
          Left<AllRows, AllRows>{input.data + first, {layer.inputs}, {examples}, delta.stride, 1},
          {block.data, outputs, Block::kOutputs}, result,
          [totals = result.data, adds = own == Write::kAdd](auto sum, std::ptrdiff_t /*row*/,
                                                            std::ptrdiff_t offset) {
            return adds ? load<decltype(sum)>(totals + offset) + sum : sum;
          });
    }
    done += outputs;
  }
  return done;
}
#endif

// Takes whole vectors of outputs from `first` on, and returns where they end.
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

}  // namespace simd

template <int Lanes>
void dense_forward(SimdTeam<Lanes> /*team*/, const Layer& layer, const float* parameters,
                   const Matrix& input, const Matrix& output, float floor) {
  const float* biases = parameters + layer.biases;
  const auto multiply = [&]<class List>(List inputs) TACIT_INLINE_LAMBDA {
    simd::product(
        simd::Left<simd::AllRows, List>{
            parameters + layer.weights, {layer.outputs}, inputs, 1, layer.stride},
        input, output, [=](auto sum, std::ptrdiff_t row, std::ptrdiff_t /*offset*/) {
          return maximum(sum + biases[row], splat<decltype(sum)>(floor));
        });
  };
  simd::LiveRows inputs(input, layer.inputs);
  inputs.share() > simd::kLargestListedShare ? multiply(simd::AllRows{layer.inputs})
                                             : multiply(inputs.listed());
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
void take_tanh(SimdTeam<Lanes> team, const Matrix values, int rows) {
  team.each_cell(rows, values.columns, [=]<class Wide>(int row, int column, Wide /*lanes*/) {
    store(values.at(row, column), hyperbolic_tangent(load<Wide>(values.at(row, column))));
  });
}

template <int Lanes>
void dense_backward(SimdTeam<Lanes> /*team*/, const Layer& layer, const float* parameters,
                    const Matrix& delta, const Matrix& input, const Matrix& input_delta,
                    Activation activation, simd::LiveLayer& live) {
  const auto multiply = [&]<Activation Fixed, class List>(
                            std::integral_constant<Activation, Fixed> /*fixed*/, List inputs,
                            List outputs) TACIT_INLINE_LAMBDA {
    simd::product(
        simd::Left<List, List>{parameters + layer.weights, inputs, outputs, layer.stride, 1}, delta,
        input_delta,
        [values = input.data](auto sum, std::ptrdiff_t /*row*/, std::ptrdiff_t offset) {
          return through_activation(Fixed, sum, load<decltype(sum)>(values + offset));
        });
  };
  const simd::AllRows all_inputs{layer.inputs};
  const simd::AllRows all_outputs{layer.outputs};
  if (activation == Activation::kTanh)
    return multiply(std::integral_constant<Activation, Activation::kTanh>{}, all_inputs,
                    all_outputs);
  constexpr std::integral_constant<Activation, Activation::kRelu> kRelu;
  if (!live.lists_pay()) return multiply(kRelu, all_inputs, all_outputs);
  // In place, the deltas of a unit that is all zero are there already.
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

template <int Lanes>
__attribute__((noinline)) void dense_gradient(SimdTeam<Lanes> team, const Layer layer,
                                              const Matrix input, const Matrix delta,
                                              float* gradient, Write write, simd::LiveLayer& live) {
  float* const weights = gradient + layer.weights;
  if (live.lists_pay()) {
    if (write == Write::kReplace)
      std::memset(weights, 0, sizeof(float) * layer.inputs * layer.stride);
    const simd::SomeRows to = live.outputs.listed();
    simd::gradient_tiles(input, delta, live.inputs.listed(), to, 0,
                         [&](std::ptrdiff_t from, std::ptrdiff_t first, int count, FloatQuad sums)
                             TACIT_INLINE_LAMBDA {
                               TACIT_UNROLL
                               for (int o = 0; o < count; ++o)
                                 weights[from * layer.stride + to[first + o]] += sums[o];
                             });
    return bias_gradient(team, layer, delta, gradient, write);
  }
#ifdef TACIT_AVX512
  const int done = simd::transposed_gradient(team, layer, input, delta, gradient, write);
#else
  const int done = 0;
#endif
  // The zeros beyond the last output fill the row's padding.
  simd::gradient_tiles(input, delta, simd::AllRows{layer.inputs}, simd::AllRows{layer.outputs},
                       done,
                       [&](std::ptrdiff_t from, std::ptrdiff_t first, int /*count*/, FloatQuad sums)
                           TACIT_INLINE_LAMBDA {
                             simd::write_quad(weights + from * layer.stride + first, sums, write);
                           });
  bias_gradient(team, layer, delta, gradient, write, done);
}

// A team that is derived from this one may have products of its own, so it does not get this.
template <std::same_as<CpuTeam> Team>
TACIT_INLINE simd::LiveLayer live_layer(Team /*team*/, const Layer& layer, const Matrix& input,
                                        const Matrix& delta) {
  return {{input, layer.inputs}, {delta, layer.outputs}};
}

template <int Lanes>
void dense_backward(SimdTeam<Lanes> team, const Layer& layer, const float* parameters,
                    const Matrix& delta, const Matrix& input, const Matrix& input_delta,
                    Activation activation) {
  simd::LiveLayer live = live_layer(team, layer, input, delta);
  dense_backward(team, layer, parameters, delta, input, input_delta, activation, live);
}

template <int Lanes>
void dense_gradient(SimdTeam<Lanes> team, const Layer& layer, const Matrix& input,
                    const Matrix& delta, float* gradient, Write write) {
  simd::LiveLayer live = live_layer(team, layer, input, delta);
  dense_gradient(team, layer, input, delta, gradient, write, live);
}

}  // namespace tacit
