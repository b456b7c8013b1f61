// Memory on the card, and host memory that the card can reach.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "kernels/launch/cuda_check.h"

namespace tacit {

enum class MemoryKind { kDevice, kPinned };

class CudaBuffer {
 public:
  explicit CudaBuffer(std::size_t bytes, MemoryKind kind = MemoryKind::kDevice);

  template <class T>
  T* as() const {
    return static_cast<T*>(block_.get());
  }
  std::size_t bytes() const { return bytes_; }

 private:
  std::unique_ptr<void, void (*)(void*)> block_;
  std::size_t bytes_;
};

template <class T>
std::vector<T> copy_from_card(const T* source, std::size_t count) {
  std::vector<T> values(count);
  check(cudaMemcpy(values.data(), source, sizeof(T) * count, cudaMemcpyDeviceToHost),
        "fetch a result");
  return values;
}

// Lends buffers to any number of threads. It keeps those that come back, because freeing one waits
// for the kernels of every stream.
class BufferPool {
 public:
  using Loan = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

  BufferPool(MemoryKind kind, std::size_t limit) : kind_(kind), limit_(limit) {}

  std::size_t limit() const { return limit_; }

  // Waits while other loans leave too little of the limit; a lone one may pass it. A thread must
  // therefore hold one loan of a pool at a time.
  Loan borrow(std::size_t bytes);

 private:
  using Buffers = std::list<CudaBuffer>;

  Loan lend(Buffers::iterator idle);

  MemoryKind kind_;
  std::size_t limit_;
  std::mutex mutex_;
  std::condition_variable returned_;
  Buffers idle_, lent_;
};

}  // namespace tacit
