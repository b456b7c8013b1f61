// The emulated card, as tests set it up and inspect it.
#pragma once

#include <cstddef>
#include <vector>

namespace tacit::emulator {

struct Launch {
  unsigned threads;
  std::size_t shared_bytes;
};

// With kOtherCode, the build has no code that the card can run.
enum class State { kReady, kAbsent, kFull, kExclusive, kOtherCode };

struct Device {
  State state = State::kReady;
  int driver = 13000;
  int architecture = 90;
  std::size_t memory_bytes = std::size_t{1} << 30U;
  std::size_t shared_bytes = std::size_t{227} * 1024;
  int widest_block = 128;          // Of every kernel. Each thread is one of the host's.
  std::size_t failing_launch = 0;  // The launch with this number fails, counting from 1.

  std::size_t allocated_bytes = 0;
  int openings = 0;
  int allocations = 0;
  int copies = 0;
  std::vector<Launch> launches = {};
};

Device& device();

}  // namespace tacit::emulator
