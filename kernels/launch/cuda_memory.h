// Memory on the card, and host memory that the card can reach.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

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

// Lends buffers to any number of threads. It keeps those that come back, because freeing one waits
// for the kernels of every stream.
class BufferPool {
 public:
  using Loan = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

  explicit BufferPool(MemoryKind kind) : kind_(kind) {}

  std::size_t limit() const { return limit_; }
  void set_limit(std::size_t bytes) { limit_ = bytes; }

  // Of all its buffers, lent or idle.
  std::size_t bytes();
  // Frees idle buffers, the largest first, until those that remain take at most so many bytes.
  void trim(std::size_t kept_bytes);

  // Waits while other loans leave too little of the limit; a lone one may pass it. A thread must
  // therefore hold one loan of a pool at a time.
  Loan borrow(std::size_t bytes);

 private:
  using Buffers = std::list<CudaBuffer>;

  Loan lend(Buffers::iterator idle);

  MemoryKind kind_;
  std::atomic<std::size_t> limit_ = 0;
  std::mutex mutex_;
  std::condition_variable returned_;
  Buffers idle_, lent_;  // The idle ones rise in size.
};

// A thread borrows from these in this order, so no two threads can wait for each other.
struct BufferPools {
  BufferPool waves{MemoryKind::kDevice};
  BufferPool sorting{MemoryKind::kDevice};
  BufferPool pinned{MemoryKind::kPinned};
};

}  // namespace tacit
