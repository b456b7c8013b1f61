#include "kernels/launch/cuda_memory.h"

#include <algorithm>
#include <bit>

namespace tacit {
namespace {

// A failure here is left over from an earlier call, whose own check has thrown.
void free_device(void* block) { static_cast<void>(cudaFree(block)); }
void free_pinned(void* block) { static_cast<void>(cudaFreeHost(block)); }

std::size_t total_bytes(const std::list<CudaBuffer>& buffers) {
  std::size_t total = 0;
  for (const CudaBuffer& buffer : buffers) total += buffer.bytes();
  return total;
}

}  // namespace

CudaBuffer::CudaBuffer(std::size_t bytes, MemoryKind kind)
    : block_(nullptr, kind == MemoryKind::kDevice ? free_device : free_pinned), bytes_(bytes) {
  void* block = nullptr;
  const bool pinned = kind == MemoryKind::kPinned;
  check(pinned ? cudaMallocHost(&block, bytes) : cudaMalloc(&block, bytes),
        (pinned ? "pin " : "allocate ") + std::to_string(bytes) + " bytes");
  block_.reset(block);
}

std::size_t BufferPool::bytes() {
  const std::lock_guard lock(mutex_);
  return total_bytes(lent_) + total_bytes(idle_);
}

void BufferPool::trim(std::size_t kept_bytes) {
  const std::lock_guard lock(mutex_);
  while (total_bytes(idle_) > kept_bytes) idle_.pop_back();
}

BufferPool::Loan BufferPool::borrow(std::size_t bytes) {
  // Small buffers come in few sizes, so that the next wave's will fit too.
  const std::size_t size = bytes < limit_ / 16 ? std::bit_ceil(bytes) : bytes;
  std::unique_lock lock(mutex_);
  while (true) {
    const auto fitting = std::find_if(idle_.begin(), idle_.end(), [&](const CudaBuffer& buffer) {
      return buffer.bytes() >= bytes;
    });
    if (fitting != idle_.end()) return lend(fitting);
    if (lent_.empty() || total_bytes(lent_) + size <= limit_) break;
    returned_.wait(lock);
  }
  if (total_bytes(lent_) + total_bytes(idle_) + size > limit_) idle_.clear();
  return lend(idle_.emplace(idle_.end(), size, kind_));
}

BufferPool::Loan BufferPool::lend(Buffers::iterator idle) {
#ifdef TACIT_EMULATOR
  emulator::mark_unwritten(idle->as<void>(), idle->bytes());
#endif
  lent_.splice(lent_.end(), idle_, idle);
  return {idle->as<std::byte>(), [this, idle](std::byte* /*data*/) {
            const std::lock_guard lock(mutex_);
            idle_.splice(idle_.end(), lent_, idle);
            idle_.sort([](const auto& a, const auto& b) { return a.bytes() < b.bytes(); });
            returned_.notify_all();
          }};
}

}  // namespace tacit
