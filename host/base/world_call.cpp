#include "host/base/world_call.h"

#include <csignal>
#include <memory>

#include <pthread.h>

#include "host/base/error.h"
#include "host/base/text_file.h"

namespace tacit {
namespace {

// Not a thread_local, whose first use in a loaded module allocates, as a handler must not.
pthread_key_t make_call_key() noexcept {
  pthread_key_t key{};
  pthread_key_create(&key, nullptr);
  return key;
}
const pthread_key_t kCurrentCall = make_call_key();

// Where a handler runs once the world has used up the thread's own stack.
class SpareStack {
 public:
  SpareStack() {
    constexpr std::size_t kBytes = 1U << 17U;
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    bytes_ = std::make_unique_for_overwrite<char[]>(kBytes);
    stack.ss_sp = bytes_.get();
    stack.ss_size = kBytes;
    stack.ss_flags = 0;
    sigaltstack(&stack, nullptr);
  }
  ~SpareStack() {
    stack_t stack{};
    if (!bytes_ || sigaltstack(nullptr, &stack) != 0 || stack.ss_sp != bytes_.get()) return;
    stack.ss_flags = SS_DISABLE;
    sigaltstack(&stack, nullptr);
  }
  SpareStack(const SpareStack&) = delete;
  SpareStack& operator=(const SpareStack&) = delete;

 private:
  std::unique_ptr<char[]> bytes_;
};

}  // namespace

WorldCall::WorldCall(const std::string& file, bool can_abandon)
    : file_(file), can_abandon_(can_abandon) {
  thread_local const SpareStack spare;
  pthread_setspecific(kCurrentCall, this);
}

WorldCall::~WorldCall() { pthread_setspecific(kCurrentCall, nullptr); }

void WorldCall::run(const std::string& file, const std::function<void()>& code) {
  WorldCall call(file, true);
  if (sigsetjmp(call.way_out_, 0) != 0) throw InputError(file, call.cause_);
  try {
    code();
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(file, "the world threw an exception: " + valid_text(error.what()));
  } catch (...) {
    throw InputError(file, "the world threw an exception");
  }
}

void WorldCall::load(const std::string& file, const std::function<void()>& code) {
  const WorldCall call(file, false);
  code();
}

WorldCall* WorldCall::current() {
  return static_cast<WorldCall*>(pthread_getspecific(kCurrentCall));
}

void WorldCall::abandon(const char* cause) {
  if (!can_abandon_) return;
  // A second crash, in memory that the world has damaged, must not come back here.
  can_abandon_ = false;
  cause_ = cause;
  siglongjmp(way_out_, 1);
}

}  // namespace tacit
