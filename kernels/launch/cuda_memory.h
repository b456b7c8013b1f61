// Checked CUDA calls, and device memory that frees itself.
#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <cuda_runtime.h>

namespace tacit {

inline void check(cudaError_t status, const std::string& action) {
  if (status != cudaSuccess) {
    throw std::runtime_error("CUDA could not " + action + ": " + cudaGetErrorString(status));
  }
}

class DeviceBuffer {
 public:
  explicit DeviceBuffer(std::size_t bytes) : bytes_(bytes) {
    void* block = nullptr;
    check(cudaMalloc(&block, bytes), "allocate " + std::to_string(bytes) + " bytes");
    block_.reset(block);
  }

  template <class T>
  T* as() const {
    return static_cast<T*>(block_.get());
  }
  std::size_t bytes() const { return bytes_; }

 private:
  struct Free {
    // A failure here is left over from an earlier call, whose own check has thrown.
    void operator()(void* block) const { static_cast<void>(cudaFree(block)); }
  };

  std::unique_ptr<void, Free> block_;
  std::size_t bytes_;
};

// Thrust's temporary storage. It is kept between calls, since a wave makes thousands of them and
// each cudaFree would wait for the device.
class ReusingAllocator {
 public:
  using value_type = char;

  char* allocate(std::ptrdiff_t count) {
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

  void deallocate(const char* pointer, std::size_t /*count*/) {
    for (Block& block : blocks_) {
      if (block.buffer.as<char>() == pointer) block.in_use = false;
    }
  }

 private:
  struct Block {
    DeviceBuffer buffer;
    bool in_use;
  };

  std::vector<Block> blocks_;
};

}  // namespace tacit
