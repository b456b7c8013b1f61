// The products of a dense layer in a thread block. nets/mlp.h says what each one computes.
//
// Each thread keeps a tile of results in registers and feeds it by 128-bit loads; the 8 x 4 tile
// does 128 FMAs per 12 loads. Shared memory serves such a load twice as fast when threads ask for
// it in pairs, so each thread shares its columns with one neighbour and its rows with another.
// With the team's row padding, no product needs a transposed copy.
//
// A tile's size depends on the layer alone, so the width of the block cannot change a bit.
// Rows beyond the last are computed and not stored, so any width of layer works.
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

// Whether tiles of `tile` results each give work to more than half of an ordinary block.
TACIT_TEAM bool fills_block(int rows, int columns, int tile) {
  return rows * columns > tile * (kBlockThreads / 2);
}

// Calls body(band, side, place) for each tile, and then waits. A band is a group of rows, a place
// counts along it, and two neighbouring threads share a place as its sides 0 and 1.
template <class Body>
TACIT_TEAM void each_tile(int bands, int places, Body body) {
  // A division takes 20 instructions. This reciprocal is a little low, so a band is right or one
  // too few.
  const float per_place = __fdividef(0.99999F, to_real(places));
  TACIT_UNROLL_NEVER
  for (int pair = CudaTeam::thread() / 2; pair < bands * places; pair += CudaTeam::threads() / 2) {
    int band = to_int(to_real(pair) * per_place);
    band += pair - band * places >= places ? 1 : 0;
    body(band, CudaTeam::thread() % 2, pair - band * places);
  }
  __syncthreads();
}

// Calls body(row, column, rows) for groups of four rows and four columns, of which `rows` exist.
// Neighbours take neighbouring columns, so no stride makes their banks meet.
template <class Body>
TACIT_TEAM void each_square(int rows, int columns, Body body) {
  each_tile(divide_up(rows, 4), columns / 8, [&](int band, int side, int place) {
    body(4 * band, 8 * place + 4 * side, rows - 4 * band);
  });
}

// A tile is 4 * Quads outputs by 4 examples. sums[4q + k].lane[j] is
// output(8 * Quads * band + 8q + 4 * side + k, 4 * place + j).
// A tile that overhangs a row of weights reads into the next row, or into the biases.
template <int Quads>
TACIT_TEAM void forward_tiles(const Layer& layer, const float* parameters, const Matrix& input,
                              const Matrix& output, float floor) {
  each_tile(divide_up(layer.outputs, 8 * Quads), input.columns / 4,
            [&](int band, int side, int place) {
              const int row = 8 * Quads * band + 4 * side;
              Quad sums[4 * Quads];
              TACIT_UNROLL
              for (int q = 0; q < Quads; ++q) {
                const Quad biases =
                    load_quad(parameters + layer.biases + minimum(row + 8 * q, layer.stride - 4));
                TACIT_UNROLL
                for (int k = 0; k < 4; ++k) sums[4 * q + k] = filled_quad(biases.lane[k]);
              }
              const float* weights = parameters + layer.weights + row;
              const float* source = input.at(0, 4 * place);
              TACIT_UNROLL_BY_4
              for (int from = 0; from < layer.inputs; ++from) {
                const Quad values = load_quad(source);
                TACIT_UNROLL
                for (int q = 0; q < Quads; ++q) {
                  const Quad factors = load_quad(weights + 8 * q);
                  TACIT_UNROLL
                  for (int k = 0; k < 4; ++k) add_scaled(sums[4 * q + k], factors.lane[k], values);
                }
                weights += layer.stride;
                source += input.stride;
              }
              float* target = output.at(row, 4 * place);
              TACIT_UNROLL
              for (int r = 0; r < 4 * Quads; ++r) {
                const int down = r / 4 * 8 + r % 4;
                TACIT_UNROLL
                for (float& sum : sums[r].lane) sum = floored(sum, floor);
                if (row + down < layer.outputs) store_quad(target + down * output.stride, sums[r]);
              }
            });
}

