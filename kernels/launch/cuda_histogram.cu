#include <algorithm>
#include <bit>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>

#include "kernels/launch/cuda_check.h"
#include "kernels/launch/cuda_histogram.h"

namespace tacit {
namespace {

// Without a workspace, each of CUB's calls only says how large a workspace it needs.
std::size_t workspace_for(int key_count, int key_bits) {
  cub::DoubleBuffer<std::int32_t> keys;
  std::int32_t* const none = nullptr;
  std::size_t to_sort = 0;
  std::size_t to_count = 0;
  check(cub::DeviceRadixSort::SortKeys(nullptr, to_sort, keys, key_count, 0, key_bits),
        "plan a histogram");
  check(cub::DeviceRunLengthEncode::Encode(nullptr, to_count, none, none, none, none, key_count),
        "plan a histogram");
  return std::max(to_sort, to_count);
}

}  // namespace

DeviceHistogram::DeviceHistogram(Arena& arena, int key_count, int bins)
    : key_count(key_count),
      key_bits(static_cast<int>(std::bit_width(static_cast<unsigned>(bins)))),
      keys(arena.take<std::int32_t>(key_count)),
      spare_keys(arena.take<std::int32_t>(key_count)),
      counts(arena.take<std::int32_t>(std::min(key_count, bins))),
      distinct_count(arena.take<std::int32_t>(1)),
      workspace_bytes(workspace_for(key_count, key_bits)),
      workspace(arena.take<std::byte>(workspace_bytes)) {}

const std::int32_t* DeviceHistogram::start(cudaStream_t stream) const {
  cub::DoubleBuffer<std::int32_t> sorted(keys, spare_keys);
  std::size_t bytes = workspace_bytes;
  check(cub::DeviceRadixSort::SortKeys(workspace, bytes, sorted, key_count, 0, key_bits, stream),
        "sort a histogram's keys");
  check(cub::DeviceRunLengthEncode::Encode(workspace, bytes, sorted.Current(), sorted.Alternate(),
                                           counts, distinct_count, key_count, stream),
        "count a histogram's keys");
  return sorted.Alternate();
}

}  // namespace tacit
