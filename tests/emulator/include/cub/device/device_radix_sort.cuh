// Stands in for CUB's sort. Like the real one, it looks only at the bits that it is told of, and
// may leave the result in either buffer.
#pragma once

#include <algorithm>
#include <cstdint>

#include <cuda_runtime.h>

// The names are CUB's.
// NOLINTBEGIN(readability-identifier-naming)
namespace cub {

template <class Key>
struct DoubleBuffer {
  Key* current = nullptr;
  Key* alternate = nullptr;

  Key* Current() const { return current; }
  Key* Alternate() const { return alternate; }
};

struct DeviceRadixSort {
  template <class Key>
  static cudaError_t SortKeys(const void* workspace, std::size_t& bytes, DoubleBuffer<Key>& keys,
                              int count, int first_bit, int end_bit,
                              cudaStream_t /*stream*/ = nullptr) {
    const std::size_t needed = 100 + count;
    if (workspace == nullptr) bytes = needed;
    if (bytes < needed) return cudaErrorInvalidValue;
    if (workspace == nullptr) return cudaSuccess;
    const std::uint64_t bits = (std::uint64_t{1} << end_bit) - (std::uint64_t{1} << first_bit);
    std::copy_n(keys.current, count, keys.alternate);
    std::swap(keys.current, keys.alternate);
    std::stable_sort(keys.current, keys.current + count,
                     [=](Key a, Key b) { return (a & bits) < (b & bits); });
    return cudaSuccess;
  }
};

}  // namespace cub
// NOLINTEND(readability-identifier-naming)
