// A histogram on the card, by CUB. It sorts the keys and counts the repeats of each, because a
// dense histogram would mostly hold zeros. Nothing here allocates memory or waits.
#pragma once

#include <cstdint>

#include <cuda_runtime.h>

#include "core/arena.h"

namespace tacit {

struct DeviceHistogram {
  // For so many keys, each below `bins`.
  DeviceHistogram(Arena& arena, int key_count, int bins);

  // Queues the work, which overwrites `keys`. Returns where the distinct keys will be.
  const std::int32_t* start(cudaStream_t stream) const;

  int key_count, key_bits;
  std::int32_t *keys, *spare_keys;
  std::int32_t* counts;  // Of each distinct key.
  std::int32_t* distinct_count;
  std::size_t workspace_bytes;
  std::byte* workspace;
};

}  // namespace tacit
