// Counts a task's work for the caller's context, and stops the task when the caller asks.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "tacit/context.h"

namespace tacit {

// Estimates the time left from the pace since the first report, which leaves start-up out.
class Pace {
 public:
  // Negative while too little has been timed: a first sliver of work says nothing of the rest.
  double seconds_left(const ProgressReport& now);

 private:
  std::optional<ProgressReport> first_;
};

// Safe on any thread.
class Progress {
 public:
  // Work is in any unit that is about proportional to time. Without any, nothing is reported.
  Progress(const Context& context, std::string task, double total_work, std::size_t total_runs)
      : context_(context), total_work_(total_work), report_{std::move(task), 0, 0, total_runs} {}

  // Throws Interrupted.
  void advance(double work, std::size_t finished_runs = 0);

 private:
  Context context_;
  double total_work_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  double work_ = 0;
  ProgressReport report_;
  Pace pace_;
};

// For a backend, where its work is not counted.
inline auto stop_check(const Context& context) {
  return [stop = context.stop](double /*tasks*/) { stop.throw_if_requested(); };
}

inline void notify(const Context& context, const std::string& notice) {
  if (context.on_notice) context.on_notice(notice);
}

}  // namespace tacit
