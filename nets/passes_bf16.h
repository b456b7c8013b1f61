// A dense net's forward and backward pass on tensor cores (sm_80 and later). Weights, activations
// and deltas are rounded to BF16 for each product. Sums, biases, outputs, gradients and the weights
// that the optimiser moves stay FP32.
//
// Each warp carries 16 examples through all the layers, so a forward pass has no barrier between
// them. nets/packed_layout.h says where the operands lie.
#pragma once

#include "nets/layers_cuda.h"
#include "nets/mlp.h"
#include "nets/packed_layout.h"

namespace tacit {

class Bf16Team : public CudaTeam {
 public:
  static constexpr bool kPacksNets = true;
};

namespace bf16 {

#ifndef TACIT_EMULATOR
// To the nearest, with ties to even.
TACIT_TEAM std::uint32_t pack_pair(float low, float high) {
  std::uint32_t bits;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low));
  return bits;
}

// A warp loads four squares of 8 x 8 from shared memory. Lane 8i + r names row r of square i. With
// g = lane / 4 and t = lane % 4, a lane gets (g, 2t) and (g, 2t + 1) of each, or of its transpose.
template <bool Transposed>
TACIT_TEAM void load_squares(std::uint32_t (&squares)[4], const std::uint16_t* row) {
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(row));
  if constexpr (Transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(squares[0]), "=r"(squares[1]), "=r"(squares[2]), "=r"(squares[3])
                 : "r"(address)
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(squares[0]), "=r"(squares[1]), "=r"(squares[2]), "=r"(squares[3])
                 : "r"(address)
                 : "memory");
  }
}

// A warp adds a 16 x 16 matrix times a 16 x 8 one to its sums. The left one's squares go down and
// then across, and the right one's are transposed. The sums are (g, 2t), (g, 2t + 1), (g + 8, 2t)
// and (g + 8, 2t + 1).
TACIT_TEAM void multiply_add(float (&sums)[4], const std::uint32_t (&left)[4], std::uint32_t upper,
                             std::uint32_t lower) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(upper), "r"(lower));
}
#endif

struct Packed {
  std::uint16_t* data;
  int rows, columns;  // Without the zeros.

  TACIT_TEAM int stride() const { return packed_stride(columns); }
  TACIT_TEAM std::uint16_t* at(int row, int column) const {
    return data + (row * stride() + column);
  }
  // Two neighbours.
  TACIT_TEAM std::uint32_t& pair(int row, int column) const {
    return *reinterpret_cast<std::uint32_t*>(at(row, column));
  }
  TACIT_TEAM Packed next(int next_rows, int next_columns) const {
    return {data + packed_size(rows, columns), next_rows, next_columns};
  }
  TACIT_TEAM Packed previous(int own_rows, int own_columns) const {
    return {data - packed_size(own_rows, own_columns), own_rows, own_columns};
  }
};

// Each thread loads `Batch` quads before it stores any.
template <int Batch>
TACIT_TEAM void pack_rows(const Packed& target, const float* source, int source_stride, int shift) {
  const int down = CudaTeam::threads() >> shift;
  const int rows = whole_tiles(target.rows);
  const int columns = target.stride() - 8;
  TACIT_UNROLL_NEVER
  for (int column = 4 * (CudaTeam::thread() & ((1 << shift) - 1)); column < columns;
       column += 4 << shift) {
    const int given_rows = column < target.columns ? target.rows : 0;
    TACIT_UNROLL_NEVER
    for (int first = CudaTeam::thread() >> shift; first < rows; first += Batch * down) {
      Quad quads[Batch];
      TACIT_UNROLL
      for (int i = 0, row = first; i < Batch; ++i, row += down)
        quads[i] = row < given_rows ? load_quad(source + (row * source_stride + column)) : Quad{};
      TACIT_UNROLL
      for (int i = 0, row = first; i < Batch; ++i, row += down) {
        const float(&values)[4] = quads[i].lane;
        const float2 pairs{same_bits<float>(pack_pair(values[0], values[1])),
                           same_bits<float>(pack_pair(values[2], values[3]))};
        if (row < rows) *reinterpret_cast<float2*>(target.at(row, column)) = {pairs.x, pairs.y};
      }
    }
  }
}

