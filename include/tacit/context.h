// Where a call runs, how it reports, and how it is stopped. Any number of calls may run at once.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

namespace tacit {

// Bad input, with the message that the command line would give. Other failures are plain
// std::runtime_errors.
class InputError : public std::runtime_error {
 public:
  // `place` is a file and line, or a flag.
  InputError(const std::string& place, const std::string& cause)
      : std::runtime_error(place + ": " + cause) {}
};

class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

// Copies share one flag, which is never lowered: give each call that may be stopped a new token.
class StopToken {
 public:
  // Safe on any thread, and in a signal handler. The call then throws Interrupted.
  void request_stop() const { *requested_ = true; }

  bool is_requested() const { return *requested_; }
  void throw_if_requested() const {
    if (is_requested()) throw Interrupted();
  }

 private:
  std::shared_ptr<std::atomic<bool>> requested_ = std::make_shared<std::atomic<bool>>(false);
};

struct ProgressReport {
  std::string task;
  double share = 0;  // Of the task's work, from 0 to 1.
  std::size_t finished_runs = 0;
  std::size_t runs = 0;
  double seconds = 0;        // Since the task began.
  double seconds_left = -1;  // An estimate. It is negative until enough work has been timed.
};

// kAuto takes a GPU for many runs, and the CPU for one run or little work.
enum class BackendChoice { kAuto, kCpu, kCuda };

// BF16 is for the learners of the car and of any simulator, and TF32 for the car's on a GPU. Others
// stay in FP32, and a private learner refuses BF16.
enum class Precision { kFp32, kTf32, kBf16 };

// The callbacks may be called on any of the call's threads. One that throws ends the call.
struct Context {
  BackendChoice backend = BackendChoice::kAuto;
  Precision precision = Precision::kFp32;
  int threads = 0;  // 0 uses every core.
  // At most ten times a second.
  std::function<void(const ProgressReport&)> on_progress = {};
  // What a user should hear, such as the backend that was chosen and why. One that may change how
  // a result is to be read begins with "Warning:" or "note:".
  std::function<void(const std::string&)> on_notice = {};
  StopToken stop = {};
  // Of the text files that the call reads, if they are not UTF-8: a name such as "windows-1250", or
  // items such as "old.csv=latin2" with commas between them.
  std::string encoding = {};
};

}  // namespace tacit
