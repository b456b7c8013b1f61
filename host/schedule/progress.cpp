#include "host/schedule/progress.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

namespace tacit {
namespace {

std::atomic<bool> interrupted = false;

void on_signal(int number) {
  interrupted = true;
  static_cast<void>(std::signal(number, SIG_DFL));
}

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) static_cast<void>(std::signal(number, on_signal));
}

void throw_if_interrupted() {
  if (interrupted) throw Interrupted();
}

std::string format_duration(double seconds) {
  const auto whole = std::llround(std::min(seconds, 1e12));
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m {:02}s", whole / 60, whole % 60);
  return fmt::format("{}h {:02}m", whole / 3600, whole / 60 % 60);
}

Progress::Progress(std::string label, double total_work, std::size_t total_runs)
    : label_(std::move(label)),
      total_work_(total_work),
      total_runs_(total_runs),
      on_terminal_(isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() {
  if (on_terminal_ && drawn_at_ > 0) static_cast<void>(std::fputs("\r\x1b[K", stderr));
}

double Progress::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
}

void Progress::advance(double work, std::size_t finished_runs) {
  throw_if_interrupted();
  const std::lock_guard lock(mutex_);
  work_ += work;
  runs_ += finished_runs;
  const double log_pause = drawn_at_ > 0 ? 10.0 : 1.0;
  if (work_ > 0 && total_work_ > 0 && seconds() - drawn_at_ >= (on_terminal_ ? 0.1 : log_pause))
    draw();
}

void Progress::draw() {
  constexpr int kWidth = 24;
  drawn_at_ = seconds();
  const double share = std::min(work_ / total_work_, 1.0);
  const auto filled = static_cast<std::size_t>(share * kWidth);
  const std::string line =
      fmt::format("{} [{:<{}}] {:3.0f}%  {}/{} runs  {} left", label_, std::string(filled, '#'),
                  kWidth, std::floor(100 * share), runs_, total_runs_,
                  format_duration(drawn_at_ * (1 - share) / share));
  static_cast<void>(
      std::fputs((on_terminal_ ? "\r" + line + "\x1b[K" : line + "\n").c_str(), stderr));
}

}  // namespace tacit
