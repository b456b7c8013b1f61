// Turns a failed CUDA call into an exception that says what was being done.
#pragma once

#include <stdexcept>
#include <string>

#include <cuda_runtime.h>

namespace tacit {

inline void check(cudaError_t status, const std::string& action) {
  if (status != cudaSuccess) {
    throw std::runtime_error("CUDA could not " + action + ": " + cudaGetErrorString(status));
  }
}

// The runtime names a kernel by its address.
template <class... Arguments>
const void* address_of(void (*kernel)(Arguments...)) {
  return reinterpret_cast<const void*>(kernel);
}

}  // namespace tacit