// The whole block rounds a matrix, and fills it up with zeros. It has no barrier.
TACIT_TEAM void pack(const Packed& target, const float* source, int source_stride) {
  const bool is_wide = target.columns > kPackedTile;
  if (is_wide && target.rows > kPackedTile) return pack_rows<8>(target, source, source_stride, 4);
  pack_rows<2>(target, source, source_stride, is_wide ? 4 : 2);
}

// A warp's 16 * Squares rows by 16 columns of results. With g = lane / 4 and t = lane % 4,
// sums[s][h][2v + j] is result(row + 16s + 8v + g, column + 8h + 2t + j).
template <int Squares>
struct Tile {
  static constexpr int kRows = Squares * kPackedTile;

  int row, column;  // Its first.
  float sums[Squares][2][4] = {};
  float right_totals[2][4] = {};

  // Adds left(i, k) right(j, k) over k. An operand whose k runs down its rows is `Transposed`.
  // With `Totals`, it also sums right(j, k) over k, into every row of right_totals.
  template <bool LeftTransposed, bool RightTransposed, bool Totals = false>
  TACIT_TEAM void add_product(const Packed& left, const Packed& right, int depth) {
    const int lane = CudaTeam::thread() % CudaTeam::kWarp;
    // This lane's row and column for load_squares, where the squares go across and then down.
    const int first = lane % 8 + lane / 16 * 8;
    const int second = lane / 8 % 2 * 8;
    const std::uint16_t* lefts =
        LeftTransposed ? left.at(first, row + second) : left.at(row + lane % 16, lane / 16 * 8);
    const std::uint16_t* rights = RightTransposed ? right.at(lane % 16, column + lane / 16 * 8)
                                                  : right.at(column + first, second);
    const int left_stride = left.stride();
    TACIT_UNROLL_NEVER
    do {
      std::uint32_t factors[Squares][4];
      std::uint32_t values[4];
      load_squares<RightTransposed>(values, rights);
      TACIT_UNROLL
      for (int s = 0; s < Squares; ++s)
        load_squares<LeftTransposed>(factors[s],
                                     lefts + s * kPackedTile * (LeftTransposed ? 1 : left_stride));
      TACIT_UNROLL
      for (int i = 0; i < 2 * Squares; ++i)
        multiply_add(sums[i / 2][i % 2], factors[i / 2], values[i % 2 * 2], values[i % 2 * 2 + 1]);
      if constexpr (Totals) {
        constexpr std::uint32_t kOnes = 0x3F803F80;
        const std::uint32_t ones[4] = {kOnes, kOnes, kOnes, kOnes};
        multiply_add(right_totals[0], ones, values[0], values[1]);
        multiply_add(right_totals[1], ones, values[2], values[3]);
      }
      lefts += kPackedTile * (LeftTransposed ? left_stride : 1);
      rights += kPackedTile * (RightTransposed ? right.stride() : 1);
      depth -= kPackedTile;
    } while (depth > 0);
  }

  // Calls visit(row, column, its sum, the next column's) for this lane's results.
  template <class Visit>
  TACIT_TEAM void each_pair(Visit visit) {
    const int lane = CudaTeam::thread() % CudaTeam::kWarp;
    TACIT_UNROLL
    for (int i = 0; i < 4 * Squares; ++i) {
      float(&own)[4] = sums[i / 4][i % 2];
      const int half = i / 2 % 2;
      visit(row + i / 4 * kPackedTile + half * 8 + lane / 4, column + i % 2 * 8 + lane % 4 * 2,
            own[2 * half], own[2 * half + 1]);
    }
  }
};

