#include "kernels/launch/cpu_lockstep.h"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "core/stop_scope.h"

namespace tacit {

// The calls are numbered, and each thread takes the next. So no thread waits for another to start,
// and a thread without a core holds up at most the call that it has begun.
void run_in_lockstep(int begin, int end, int teams, int threads,
                     const std::function<void(int thread, int step, int team)>& advance) {
  const int calls = (end - begin) * teams;
  std::mutex mutex;
  std::condition_variable step_ended;
  int begun = 0;
  int ended = 0;
  std::exception_ptr error;
  const auto work = [&, stop = StopScope::current()](int thread) {
    const StopScope stop_scope(stop);
    std::unique_lock lock(mutex);
    while (true) {
      step_ended.wait(lock,
                      [&] { return error || begun == calls || begun / teams == ended / teams; });
      if (error || begun == calls) return;
      const int call = begun++;
      lock.unlock();
      std::exception_ptr own;
      try {
        advance(thread, begin + call / teams, call % teams);
      } catch (...) {
        own = std::current_exception();
      }
      lock.lock();
      if (!error) error = own;
      if (++ended % teams == 0 || error) step_ended.notify_all();
    }
  };
  {
    std::vector<std::jthread> others;
    for (int thread = 1; thread < threads; ++thread) others.emplace_back(work, thread);
    work(0);
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace tacit
