#include "host/sweep/waves.h"

#include <condition_variable>
#include <deque>
#include <future>
#include <numeric>
#include <unordered_map>

namespace tacit {
namespace {

class WaveRunner {
 public:
  WaveRunner(const std::vector<Stage>& stages, const Workers& workers)
      : progress_(workers.progress), wave_size_(workers.backend.wave_size()) {
    for (const Stage& stage : stages) cut_into_waves(stage, &stage != &stages.back());
  }

  // Host work comes before a new wave, and no wave begins while much host work is queued.
  void work(bool trains, bool does_host_work) {
    constexpr std::size_t kMostQueuedWaves = 2;
    std::unique_lock lock(mutex_);
    while (!error_) {
      if (does_host_work && !queue_.empty()) {
        const auto [wave, job] = std::move(queue_.front());
        queue_.pop_front();
        unlocked(lock, job);
        --wave->unfinished;
      } else if (trains && next_ < waves_.size() &&
                 queue_.size() <= kMostQueuedWaves * wave_size_) {
        train(lock, waves_[next_++]);
      } else if (next_ < waves_.size() || training_ > 0) {
        changed_.wait(lock);
      } else {
        return;
      }
    }
    std::rethrow_exception(error_);
  }

 private:
  struct PlannedWave {
    const Stage* stage;
    RunNumbers runs = {};
    std::size_t unfinished = 1;  // Its training, and then its jobs of host work.
  };

  void cut_into_waves(const Stage& stage, bool may_be_awaited) {
    std::vector<PlannedWave*> with_room;
    for (const std::size_t run : stage.runs) {
      auto own = std::find_if(with_room.begin(), with_room.end(), [&](const PlannedWave* wave) {
        return !stage.share_kernels || stage.share_kernels(wave->runs.front(), run);
      });
      if (own == with_room.end())
        own = with_room.insert(own, &waves_.emplace_back(PlannedWave{&stage}));
      (*own)->runs.push_back(run);
      if (may_be_awaited) wave_of_[run] = *own;
      if ((*own)->runs.size() == wave_size_) with_room.erase(own);
    }
  }

  void train(std::unique_lock<std::mutex>& lock, PlannedWave& planned) {
    const Stage& stage = *planned.stage;
    ++training_;
    for (const std::size_t run : planned.runs) {
      if (!stage.waits_for) break;
      const PlannedWave* awaited = wave_of_.at(stage.waits_for(run));
      changed_.wait(lock, [&] { return error_ || awaited->unfinished == 0; });
    }
    if (error_) return;
    RunWave wave{planned.runs, {}};
    unlocked(lock, [&] {
      double work = 0;
      for (const std::size_t run : wave.runs) work += stage.work ? stage.work(run) : 0;
      wave.on_progress = [this, mean = work / static_cast<double>(wave.runs.size())](double done) {
        progress_.advance(done * mean);
      };
      stage.train(wave);
    });
    --training_;
    planned.unfinished = wave.host_work.size();
    for (auto& job : wave.host_work) queue_.emplace_back(&planned, std::move(job));
  }

  void unlocked(std::unique_lock<std::mutex>& lock, const std::function<void()>& job) {
    lock.unlock();
    std::exception_ptr error;
    try {
      job();
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (!error_) error_ = error;
    changed_.notify_all();
  }

  Progress& progress_;
  std::size_t wave_size_;
  std::deque<PlannedWave> waves_;
  std::unordered_map<std::size_t, const PlannedWave*> wave_of_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::pair<PlannedWave*, std::function<void()>>> queue_;
  std::size_t next_ = 0;
  int training_ = 0;
  std::exception_ptr error_;
};

}  // namespace

RunNumbers first_runs(std::size_t count) {
  RunNumbers runs(count);
  std::iota(runs.begin(), runs.end(), 0);
  return runs;
}

// On the CPU every thread does both kinds of work. A card has feeders beside the host's threads.
void run_stages(const std::vector<Stage>& stages, const Workers& workers) {
  WaveRunner runner(stages, workers);
  const std::size_t feeders = workers.backend.is_device() ? kDeviceFeeders : 0;
  std::size_t runs = 0;
  for (const Stage& stage : stages) runs += stage.runs.size();
  const std::size_t threads = feeders + std::min<std::size_t>(thread_count(workers.context), runs);
  run_parallel(threads, static_cast<int>(threads), [&](std::size_t thread) {
    runner.work(feeders == 0 || thread < feeders, thread >= feeders);
  });
}

void run_with_side_work(const Backend& backend, const Context& context,
                        const std::function<void(const Context&)>& side_work,
                        const std::function<void()>& runs) {
  if (!backend.is_device()) {
    side_work(context);
    return runs();
  }
  Context without_progress = context;
  without_progress.on_progress = {};
  std::future<void> beside = std::async(std::launch::async, side_work, without_progress);
  runs();
  beside.get();
}

std::size_t runs_to_keep_busy(const Workers& workers) {
  return std::max(workers.backend.wave_size(), 32 * thread_count(workers.context));
}

HeldBytes held_by_runs(std::size_t runs, double bytes_per_run, const Backend& backend,
                       const Context& context) {
  const auto held_by = [&](std::size_t most) {
    return static_cast<double>(std::min(runs, most)) * bytes_per_run;
  };
  if (backend.is_device()) return {.on_card = held_by(kDeviceFeeders * backend.wave_size())};
  return {.on_host = held_by(thread_count(context))};
}

}  // namespace tacit