// Covers `rows` rows of a strip with tiles of 64 rows, and the rest with tiles of 16.
template <class Body>
TACIT_TEAM void each_tile_down(int rows, int column, Body body) {
  int row = 0;
  TACIT_UNROLL_NEVER
  for (; rows - row > 3 * kPackedTile; row += Tile<4>::kRows) body(Tile<4>{row, column});
  TACIT_UNROLL_NEVER
  for (; row < rows; row += Tile<1>::kRows) body(Tile<1>{row, column});
}

// Gives each warp its strips of 16 columns.
template <class Body>
TACIT_TEAM void each_strip(int columns, Body body) {
  constexpr int kWarp = CudaTeam::kWarp;
  TACIT_UNROLL_NEVER
  for (int column = CudaTeam::thread() / kWarp * kPackedTile; column < columns;
       column += CudaTeam::threads() / kWarp * kPackedTile)
    body(column);
}

// Carries the 16 examples from `column` on through all layers, in tiles of [output][example]. Only
// the last layer writes `outputs`. A hidden layer's padding rows meet only zero weights.
TACIT_TEAM void forward_strip(const Mlp& net, const float* parameters, Packed inputs,
                              const Matrix& outputs, int column) {
  const bool has_tanh = net.activation == Activation::kTanh;
  TACIT_UNROLL_NEVER
  for (int index = 0; index < net.depth; ++index) {
    const Layer layer = net.layers[index];
    const Packed weights = inputs.next(layer.inputs, layer.outputs);
    const Packed results = weights.next(layer.outputs, inputs.columns);
    const bool is_last = index + 1 == net.depth;
    each_tile_down(layer.outputs, column, [&](auto tile) {
      tile.each_pair([&](int to, int /*column*/, float& first, float& second) {
        first = second = parameters[layer.biases + minimum(to, layer.outputs - 1)];
      });
      tile.template add_product<true, true>(weights, inputs, layer.inputs);
      if (is_last) {
        tile.each_pair([&](int to, int own, float first, float second) {
          if (to < layer.outputs && own < outputs.columns)
            *reinterpret_cast<float2*>(outputs.at(to, own)) = {first, second};
        });
      } else if (has_tanh) {
        tile.each_pair([&](int to, int own, float first, float second) {
          results.pair(to, own) = pack_pair(hyperbolic_tangent(first), hyperbolic_tangent(second));
        });
      } else {
        tile.each_pair([&](int to, int own, float first, float second) {
          results.pair(to, own) = pack_pair(floored(first, 0), floored(second, 0));
        });
      }
    });
    __syncwarp();
    inputs = results;
  }
}

TACIT_TEAM void write_pair(float* target, float first, float second, Write write) {
  auto& pair = *reinterpret_cast<float2*>(target);
  pair = write == Write::kAdd ? float2{pair.x + first, pair.y + second} : float2{first, second};
}

// dense_gradient, in tiles of [input][output]. Padding outputs have zero deltas and gradients.
TACIT_TEAM void find_gradient(const Layer& layer, const Packed& inputs, const Packed& deltas,
                              float* gradient, Write write) {
  const auto fill = [&](auto tile) {
    tile.template add_product<false, false, true>(inputs, deltas, inputs.columns);
    tile.each_pair([&](int from, int to, float first, float second) {
      if (from < layer.inputs && to < layer.stride)
        write_pair(gradient + (layer.weights + from * layer.stride + to), first, second, write);
    });
    const int lane = CudaTeam::thread() % CudaTeam::kWarp;
    TACIT_UNROLL
    for (int half = 0; half < 2; ++half) {
      const int to = tile.column + 8 * half + 2 * lane;
      if (tile.row == 0 && lane < 4 && to < layer.stride)
        write_pair(gradient + (layer.biases + to), tile.right_totals[half][0],
                   tile.right_totals[half][1], write);
    }
  };
  if (layer.outputs <= kPackedTile) {
    each_strip(layer.inputs, [&](int row) { fill(Tile<1>{row, 0}); });
  } else {
    each_strip(layer.outputs, [&](int column) { each_tile_down(layer.inputs, column, fill); });
  }
  __syncthreads();
}