// For few outputs. A tile is 4 outputs of one example: sums.lane[r] is
// output(4 * band + r, 2 * place + side).
TACIT_TEAM void forward_columns(const Layer& layer, const float* parameters, const Matrix& input,
                                const Matrix& output, float floor) {
  each_tile(layer.stride / 4, input.columns / 2, [&](int band, int side, int place) {
    const int row = 4 * band;
    Quad sums = load_quad(parameters + layer.biases + row);
    const float* weights = parameters + layer.weights + row;
    const float* source = input.at(0, 2 * place + side);
    TACIT_UNROLL_BY_8
    for (int from = 0; from < layer.inputs; ++from) {
      add_scaled(sums, *source, load_quad(weights));
      weights += layer.stride;
      source += input.stride;
    }
    TACIT_UNROLL
    for (int r = 0; r < 4; ++r) {
      if (row + r < layer.outputs)
        *output.at(row + r, 2 * place + side) = floored(sums.lane[r], floor);
    }
  });
}

// A tile is `Rows` inputs by 4 examples. sums[r].lane[j] is
// input_delta(2 * Rows * band + 2r + side, 4 * place + j).
// The sides' rows alternate, so that their weights lie in different banks.
template <int Rows>
TACIT_TEAM void backward_tiles(const Layer& layer, const float* parameters, const Matrix& delta,
                               const Matrix& input, const Matrix& input_delta,
                               Activation activation) {
  each_tile(
      divide_up(layer.inputs, 2 * Rows), delta.columns / 4, [&](int band, int side, int place) {
        const int row = 2 * Rows * band + side;
        Quad sums[Rows] = {};
        int rows[Rows];
        const float* weights[Rows];
        TACIT_UNROLL
        for (int r = 0; r < Rows; ++r) {
          rows[r] = minimum(row + 2 * r, layer.inputs - 1);
          weights[r] = parameters + (layer.weights + rows[r] * layer.stride);
        }
        const float* source = delta.at(0, 4 * place);
        int to = 0;
        TACIT_UNROLL_NEVER
        for (; to + 4 <= layer.outputs; to += 4) {
          Quad deltas[4];
          TACIT_UNROLL
          for (int k = 0; k < 4; ++k, source += delta.stride) deltas[k] = load_quad(source);
          TACIT_UNROLL
          for (int r = 0; r < Rows; ++r) {
            const Quad factors = load_quad(weights[r] + to);
            TACIT_UNROLL
            for (int k = 0; k < 4; ++k) add_scaled(sums[r], factors.lane[k], deltas[k]);
          }
        }
        TACIT_UNROLL_NEVER
        for (; to < layer.outputs; ++to, source += delta.stride) {
          const Quad values = load_quad(source);
          TACIT_UNROLL
          for (int r = 0; r < Rows; ++r) add_scaled(sums[r], weights[r][to], values);
        }
        // All loads come before the first store, which may be to the same matrix.
        const auto pass_through = [&](Activation fixed) {
          TACIT_UNROLL
          for (int r = 0; r < Rows; ++r) {
            const bool exists = row + 2 * r < layer.inputs;
            const Quad outputs = exists ? load_quad(input.at(row + 2 * r, 4 * place)) : Quad{};
            TACIT_UNROLL
            for (int k = 0; k < 4; ++k) {
              sums[r].lane[k] = through_activation(fixed, sums[r].lane[k], outputs.lane[k]);
            }
          }
        };
        activation == Activation::kRelu ? pass_through(Activation::kRelu)
                                        : pass_through(Activation::kTanh);
        TACIT_UNROLL
        for (int r = 0; r < Rows; ++r) {
          if (row + 2 * r < layer.inputs)
            store_quad(input_delta.at(row + 2 * r, 4 * place), sums[r]);
        }
      });
}

TACIT_TEAM void write_gradient(float& target, float sum, bool is_padding, Write write) {
  if (is_padding) sum = 0.0F;
  target = write == Write::kAdd ? target + sum : sum;
}

