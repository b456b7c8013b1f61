// The products of a dense layer in a thread block. nets/mlp.h says what each one computes.
//
// Each thread keeps a tile of results in registers and feeds it by 128-bit loads; the 8 x 4 tile
// does 128 FMAs per 12 loads. Narrow layers take smaller tiles, so that they still fill the block.
// Neighbouring threads read one address, neighbouring quads of a row, or the same quad of
// neighbouring rows. With the team's row padding, no product needs a transposed copy.
// Rows beyond the last repeat it and are not stored, so any width works.
#pragma once

#include "core/arena.h"
#include "core/cuda_team.h"
#include "nets/activation.h"

namespace tacit {
namespace block {

TACIT_TEAM void add_scaled(Quad& sum, float factor, const Quad& values) {
  TACIT_UNROLL
  for (int lane = 0; lane < 4; ++lane) sum.lane[lane] += factor * values.lane[lane];
}

// The tallest tile that leaves work for most of the block.
TACIT_TEAM int tile_rows(int rows, int columns) {
  const int quads = rows * (columns / 4);
  if (quads > 4 * CudaTeam::kThreads) return 8;
  return quads > CudaTeam::kThreads ? 4 : 1;
}

// Calls body(first row, first column) for each tile of `Rows` x 4.
template <int Rows, class Body>
TACIT_TEAM void each_tile(CudaTeam team, int rows, int columns, Body body) {
  const int across = columns / 4;
  team.each(divide_up(rows, Rows) * across,
            [&](int tile) { body(tile / across * Rows, tile % across * 4); });
}

template <int Rows>
TACIT_TEAM void forward_tiles(CudaTeam team, const Layer& layer, const float* parameters,
                              const Matrix& input, const Matrix& output, float floor) {
  each_tile<Rows>(team, layer.outputs, input.columns, [&](int row, int column) {
    Quad sums[Rows] = {};
    // A tile that overhangs a row of weights reads into the next one, or into the biases.
    const float* weights = parameters + layer.weights + row;
    const float* source = input.at(0, column);
    TACIT_UNROLL_BY_4
    for (int from = 0; from < layer.inputs; ++from) {
      const Quad values = load_quad(source);
      if constexpr (Rows == 1) {
        add_scaled(sums[0], *weights, values);
      } else {
        TACIT_UNROLL
        for (int r = 0; r < Rows; r += 4) {
          const Quad factors = load_quad(weights + r);
          TACIT_UNROLL
          for (int k = 0; k < 4; ++k) add_scaled(sums[r + k], factors.lane[k], values);
        }
      }
      weights += layer.stride;
      source += input.stride;
    }
    TACIT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      if (row + r >= layer.outputs) break;
      const float bias = parameters[layer.biases + row + r];
      TACIT_UNROLL
      for (float& sum : sums[r].lane) sum = at_least(sum + bias, floor);
      store_quad(output.at(row + r, column), sums[r]);
    }
  });
}

template <int Rows>
TACIT_TEAM void backward_tiles(CudaTeam team, const Layer& layer, const float* parameters,
                               const Matrix& delta, const Matrix& input, const Matrix& input_delta,
                               Activation activation) {
  each_tile<Rows>(team, layer.inputs, delta.columns, [&](int row, int column) {
    Quad sums[Rows] = {};
    int weights[Rows];
    TACIT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      weights[r] = layer.weights + at_most(row + r, layer.inputs - 1) * layer.stride;
    }
    int to = 0;
    TACIT_UNROLL_NEVER
    for (; to + 4 <= layer.outputs; to += 4) {
      Quad deltas[4];
      TACIT_UNROLL
      for (int k = 0; k < 4; ++k) deltas[k] = load_quad(delta.at(to + k, column));
      TACIT_UNROLL
      for (int r = 0; r < Rows; ++r) {
        const Quad factors = load_quad(&parameters[weights[r] + to]);
        TACIT_UNROLL
        for (int k = 0; k < 4; ++k) add_scaled(sums[r], factors.lane[k], deltas[k]);
      }
    }
    TACIT_UNROLL_NEVER
    for (; to < layer.outputs; ++to) {
      const Quad values = load_quad(delta.at(to, column));
      TACIT_UNROLL
      for (int r = 0; r < Rows; ++r) add_scaled(sums[r], parameters[weights[r] + to], values);
    }
    TACIT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      if (row + r >= layer.inputs) break;
      const Quad outputs = load_quad(input.at(row + r, column));
      TACIT_UNROLL
      for (int k = 0; k < 4; ++k) {
        sums[r].lane[k] = through_activation(activation, sums[r].lane[k], outputs.lane[k]);
      }
      store_quad(input_delta.at(row + r, column), sums[r]);
    }
  });
}

TACIT_TEAM void write_gradient(float& target, float sum, bool is_padding, Write write) {
  if (is_padding) sum = 0.0F;
  target = write == Write::kAdd ? target + sum : sum;
}

