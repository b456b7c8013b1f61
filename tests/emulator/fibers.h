// A block's threads take turns on one host thread, since waking real ones would take most of a
// test's time. Only barriers order them for ThreadSanitizer, so it finds races in any schedule.
#pragma once

#include <functional>

namespace tacit::emulator {

struct Fiber;

class Barrier {
 public:
  explicit Barrier(unsigned threads) : threads_(threads) {}

  void wait();

 private:
  unsigned threads_;
  unsigned arrived_ = 0;
  unsigned rounds_ = 0;
  Fiber* waiting_ = nullptr;
  // Two, so that a thread which is already at the next round gives no order to a slower one.
  char clocks_[2] = {};
};

// Each thread calls `body` once for each block. One host thread at a time may call this.
void run_threads(unsigned blocks, unsigned threads, const std::function<void()>& body);

}  // namespace tacit::emulator
