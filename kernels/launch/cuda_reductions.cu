// Thrust on the device. Under the emulator the same source runs on Thrust's C++ system.
#include <thrust/execution_policy.h>

#include "kernels/launch/cuda_memory.h"
#include "kernels/launch/reductions.h"

namespace tacit {

double DevicePort::sum(const float* values, std::size_t count) {
  return sum_with(thrust::device(temporaries_), values, count);
}

Histogram DevicePort::histogram(std::int32_t* keys, std::size_t count) {
  char* bins = nullptr;
  Histogram histogram =
      histogram_with(thrust::device(temporaries_), *this, keys, count, [&](std::size_t size) {
        bins = temporaries_.allocate(static_cast<std::ptrdiff_t>(size * sizeof(std::int32_t)));
        return reinterpret_cast<std::int32_t*>(bins);
      });
  temporaries_.deallocate(bins, 0);
  return histogram;
}

}  // namespace tacit
