// The progress bar, on standard error, and Ctrl-C.
#pragma once

#include <chrono>
#include <exception>
#include <mutex>
#include <string>

namespace tacit {

class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

// After this, SIGINT and SIGTERM make the next check throw. A second one ends the program at once.
void catch_interrupts();
void throw_if_interrupted();

// "45s", "3m 20s", "1h 05m".
std::string format_duration(double seconds);

// Safe on any thread. A terminal gets a bar; a log gets a line every ten seconds.
class Progress {
 public:
  // Work is in any unit that is about proportional to time. Without any, nothing is drawn.
  Progress(std::string label, double total_work, std::size_t total_runs);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // Throws Interrupted after Ctrl-C.
  void advance(double work, std::size_t finished_runs = 0);

  double seconds() const;

 private:
  void draw();

  std::string label_;
  double total_work_;
  std::size_t total_runs_;
  bool on_terminal_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  double work_ = 0;
  std::size_t runs_ = 0;
  double drawn_at_ = 0;
};

}  // namespace tacit
