// Stands in for NVTX: no profiler listens to the emulator.
#pragma once

// NOLINTBEGIN(readability-identifier-naming): the names are NVTX's.
inline void nvtxRangePushA(const char* /*name*/) {}
inline void nvtxRangePop() {}
// NOLINTEND(readability-identifier-naming)
