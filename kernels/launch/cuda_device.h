// The card, and whether this build can run on it.
#pragma once

#include <cuda_runtime.h>

#include "kernels/launch/backend.h"

namespace tacit {

// Throws NoGpu.
cudaDeviceProp usable_device(Precision precision, const OnNotice& on_notice);

// As in 90 for sm_90.
inline int architecture_of(const cudaDeviceProp& device) {
  return 10 * device.major + device.minor;
}

}  // namespace tacit
