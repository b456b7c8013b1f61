#include "kernels/launch/cuda_memory.h"

#include "kernels/launch/cuda_check.h"

namespace tacit {
namespace {

// A failure here is left over from an earlier call, whose own check has thrown.
void release(void* block) { static_cast<void>(cudaFree(block)); }

}  // namespace

DeviceBuffer::DeviceBuffer(std::size_t bytes) : block_(nullptr, release), bytes_(bytes) {
  void* block = nullptr;
  check(cudaMalloc(&block, bytes), "allocate " + std::to_string(bytes) + " bytes");
  block_.reset(block);
}

char* ReusingAllocator::allocate(std::ptrdiff_t count) {
  const auto bytes = static_cast<std::size_t>(count);
  for (Block& block : blocks_) {
    if (block.in_use) continue;
    if (block.buffer.bytes() < bytes) block.buffer = DeviceBuffer(bytes);
    block.in_use = true;
    return block.buffer.as<char>();
  }
  blocks_.push_back({DeviceBuffer(bytes), true});
  return blocks_.back().buffer.as<char>();
}

void ReusingAllocator::deallocate(const char* pointer, std::size_t /*count*/) {
  for (Block& block : blocks_) {
    if (block.buffer.as<char>() == pointer) block.in_use = false;
  }
}

void DevicePort::write_bytes(void* target, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  check(cudaMemcpy(target, bytes.data(), bytes.size(), cudaMemcpyHostToDevice), "upload a job");
}

void DevicePort::read_bytes(const void* source, std::span<std::byte> bytes) {
  if (bytes.empty()) return;
  check(cudaMemcpy(bytes.data(), source, bytes.size(), cudaMemcpyDeviceToHost), "fetch a result");
}

}  // namespace tacit
