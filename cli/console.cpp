#include "cli/console.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <csignal>
#include <iostream>
#include <mutex>

#include <fmt/format.h>
#include <sys/time.h>
#include <unistd.h>

#include "host/base/files.h"
#include "verbs/layout.h"

namespace tacit {
namespace {

// A terminal has one line that is drawn again and again. A log gets a new one now and then.
class ProgressBar {
 public:
  void draw(const ProgressReport& report) {
    constexpr int kWidth = 24;
    const std::lock_guard lock(mutex_);
    if (report.task != task_) next_line_at_ = 1;
    task_ = report.task;
    unlogged_ = fmt::format(
        "{} [{:<{}}] {:3.0f}%{}{}", report.task,
        std::string(static_cast<std::size_t>(report.share * kWidth), '#'), kWidth,
        std::floor(100 * report.share),
        report.runs == 0 ? "" : fmt::format("  {}/{} runs", report.finished_runs, report.runs),
        report.seconds_left < 0 ? "" : "  " + format_duration(report.seconds_left) + " left");
    if (!on_terminal_ && report.seconds < next_line_at_) return;
    next_line_at_ = report.seconds + 10;
    const std::string line = std::exchange(unlogged_, {});
    std::cerr << (on_terminal_ ? "\r" + line + "\x1b[K" : line + "\n");
    is_shown_ = on_terminal_;
    changed_ = Clock::now();
  }

  void complete_log() {
    const std::lock_guard lock(mutex_);
    if (!unlogged_.empty()) std::cerr << std::exchange(unlogged_, {}) + "\n";
  }

  // For work that cannot say how far it is, such as planning. It returns once it is stopped.
  void show_time_taken(const std::stop_token& stop) {
    using std::chrono_literals::operator""s;
    const Clock::time_point started = Clock::now();
    std::condition_variable_any never;
    std::unique_lock lock(mutex_);
    while (!never.wait_for(lock, stop, 0.5s, [&] { return stop.stop_requested(); })) {
      const std::chrono::duration<double> taken = Clock::now() - started;
      if (has_answered_ || taken < 2s || (is_shown_ && Clock::now() - changed_ < 10s)) continue;
      std::cerr << fmt::format("\rworking for {}\x1b[K", format_duration(taken.count()));
      is_shown_ = true;
      changed_ = {};
    }
  }

  // After an answer, a pager may have the terminal.
  void erase() {
    const std::lock_guard lock(mutex_);
    has_answered_ = true;
    if (std::exchange(is_shown_, false)) std::cerr << "\r\x1b[K";
  }

  void print_line(const std::string& text) {
    const std::lock_guard lock(mutex_);
    std::cerr << (std::exchange(is_shown_, false) ? "\r\x1b[K" : "") + text + "\n";
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::mutex mutex_;
  Clock::time_point changed_;
  bool has_answered_ = false;
  bool on_terminal_ = isatty(STDERR_FILENO) == 1;
  bool is_shown_ = false;
  std::string task_;
  std::string unlogged_;  // The latest line, if a log has not had it.
  double next_line_at_ = 1;
};

ProgressBar& progress_bar() {
  static ProgressBar bar;
  return bar;
}

const StopToken& interrupt() {
  static const StopToken token;
  return token;
}

// Some steps cannot look for a stop, such as a library's factorisation or a read from a pipe.
// Whatever tacit writes survives a kill, so it does not wait for them.
void stop_waiting(int /*number*/) {
  constexpr std::string_view kMessage = "\ntacit: interrupted\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(130);
}

void on_signal(int number) {
  interrupt().request_stop();
  static_cast<void>(std::signal(SIGALRM, stop_waiting));
  const itimerval patience{{}, {0, 800'000}};
  setitimer(ITIMER_REAL, &patience, nullptr);
  static_cast<void>(std::signal(number, SIG_DFL));
}

}  // namespace

void catch_interrupts() {
  interrupt();  // A handler must not be the one to make it.
  for (const int number : {SIGINT, SIGTERM}) static_cast<void>(std::signal(number, on_signal));
  // A write past a limit on the size of files then fails, and is reported like any other.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
}

std::jthread show_time_taken() {
  if (isatty(STDERR_FILENO) != 1) return {};
  return std::jthread([](const std::stop_token& stop) { progress_bar().show_time_taken(stop); });
}

Context console_context() {
  // A path stays on one line, since a script may look for it.
  const auto notice = [](const std::string& text) {
    print_error(text.find('/') == std::string::npos ? wrapped(text) : text);
  };
  return {.on_progress = [](const ProgressReport& report) { progress_bar().draw(report); },
          .on_notice = notice,
          .stop = interrupt()};
}

void log_last_progress() { progress_bar().complete_log(); }

void print(const std::string& text) {
  progress_bar().erase();
  if (!(std::cout << text << std::flush)) throw_write_error("standard output");
}

void print_json(const Json& answer) { print(answer.dump() + "\n"); }

void print_error(const std::string& text) { progress_bar().print_line(text); }

}  // namespace tacit