// Both operands run along the examples here, so a tile's rows are spread out and not adjacent:
// then it is neighbouring threads that read neighbouring rows.
template <int Inputs, int Outputs>
TACIT_TEAM void gradient_tiles(CudaTeam team, const Layer& layer, const Matrix& input,
                               const Matrix& delta, float* gradient, Write write) {
  const int down = divide_up(layer.inputs, Inputs);
  const int across = round_up(divide_up(layer.stride, Outputs), Outputs == 1 ? 4 : 8);
  team.each(down * across, [&](int tile) {
    const int first_input = tile / across;
    const int first_output = tile % across;
    const float* sources[Inputs];
    const float* deltas[Outputs];
    TACIT_UNROLL
    for (int i = 0; i < Inputs; ++i) {
      sources[i] = input.at(at_most(first_input + i * down, layer.inputs - 1));
    }
    TACIT_UNROLL
    for (int o = 0; o < Outputs; ++o) {
      deltas[o] = delta.at(at_most(first_output + o * across, layer.outputs - 1));
    }
    float sums[Inputs][Outputs] = {};
    TACIT_UNROLL_NEVER
    for (int column = 0; column < delta.columns; column += 4) {
      Quad values[Outputs];
      TACIT_UNROLL
      for (int o = 0; o < Outputs; ++o) values[o] = load_quad(deltas[o] + column);
      TACIT_UNROLL
      for (int i = 0; i < Inputs; ++i) {
        const Quad factors = load_quad(sources[i] + column);
        TACIT_UNROLL
        for (int k = 0; k < 4; ++k) {
          TACIT_UNROLL
          for (int o = 0; o < Outputs; ++o) sums[i][o] += factors.lane[k] * values[o].lane[k];
        }
      }
    }
    TACIT_UNROLL
    for (int i = 0; i < Inputs; ++i) {
      TACIT_UNROLL
      for (int o = 0; o < Outputs; ++o) {
        const int from = first_input + i * down;
        const int to = first_output + o * across;
        if (from < layer.inputs && to < layer.stride) {
          write_gradient(gradient[layer.weights + from * layer.stride + to], sums[i][o],
                         to >= layer.outputs, write);
        }
      }
    }
  });
}

// Has no barrier of its own: it shares the one of the primitive that calls it.
TACIT_TEAM void sum_delta_rows(const Layer& layer, const Matrix& delta, float* gradient,
                               Write write) {
  for (int to = CudaTeam::thread(); to < round_up(layer.outputs, 4); to += CudaTeam::kThreads) {
    const float* row = delta.at(at_most(to, layer.outputs - 1));
    Quad sum = {};
    for (int column = 0; column < delta.columns; column += 4) {
      add_scaled(sum, 1.0F, load_quad(row + column));
    }
    write_gradient(gradient[layer.biases + to],
                   (sum.lane[0] + sum.lane[1]) + (sum.lane[2] + sum.lane[3]), to >= layer.outputs,
                   write);
  }
}

}  // namespace block

// A layer's shape is taken by value, so that it sits in registers while the tiles are stored.

TACIT_TEAM void dense_forward(CudaTeam team, const Layer layer, const float* parameters,
                              const Matrix& input, const Matrix& output, float floor) {
  switch (block::tile_rows(layer.outputs, input.columns)) {
    case 8:
      return block::forward_tiles<8>(team, layer, parameters, input, output, floor);
    case 4:
      return block::forward_tiles<4>(team, layer, parameters, input, output, floor);
    default:
      return block::forward_tiles<1>(team, layer, parameters, input, output, floor);
  }
}

TACIT_TEAM void dense_forward_one(CudaTeam team, const Layer layer, const float* parameters,
                                  const float* input, float* output, float floor) {
  team.each(layer.stride, [&](int to) {
    float sum = parameters[layer.biases + to];
    for (int from = 0; from < layer.inputs; ++from) {
      sum += input[from] * parameters[layer.weights + from * layer.stride + to];
    }
    output[to] = at_least(sum, floor);
  });
}

TACIT_TEAM void dense_backward(CudaTeam team, const Layer layer, const float* parameters,
                               const Matrix& delta, const Matrix& input, const Matrix& input_delta,
                               Activation activation) {
  if (block::tile_rows(layer.inputs, delta.columns) == 8) {
    block::backward_tiles<8>(team, layer, parameters, delta, input, input_delta, activation);
  } else {
    block::backward_tiles<4>(team, layer, parameters, delta, input, input_delta, activation);
  }
}

TACIT_TEAM void bias_gradient(CudaTeam /*team*/, const Layer layer, const Matrix& delta,
                              float* gradient, Write write) {
  block::sum_delta_rows(layer, delta, gradient, write);
  __syncthreads();
}

TACIT_TEAM void dense_gradient(CudaTeam team, const Layer layer, const Matrix& input,
                               const Matrix& delta, float* gradient, Write write) {
  block::sum_delta_rows(layer, delta, gradient, write);
  const int cells = layer.inputs * layer.stride;
  if (cells > 16 * CudaTeam::kThreads) {
    block::gradient_tiles<8, 4>(team, layer, input, delta, gradient, write);
  } else if (cells > 2 * CudaTeam::kThreads) {
    block::gradient_tiles<4, 2>(team, layer, input, delta, gradient, write);
  } else {
    block::gradient_tiles<1, 1>(team, layer, input, delta, gradient, write);
  }
}

}  // namespace tacit
