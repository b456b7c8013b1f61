// The kernels, and the passes of nets, as compiled for each instruction set.
#pragma once

#include <cstddef>

#include "kernels/kernel.h"

namespace tacit {

using CpuEntry = void (*)(std::byte* memory, std::byte* scratch, Slice slice);

// Null for an unknown name.
CpuEntry portable_entry(const char* kernel);
CpuEntry avx2_entry(const char* kernel);
CpuEntry avx512_entry(const char* kernel);

const CpuPasses& portable_passes();
const CpuPasses& avx2_passes();
const CpuPasses& avx512_passes();

// Only the last has instructions for BF16, and needs a CPU with them.
const CpuPasses& portable_bf16_passes();
const CpuPasses& avx2_bf16_passes();
const CpuPasses& avx512_bf16_passes();

}  // namespace tacit
