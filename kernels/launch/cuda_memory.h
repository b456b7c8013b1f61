// Device memory, and the host's access to it.
#pragma once

#include <memory>
#include <vector>

#include "kernels/launch/kernel.h"

namespace tacit {

class DeviceBuffer {
 public:
  explicit DeviceBuffer(std::size_t bytes);

  template <class T>
  T* as() const {
    return static_cast<T*>(block_.get());
  }
  std::size_t bytes() const { return bytes_; }

 private:
  std::unique_ptr<void, void (*)(void*)> block_;
  std::size_t bytes_;
};

// Thrust's temporary storage. It is kept between calls, since a wave makes thousands of them and
// each cudaFree would wait for the device.
class ReusingAllocator {
 public:
  using value_type = char;

  char* allocate(std::ptrdiff_t count);
  void deallocate(const char* pointer, std::size_t count);

 private:
  struct Block {
    DeviceBuffer buffer;
    bool in_use;
  };

  std::vector<Block> blocks_;
};

class DevicePort final : public Port {
 public:
  double sum(const float* values, std::size_t count) override;
  Histogram histogram(std::int32_t* keys, std::size_t count) override;

 private:
  void write_bytes(void* target, std::span<const std::byte> bytes) override;
  void read_bytes(const void* source, std::span<std::byte> bytes) override;

  ReusingAllocator temporaries_;
};

}  // namespace tacit
