// The kernels as compiled for the GPU.
#pragma once

#include <cstddef>
#include <string_view>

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

// Null for an unknown name.
CudaEntry cuda_entry(std::string_view kernel, ScratchSpace space, bool tf32);

}  // namespace tacit
