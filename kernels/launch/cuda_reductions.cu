// Thrust on the device. Under the emulator the same source runs on Thrust's C++ system.
#include <optional>

#include <thrust/execution_policy.h>

#include "kernels/launch/cuda_transfer.h"
#include "kernels/launch/reductions.h"

namespace tacit {

Histogram device_histogram(std::int32_t* keys, std::size_t count) {
  std::optional<CudaBuffer> bins;
  return histogram_with(
      thrust::device, keys, count,
      [&](std::size_t size) { return bins.emplace(4 * size).as<std::int32_t>(); },
      copy_from_card<std::int32_t>);
}

}  // namespace tacit
