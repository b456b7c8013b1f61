// A card that this build can run on, and all that is worth keeping of it between calls.
#pragma once

#include <cuda_runtime.h>

#include "kernels/launch/backend.h"
#include "kernels/launch/cuda_libraries.h"
#include "kernels/launch/cuda_memory.h"

namespace tacit {

// Any number of calls may share one.
class CudaDevice {
 public:
  // Throws NoGpu.
  CudaDevice();

  // Sets the pools' limits by the memory that is free now. Throws NoGpu.
  void begin_call(Precision precision, const OnNotice& on_notice);
  // Hands large buffers back, since another library of the program may want the card next.
  void end_call();

  // As in 90 for sm_90.
  int architecture() const { return 10 * properties.major + properties.minor; }

  const cudaDeviceProp properties;
  BufferPools pools;
  CudaLibraries libraries;

 private:
  std::string in_words() const { return card_in_words(properties.name, architecture()); }
  void require(cudaError_t status, const std::string& other_cause) const;
};

}  // namespace tacit
