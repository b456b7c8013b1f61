// The kernels as compiled for each instruction set.
#pragma once

#include <cstddef>

#include "kernels/kernel.h"

namespace tacit {

using CpuEntry = void (*)(std::byte* memory, std::byte* scratch, Slice slice);

// Null for an unknown name.
CpuEntry portable_entry(const char* kernel);
CpuEntry avx2_entry(const char* kernel);
CpuEntry avx512_entry(const char* kernel);

}  // namespace tacit