// A tile is `Inputs` by `Outputs` weights. sums[i][o] is
// dW(2 * Inputs * band + 2i + side, place + o * across).
// Both operands run along the examples, so this spread has neighbouring threads read adjacent rows.
template <int Inputs, int Outputs>
TACIT_TEAM void gradient_tiles(const Layer& layer, const Matrix& input, const Matrix& delta,
                               float* gradient, Write write) {
  const int across = round_up(divide_up(layer.stride, Outputs), 2);
  each_tile(divide_up(layer.inputs, 2 * Inputs), across, [&](int band, int side, int place) {
    const int first_input = 2 * Inputs * band + side;
    const float* sources[Inputs];
    const float* deltas[Outputs];
    TACIT_UNROLL
    for (int i = 0; i < Inputs; ++i) {
      sources[i] = input.at(minimum(first_input + 2 * i, layer.inputs - 1));
    }
    TACIT_UNROLL
    for (int o = 0; o < Outputs; ++o) {
      deltas[o] = delta.at(minimum(place + o * across, layer.outputs - 1));
    }
    float sums[Inputs][Outputs] = {};
    TACIT_UNROLL_NEVER
    for (int first = 0; first < delta.columns; first += kLaneMultiple) {
      TACIT_UNROLL
      for (int half = 0; half < kLaneMultiple; half += 4) {
        Quad values[Outputs];
        TACIT_UNROLL
        for (int o = 0; o < Outputs; ++o) values[o] = load_quad(deltas[o] + first + half);
        TACIT_UNROLL
        for (int i = 0; i < Inputs; ++i) {
          const Quad factors = load_quad(sources[i] + first + half);
          TACIT_UNROLL
          for (int k = 0; k < 4; ++k) {
            TACIT_UNROLL
            for (int o = 0; o < Outputs; ++o) sums[i][o] += factors.lane[k] * values[o].lane[k];
          }
        }
      }
    }
    const auto write_all = [&](Write fixed) {
      TACIT_UNROLL
      for (int o = 0; o < Outputs; ++o) {
        const int to = place + o * across;
        if (to >= layer.stride) break;
        float* target = gradient + (layer.weights + first_input * layer.stride + to);
        TACIT_UNROLL
        for (int i = 0; i < Inputs; ++i, target += 2 * layer.stride) {
          if (first_input + 2 * i < layer.inputs)
            write_gradient(*target, sums[i][o], to >= layer.outputs, fixed);
        }
      }
    };
    write == Write::kAdd ? write_all(Write::kAdd) : write_all(Write::kReplace);
  });
}

// The biases' gradient, with a thread per output. It relies on its caller's barrier. The block's
// last threads take it, since small products leave them idle.
TACIT_TEAM void sum_delta_rows(const Layer& layer, const Matrix& delta, float* gradient,
                               Write write) {
  const int biases = round_up(layer.outputs, 4);
  TACIT_UNROLL_NEVER
  for (int to = CudaTeam::threads() - 1 - CudaTeam::thread(); to < biases;
       to += CudaTeam::threads()) {
    const float* row = delta.at(minimum(to, layer.outputs - 1));
    Quad sum = {};
    TACIT_UNROLL_BY_4
    for (int column = 0; column < delta.columns; column += 4) {
      add_scaled(sum, 1.0F, load_quad(row + column));
    }
    write_gradient(gradient[layer.biases + to],
                   (sum.lane[0] + sum.lane[1]) + (sum.lane[2] + sum.lane[3]), to >= layer.outputs,
                   write);
  }
}

// output(row, column) = change(row, source(row, column)), where the two may be one matrix.
template <class Change>
TACIT_TEAM void change_rows(int rows, const float* source, int source_stride, const Matrix& output,
                            Change change) {
  each_square(rows, output.columns, [&](int row, int column, int left) {
    Quad values[4];
    TACIT_UNROLL
    for (int r = 0; r < 4; ++r) {
      values[r] = r < left ? load_quad(source + ((row + r) * source_stride + column)) : Quad{};
    }
    change(row, values);
    TACIT_UNROLL
    for (int r = 0; r < 4; ++r) {
      if (r < left) store_quad(output.at(row + r, column), values[r]);
    }
  });
}

}  // namespace block

// A layer's shape is taken by value, so that it sits in registers while the tiles are stored.

TACIT_TEAM void dense_forward(CudaTeam /*team*/, const Layer layer, const float* parameters,
                              const Matrix input, const Matrix output, float floor) {
  if (layer.outputs > 8 && block::fills_block(layer.outputs, input.columns, 32)) {
    block::forward_tiles<2>(layer, parameters, input, output, floor);
  } else if (layer.outputs > 4 && block::fills_block(layer.outputs, input.columns, 8)) {
    block::forward_tiles<1>(layer, parameters, input, output, floor);
  } else {
    block::forward_columns(layer, parameters, input, output, floor);
  }
}

