// Under the emulator the same source runs on Thrust's C++ system.
#include <thrust/execution_policy.h>

#include "kernels/launch/cuda_reductions.h"
#include "kernels/launch/reductions.h"

namespace tacit {

Histogram device_histogram(
    std::int32_t* keys, std::size_t count,
    const std::function<std::int32_t*(std::size_t)>& allocate,
    const std::function<std::vector<std::int32_t>(const std::int32_t*, std::size_t)>& fetch) {
  return histogram_with(thrust::device, keys, count, allocate, fetch);
}

}  // namespace tacit
