// A queue of launches. Those of different streams share the card.
#pragma once

#include <type_traits>

#include "kernels/launch/cuda_check.h"

namespace tacit {

struct LaunchShape {
  std::size_t blocks;
  int threads;
  std::size_t shared_bytes = 0;
};

class CudaStream {
 public:
  CudaStream() {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
  }
  ~CudaStream() { static_cast<void>(cudaStreamDestroy(stream_)); }
  CudaStream(const CudaStream&) = delete;
  CudaStream& operator=(const CudaStream&) = delete;

  // Returns when the kernel has ended.
  template <class... Arguments>
  void run(const std::string& name, void (*entry)(Arguments...), LaunchShape shape,
           std::type_identity_t<Arguments>... arguments) const {
    void* addresses[] = {static_cast<void*>(&arguments)...};
    check(cudaLaunchKernel(entry, dim3(static_cast<unsigned>(shape.blocks)),
                           dim3(static_cast<unsigned>(shape.threads)), addresses,
                           shape.shared_bytes, stream_),
          "launch " + name);
    check(cudaStreamSynchronize(stream_), "finish " + name);
  }

 private:
  cudaStream_t stream_ = nullptr;
};

}  // namespace tacit
