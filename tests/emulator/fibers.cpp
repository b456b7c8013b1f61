// Built without instrumentation, since every fiber changes the scheduler's state. Fibers must call
// nothing here that a sanitizer intercepts, which is why the lists are linked by hand.
#include "tests/emulator/fibers.h"

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <utility>

#include <cuda_runtime.h>
#include <sanitizer/common_interface_defs.h>
#include <sanitizer/tsan_interface.h>
#include <sys/mman.h>
#include <ucontext.h>

// NOLINTBEGIN(readability-identifier-naming)
thread_local dim3 threadIdx;
thread_local dim3 blockIdx;
thread_local dim3 blockDim;
// NOLINTEND(readability-identifier-naming)

namespace tacit::emulator {

struct Fiber {
  ucontext_t context{};
  void* stack = nullptr;
  std::size_t stack_bytes = 0;
  void* sanitizer_state = nullptr;
  unsigned thread = 0;
  unsigned block = 0;
  Fiber* next = nullptr;
};

namespace {

constexpr std::size_t kStackBytes = std::size_t{1} << 20U;
constexpr std::size_t kGuardBytes = std::size_t{1} << 16U;

struct Launch {
  unsigned blocks;
  unsigned unfinished;
  const std::function<void()>& body;
  Fiber host = {};
  Fiber* running = &host;
  Fiber* ready = nullptr;
  char start_clock = 0;
  char end_clock = 0;
};

Launch* current = nullptr;

[[noreturn]] void fail(const char* message) {
  static_cast<void>(std::fputs(message, stderr));
  std::_Exit(EXIT_FAILURE);
}

#ifdef TACIT_SANITIZER_thread
void release(void* clock) { __tsan_release(clock); }
void acquire(void* clock) { __tsan_acquire(clock); }
void adopt_host(Fiber& host) { host.sanitizer_state = __tsan_get_current_fiber(); }
void announce(Fiber& fiber) { fiber.sanitizer_state = __tsan_create_fiber(0); }
void begin_switch(Fiber& /*from*/, Fiber& to) {
  __tsan_switch_to_fiber(to.sanitizer_state, __tsan_switch_to_fiber_no_sync);
}
void end_switch() {}
#else
void release(void* /*clock*/) {}
void acquire(void* /*clock*/) {}
void adopt_host(Fiber& /*host*/) {}
void announce(Fiber& /*fiber*/) {}
void begin_switch(Fiber& from, Fiber& to) {
  __sanitizer_start_switch_fiber(&from.sanitizer_state, to.stack, to.stack_bytes);
}
// The first switch of a launch tells where the host's stack is.
void end_switch() {
  Fiber& host = current->host;
  const void* stack = nullptr;
  std::size_t bytes = 0;
  __sanitizer_finish_switch_fiber(current->running->sanitizer_state, &stack, &bytes);
  if (host.stack != nullptr) return;
  host.stack = const_cast<void*>(stack);
  host.stack_bytes = bytes;
}
#endif

// Not swapcontext, at which AddressSanitizer forgets the bounds of the arrays on a stack.
void switch_to_next() {
  Fiber& from = *current->running;
  Fiber* to = current->ready;
  if (to == nullptr && current->unfinished > 0)
    fail("emulator: threads wait at a barrier that the others never reach\n");
  if (to == nullptr) to = &current->host;
  current->ready = to->next;
  if (to == &from) return;
  current->running = to;
  threadIdx.x = to->thread;
  blockIdx.x = to->block;
  getcontext(&from.context);
  if (current->running != &from) {
    begin_switch(from, *current->running);
    setcontext(&current->running->context);
  }
  end_switch();
}

void run_fiber() {
  end_switch();
  acquire(&current->start_clock);
  for (Fiber& own = *current->running; own.block < current->blocks; ++own.block) {
    blockIdx.x = own.block;
    current->body();
  }
  release(&current->end_clock);
  --current->unfinished;
  switch_to_next();
}

void* new_stack() {
  void* block = mmap(nullptr, kGuardBytes + kStackBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (block == MAP_FAILED || mprotect(block, kGuardBytes, PROT_NONE) != 0)
    fail("emulator: no memory for a thread's stack\n");
  return static_cast<std::byte*>(block) + kGuardBytes;
}

void restart(Fiber& fiber) {
  getcontext(&fiber.context);
  fiber.context.uc_stack = {.ss_sp = fiber.stack, .ss_flags = 0, .ss_size = fiber.stack_bytes};
  makecontext(&fiber.context, run_fiber, 0);
  fiber.block = 0;
  fiber.next = std::exchange(current->ready, &fiber);
}

}  // namespace

// The threads go on in the reverse order of their arrival, so a kernel meets both orders.
void Barrier::wait() {
  char* clock = &clocks_[rounds_ % 2];
  release(clock);
  Fiber* own = current->running;
  own->next = waiting_;
  waiting_ = own;
  if (++arrived_ == threads_) {
    Fiber* last = own;
    while (last->next != nullptr) last = last->next;
    last->next = current->ready;
    current->ready = own;
    waiting_ = nullptr;
    arrived_ = 0;
    ++rounds_;
  }
  switch_to_next();
  acquire(clock);
}

void run_threads(unsigned blocks, unsigned threads, const std::function<void()>& body) {
  static std::deque<Fiber> fibers;  // Kept, since ThreadSanitizer is slow to make one.
  for (unsigned index = fibers.size(); index < threads; ++index) {
    fibers.push_back({.stack = new_stack(), .stack_bytes = kStackBytes, .thread = index});
    announce(fibers.back());
  }
  Launch launch{blocks, threads, body};
  current = &launch;
  blockDim.x = threads;
  adopt_host(launch.host);
  for (unsigned index = 0; index < threads; ++index) restart(fibers[index]);
  release(&launch.start_clock);
  switch_to_next();
  acquire(&launch.end_clock);
  current = nullptr;
}

}  // namespace tacit::emulator