// dense_backward, in tiles of [input][example]. The deltas replace the inputs.
TACIT_TEAM void pass_deltas(const Packed& weights, const Packed& deltas, const Packed& inputs,
                            Activation activation) {
  each_strip(inputs.columns, [&](int column) {
    each_tile_down(inputs.rows, column, [&](auto tile) {
      tile.template add_product<false, true>(weights, deltas, deltas.rows);
      const auto pass_through = [&](Activation fixed) {
        tile.each_pair([&](int from, int own, float& first, float& second) {
          const std::uint32_t bits = inputs.pair(from, own);
          first = through_activation(fixed, first, same_bits<float>(bits << 16U));
          second = through_activation(fixed, second, same_bits<float>(bits & 0xFFFF0000U));
        });
      };
      activation == Activation::kRelu ? pass_through(Activation::kRelu)
                                      : pass_through(Activation::kTanh);
      tile.each_pair([&](int from, int own, float first, float second) {
        inputs.pair(from, own) = pack_pair(first, second);
      });
    });
  });
  __syncthreads();
}

}  // namespace bf16

TACIT_TEAM Matrix forward(Bf16Team /*team*/, const Mlp& net, const float* parameters,
                          const Matrix& input, const Matrix& activations) {
  const Matrix outputs = outputs_of(net, activations);
  const bf16::Packed first{
      reinterpret_cast<std::uint16_t*>(outputs.data) - packed_size(net, outputs.columns),
      net.layers[0].inputs, outputs.columns};
  bf16::pack(first, input.data, outputs.stride);
  bf16::Packed inputs = first;
  TACIT_UNROLL_NEVER
  for (int index = 0; index < net.depth; ++index) {
    const Layer layer = net.layers[index];
    const bf16::Packed weights = inputs.next(layer.inputs, layer.outputs);
    bf16::pack(weights, parameters + layer.weights, layer.stride);
    inputs = weights.next(layer.outputs, outputs.columns);
  }
  __syncthreads();
  bf16::each_strip(outputs.columns, [&](int column) {
    bf16::forward_strip(net, parameters, first, outputs, column);
  });
  __syncthreads();
  return outputs;
}

// This pass finds the rounded weights and activations where the forward pass left them.
TACIT_TEAM void backward(Bf16Team /*team*/, const Mlp& net, const float* /*parameters*/,
                         const Matrix& /*input*/, const Matrix& activations, float* gradient,
                         Write write = Write::kReplace) {
  const Matrix outputs = outputs_of(net, activations);
  bf16::Packed deltas = bf16::Packed{reinterpret_cast<std::uint16_t*>(outputs.data), 0, 0}.previous(
      net.last().outputs, outputs.columns);
  bf16::pack(deltas, outputs.data, outputs.stride);
  __syncthreads();
  TACIT_UNROLL_NEVER
  for (int index = net.depth - 1; index >= 0; --index) {
    const Layer layer = net.layers[index];
    const bf16::Packed weights = deltas.previous(layer.inputs, layer.outputs);
    const bf16::Packed inputs = weights.previous(layer.inputs, outputs.columns);
    bf16::find_gradient(layer, inputs, deltas, gradient, write);
    if (index > 0) bf16::pass_deltas(weights, deltas, inputs, net.activation);
    deltas = inputs;
  }
}

TACIT_TEAM void settle_weights(Bf16Team team, const Mlp& net, float* parameters) {
  TACIT_UNROLL_NEVER
  for (int index = 0; index < net.depth; ++index) {
    float* const weights = parameters + net.layers[index].weights;
    team.each(net.layers[index].inputs * net.layers[index].stride,
              [&](int i) { weights[i] = same_bits<float>(bf16::pack_pair(0, weights[i])); });
  }
}

}  // namespace tacit