// A warp takes 32 outputs. Its lane 8 * part + q sums outputs 4q to 4q + 3 over the inputs part,
// part + 4, and so on, which keeps the chains short. Shuffles then add the four parts.
TACIT_TEAM void dense_forward_one(CudaTeam team, const Layer layer, const float* parameters,
                                  const float* input, float* output, float floor) {
  team.each((layer.stride + 31) & -32, [&](int i) {
    const int part = i >> 3 & 3;
    const int to = (i & -32) + (i & 7) * 4;
    const int inputs = to < layer.stride ? layer.inputs : 0;
    const float* weights = parameters + (layer.weights + part * layer.stride + to);
    Quad sums = {};
    int from = part;
    TACIT_UNROLL_NEVER
    for (; from + 16 < inputs; from += 20) {
      TACIT_UNROLL
      for (int k = 0; k < 5; ++k, weights += 4 * layer.stride)
        block::add_scaled(sums, input[from + 4 * k], load_quad(weights));
    }
    TACIT_UNROLL_NEVER
    for (; from < inputs; from += 4, weights += 4 * layer.stride)
      block::add_scaled(sums, input[from], load_quad(weights));
    // Each exchange halves the outputs that a thread still holds.
    const auto exchanged = [&](float first, float second, int distance) {
      const bool keeps_second = (i & distance) != 0;
      return (keeps_second ? second : first) +
             __shfl_xor_sync(0xFFFFFFFFU, keeps_second ? first : second, distance);
    };
    const float even = exchanged(sums.lane[0], sums.lane[2], 16);
    const float sum = exchanged(even, exchanged(sums.lane[1], sums.lane[3], 16), 8);
    if (inputs > 0) output[to + part] = floored(sum + parameters[layer.biases + to + part], floor);
  });
}

TACIT_TEAM void one_hot_forward(CudaTeam /*team*/, const Layer layer, const float* parameters,
                                const Matrix& output, float floor) {
  block::change_rows(layer.outputs, parameters + layer.weights, layer.stride, output,
                     [&](int row, Quad(&values)[4]) {
                       const Quad biases = load_quad(parameters + (layer.biases + row));
                       TACIT_UNROLL
                       for (int i = 0; i < 16; ++i) {
                         float& value = values[i / 4].lane[i % 4];
                         value = floored(value + biases.lane[i / 4], floor);
                       }
                     });
}

TACIT_TEAM void take_tanh(CudaTeam /*team*/, const Matrix& values, int rows) {
  block::change_rows(rows, values.data, values.stride, values, [](int /*row*/, Quad(&square)[4]) {
    TACIT_UNROLL
    for (int i = 0; i < 16; ++i) {
      float& value = square[i / 4].lane[i % 4];
      value = hyperbolic_tangent(value);
    }
  });
}

TACIT_TEAM void dense_backward(CudaTeam /*team*/, const Layer layer, const float* parameters,
                               const Matrix delta, const Matrix input, const Matrix input_delta,
                               Activation activation) {
  if (block::fills_block(layer.inputs, delta.columns, 32)) {
    block::backward_tiles<8>(layer, parameters, delta, input, input_delta, activation);
  } else {
    block::backward_tiles<4>(layer, parameters, delta, input, input_delta, activation);
  }
}

TACIT_TEAM void bias_gradient(CudaTeam /*team*/, const Layer layer, const Matrix& delta,
                              float* gradient, Write write) {
  block::sum_delta_rows(layer, delta, gradient, write);
  __syncthreads();
}

TACIT_TEAM void dense_gradient(CudaTeam /*team*/, const Layer layer, const Matrix input,
                               const Matrix delta, float* gradient, Write write) {
  block::sum_delta_rows(layer, delta, gradient, write);
  if (layer.inputs > 8 && block::fills_block(layer.inputs, layer.stride, 32)) {
    block::gradient_tiles<8, 4>(layer, input, delta, gradient, write);
  } else if (layer.inputs > 4 && block::fills_block(layer.inputs, layer.stride, 16)) {
    block::gradient_tiles<4, 4>(layer, input, delta, gradient, write);
  } else if (layer.inputs > 4 && block::fills_block(layer.inputs, layer.stride, 8)) {
    block::gradient_tiles<4, 2>(layer, input, delta, gradient, write);
  } else {
    block::gradient_tiles<1, 2>(layer, input, delta, gradient, write);
  }
}

}  // namespace tacit
