// Stands in for CUB's count of equal neighbours.
#pragma once

#include <cuda_runtime.h>

// The names are CUB's.
// NOLINTBEGIN(readability-identifier-naming)
namespace cub {

struct DeviceRunLengthEncode {
  static cudaError_t Encode(const void* workspace, std::size_t& bytes, const int* keys,
                            int* distinct, int* counts, int* distinct_count, int count,
                            cudaStream_t /*stream*/ = nullptr) {
    constexpr std::size_t kNeeded = 200;
    if (workspace == nullptr) bytes = kNeeded;
    if (bytes < kNeeded) return cudaErrorInvalidValue;
    if (workspace == nullptr) return cudaSuccess;
    int last = -1;
    for (int i = 0; i < count; ++i) {
      if (i == 0 || keys[i] != keys[i - 1]) counts[++last] = 0;
      distinct[last] = keys[i];
      ++counts[last];
    }
    *distinct_count = last + 1;
    return cudaSuccess;
  }
};

}  // namespace cub
// NOLINTEND(readability-identifier-naming)
