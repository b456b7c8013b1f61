#include "cli/crashes.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <string_view>

#include <sys/uio.h>
#include <unistd.h>

#include "host/base/world_call.h"

namespace tacit {
namespace {

struct Crash {
  int number;
  const char* cause;
  struct sigaction earlier = {};
};

std::array<Crash, 6> crashes = {{
    {SIGFPE, "the world crashed (SIGFPE). Look for a whole number that is divided by zero"},
    {SIGSEGV,
     "the world crashed (SIGSEGV). Look for an index out of range, a null pointer, a recursion "
     "without end, or a local array of megabytes"},
    {SIGBUS, "the world crashed (SIGBUS). Look for an index out of range, or a bad pointer"},
    {SIGABRT, "the world crashed (SIGABRT). Look for an assert that fails, or a call of abort()"},
    {SIGILL, "the world crashed (SIGILL). Look for a division by zero, or a null pointer"},
    {SIGTRAP, "the world crashed (SIGTRAP). Look for a division by zero, or a null pointer"},
}};
std::atomic<AfterCrash> after_crash;

// In one write, since several threads may crash at once.
void write_crash(std::string_view file, std::string_view cause) {
  const auto piece = [](std::string_view text) {
    return iovec{const_cast<char*>(text.data()), text.size()};
  };
  // A progress bar may have begun the line.
  const std::array pieces = {piece(isatty(STDERR_FILENO) == 1 ? "\ntacit: " : "tacit: "),
                             piece(file), piece(": "), piece(cause), piece("\n")};
  [[maybe_unused]] const auto written = writev(STDERR_FILENO, pieces.data(), pieces.size());
}

void pass_on(const Crash& crash, siginfo_t* origin, void* registers) {
  const struct sigaction& earlier = crash.earlier;
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    sigaction(crash.number, &earlier, nullptr);
    static_cast<void>(raise(crash.number));
  } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(crash.number, origin, registers);
  } else {
    earlier.sa_handler(crash.number);
  }
}

void on_crash(int number, siginfo_t* origin, void* registers) {
  const Crash& crash = *std::find_if(crashes.begin(), crashes.end(),
                                     [&](const Crash& known) { return known.number == number; });
  const bool was_sent = origin->si_code <= 0 && origin->si_pid != getpid();
  if (WorldCall* call = WorldCall::current(); call != nullptr && !was_sent) {
    // Also before an exception, which damaged memory may keep from arriving.
    write_crash(call->file(), crash.cause);
    if (after_crash == AfterCrash::kExit) _exit(2);
    call->abandon(crash.cause);
  }
  pass_on(crash, origin, registers);
}

}  // namespace

void catch_crashes_of_worlds(AfterCrash after) {
  after_crash = after;
  static std::once_flag installed;
  std::call_once(installed, [] {
    struct sigaction action = {};
    action.sa_sigaction = on_crash;
    // A handler that jumps out would otherwise leave its signal blocked.
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (Crash& crash : crashes) sigaction(crash.number, &action, &crash.earlier);
  });
}

}  // namespace tacit
