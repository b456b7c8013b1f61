#include "host/base/parallel.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "core/stop_scope.h"

namespace tacit {
namespace {

constexpr std::size_t kMostQueuedWaves = 2;

class Schedule {
 public:
  Schedule(std::size_t items, std::size_t wave_size, const TrainWave& train)
      : items_(items), wave_size_(wave_size), train_(train) {}

  void work(bool trains, bool helps) {
    const StopScope stop_scope(stop_);
    std::unique_lock lock(mutex_);
    while (!error_) {
      if (helps && !queue_.empty()) {
        const HostWork next = std::move(queue_.front());
        queue_.pop_front();
        unlocked(lock, next);
      } else if (trains && next_item_ < items_ && queue_.size() <= kMostQueuedWaves * wave_size_) {
        train_next_wave(lock);
      } else if (next_item_ < items_ || training_ > 0) {
        changed_.wait(lock);
      } else {
        return;
      }
    }
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  void train_next_wave(std::unique_lock<std::mutex>& lock) {
    const std::size_t begin = next_item_;
    const std::size_t end = next_item_ = std::min(begin + wave_size_, items_);
    std::vector<HostWork> left;
    ++training_;
    unlocked(lock, [&] { left = train_(begin, end); });
    --training_;
    for (HostWork& work : left) queue_.push_back(std::move(work));
  }

  void unlocked(std::unique_lock<std::mutex>& lock, const HostWork& work) {
    lock.unlock();
    std::exception_ptr error;
    try {
      work();
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (!error_) error_ = error;
    changed_.notify_all();
  }

  std::size_t items_;
  std::size_t wave_size_;
  const TrainWave& train_;
  const StopToken* stop_ = StopScope::current();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<HostWork> queue_;
  std::size_t next_item_ = 0;
  int training_ = 0;
  std::exception_ptr error_;
};

}  // namespace

void run_waves(std::size_t items, int wave_size, int threads, const TrainWave& train) {
  const bool on_device = wave_size > 1;
  Schedule schedule(items, wave_size, train);
  {
    std::vector<std::jthread> workers;
    for (int worker = on_device ? 0 : 1; worker < threads; ++worker) {
      workers.emplace_back([&] { schedule.work(!on_device, true); });
    }
    for (int feeder = 1; on_device && feeder < kDeviceFeeders; ++feeder) {
      workers.emplace_back([&] { schedule.work(true, false); });
    }
    schedule.work(true, !on_device);
  }
  schedule.rethrow();
}

void run_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& body) {
  threads = static_cast<int>(std::min<std::size_t>(threads, count));
  run_waves(count, 1, threads, [&](std::size_t index, std::size_t /*end*/) {
    body(index);
    return std::vector<HostWork>{};
  });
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
