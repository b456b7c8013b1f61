// Where a pass in BF16 keeps its operands: for each layer its inputs and its weights, and last the
// deltas of the outputs. They end where the FP32 outputs begin, and so take the place of the hidden
// layers' activations, which such a pass does not write.
#pragma once

#include "core/arena.h"
#include "nets/shape.h"

namespace tacit {

// A tensor core takes squares of this side. Matrices are filled up to it with zeros.
constexpr int kPackedTile = 16;

// As round_up, without the steps that a negative number would need.
TACIT_INLINE int whole_tiles(int count) { return (count + kPackedTile - 1) & -kPackedTile; }

// Strides and sizes are in numbers of 16 bits. A row is an odd multiple of 16 bytes, so that eight
// rows cover all the banks.
TACIT_INLINE int packed_stride(int columns) { return whole_tiles(columns) + 8; }
TACIT_INLINE int packed_size(int rows, int columns) {
  return whole_tiles(rows) * packed_stride(columns);
}

TACIT_INLINE int packed_size(const Mlp& net, int columns) {
  int size = packed_size(net.last().outputs, columns);
  TACIT_UNROLL_NEVER
  for (int index = 0; index < net.depth; ++index) {
    const Layer& layer = net.layers[index];
    size += packed_size(layer.inputs, columns) + packed_size(layer.inputs, layer.outputs);
  }
  return size;
}

// How many rows a net's operands take before its activations: none unless the arena is for BF16.
TACIT_INLINE int packed_rows(const Arena& arena, const Mlp& net, int columns) {
  if (!arena.packs_nets()) return 0;
  return maximum(
      divide_up(packed_size(net, columns), 2 * arena.stride_of(columns)) - net.last().row, 0);
}

// Activations with so many rows of room before them.
TACIT_INLINE Matrix activation_matrix(Arena& arena, int lead, int rows, int columns) {
  const Matrix all = arena.matrix(lead + rows, columns);
  return lead == 0 || all.data == nullptr ? all : all.from_row(lead);
}

}  // namespace tacit
