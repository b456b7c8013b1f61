#include "host/base/progress.h"

#include <algorithm>

namespace tacit {

double Pace::seconds_left(const ProgressReport& now) {
  if (!first_) first_ = now;
  const double seconds = now.seconds - first_->seconds;
  const double share = now.share - first_->share;
  const bool has_timed_runs = now.finished_runs > first_->finished_runs;
  const bool is_known = (seconds >= 1 && share >= 0.05) || seconds >= (has_timed_runs ? 20 : 60);
  return is_known && share > 0 ? seconds * (1 - now.share) / share : -1;
}

void Progress::advance(double work, std::size_t finished_runs) {
  constexpr double kPauseSeconds = 0.1;
  context_.stop.throw_if_requested();
  if (!context_.on_progress || total_work_ <= 0) return;
  const std::lock_guard lock(mutex_);
  work_ += work;
  report_.finished_runs += finished_runs;
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - started_;
  if (work_ <= 0 || taken.count() - report_.seconds < kPauseSeconds) return;
  report_.share = std::min(work_ / total_work_, 1.0);
  report_.seconds = taken.count();
  report_.seconds_left = pace_.seconds_left(report_);
  context_.on_progress(report_);
}

}  // namespace tacit
