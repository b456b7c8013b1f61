// A queue of launches and copies. Those of different streams share the card.
#pragma once

#include <memory>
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
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    stream_.reset(stream);
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming),
          "create an event");
    ended_.reset(event);
  }

  cudaStream_t get() const { return stream_.get(); }

  // Sleeps until the queue is empty. cudaStreamSynchronize would spin on a core that the attacks
  // could use.
  void finish(const std::string& name) const {
    check(cudaEventRecord(ended_.get(), get()), "finish " + name);
    check(cudaEventSynchronize(ended_.get()), "finish " + name);
  }

  // The kernel begins once the stream's earlier ones have ended.
  template <class... Arguments>
  void launch(const std::string& name, void (*entry)(Arguments...), LaunchShape shape,
              std::type_identity_t<Arguments>... arguments) const {
    void* addresses[] = {static_cast<void*>(&arguments)...};
    check(cudaLaunchKernel(entry, dim3(static_cast<unsigned>(shape.blocks)),
                           dim3(static_cast<unsigned>(shape.threads)), addresses,
                           shape.shared_bytes, get()),
          "launch " + name);
  }

  // Returns when the kernel has ended.
  template <class... Arguments>
  void run(const std::string& name, void (*entry)(Arguments...), LaunchShape shape,
           std::type_identity_t<Arguments>... arguments) const {
    launch(name, entry, shape, arguments...);
    finish(name);
  }

 private:
  template <class Handle>
  using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

  Owner<cudaStream_t> stream_{nullptr, cudaStreamDestroy};
  Owner<cudaEvent_t> ended_{nullptr, cudaEventDestroy};
};

}  // namespace tacit
