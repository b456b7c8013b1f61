// The emulated card, as tests set it up and inspect it.
#pragma once

#include <cstddef>

namespace tacit::emulator {

struct Device {
  int architecture = 90;
  std::size_t memory_bytes = std::size_t{1} << 30U;
  std::size_t shared_bytes = std::size_t{227} * 1024;
  int failing_launch = 0;  // The launch with this number fails, counting from 1.

  std::size_t allocated_bytes = 0;
  int launches = 0;
  std::size_t last_shared_bytes = 0;
};

Device& device();

}  // namespace tacit::emulator
