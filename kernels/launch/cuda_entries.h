// The kernels as compiled for the GPU. Each has a file of its own in kernels/cuda/.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/block_shape.h"

namespace tacit {

// What one thread block works on.
struct BlockWork {
  std::byte* memory;
  std::byte* global_scratch;  // Unused where the scratch is shared.
  int team;
  int steps;
};

// Runs steps [begin, end) with one block per element of `work`.
using CudaEntry = void (*)(const BlockWork* work, int begin, int end);

enum class ScratchSpace { kShared, kGlobal };
enum class Products { kFp32, kTf32, kBf16 };  // As Precision, whose header device code cannot read.

template <class Kernel>
CudaEntry cuda_entry_of(ScratchSpace space, Products products);

// Throws for a name that is not in kernels/launch/table.h.
CudaEntry cuda_entry(std::string_view kernel, ScratchSpace space, Products products);

// What one thread block copies, adding `added` to each word. Either end may be pinned host memory.
struct WordMove {
  const std::uint32_t* from;
  std::uint32_t* to;
  int words;
  std::uint32_t added;
};

using MoveEntry = void (*)(const WordMove* moves);
MoveEntry move_entry();

// Those that the kernels were compiled for, as in 90 for sm_90.
std::vector<int> built_architectures();

}  // namespace tacit
