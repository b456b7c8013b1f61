// Turns a failed CUDA call into an exception that says what was being done.
#pragma once

#include <stdexcept>
#include <string>

#include <cuda_runtime.h>

namespace tacit {

// Clears the thread's last error too, which CUB would take for the failure of a later launch.
inline std::string take_error(cudaError_t status) {
  static_cast<void>(cudaGetLastError());
  return cudaGetErrorString(status);
}

inline void check(cudaError_t status, const std::string& action) {
  if (status != cudaSuccess)
    throw std::runtime_error("CUDA could not " + action + ": " + take_error(status));
}

// The runtime names a kernel by its address.
template <class... Arguments>
const void* address_of(void (*kernel)(Arguments...)) {
  return reinterpret_cast<const void*>(kernel);
}

}  // namespace tacit
