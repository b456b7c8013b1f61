#include "host/base/progress.h"

#include <algorithm>

namespace tacit {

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
  context_.on_progress(report_);
}

}  // namespace tacit
