#include "host/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "core/stop_scope.h"

namespace tacit {

void run_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& body) {
  std::atomic<std::size_t> next = 0;
  std::once_flag first_error;
  std::exception_ptr error;
  const auto work = [&, stop = StopScope::current()] {
    const StopScope stop_scope(stop);
    try {
      for (std::size_t index = next++; index < count; index = next++) body(index);
    } catch (...) {
      next = count;
      std::call_once(first_error, [&] { error = std::current_exception(); });
    }
  };
  {
    std::vector<std::jthread> others;
    while (others.size() + 1 < std::min<std::size_t>(threads, count)) others.emplace_back(work);
    work();
  }
  if (error) std::rethrow_exception(error);
}

int thread_count(const Context& context) {
  if (context.threads < 0) throw InputError("threads", "give their number, or 0 for every core");
  if (context.threads > 0) return context.threads;
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
}

}  // namespace tacit
