// Takes a study's runs through a backend in waves. No other host code knows whether the backend is
// a card, or how many runs a wave holds.
#pragma once

#include <span>

#include "host/base/parallel.h"
#include "host/base/progress.h"
#include "kernels/launch/backend.h"

namespace tacit {

struct Workers {
  Backend& backend;
  const Context& context;
  Progress& progress;
};

using RunNumbers = std::vector<std::size_t>;

// Runs that go to the backend together: many on a card, and one on the CPU.
struct RunWave {
  std::span<const std::size_t> runs;
  OnProgress on_progress;  // Takes shares of runs, and advances the progress by their work.
  // What training leaves for host threads, such as attacks. The card goes on meanwhile.
  std::vector<std::function<void()>> host_work = {};
};

struct Stage {
  RunNumbers runs;
  std::function<void(RunWave&)> train;
  // Each of these may be left out.
  std::function<double(std::size_t run)> work = {};
  std::function<bool(std::size_t run, std::size_t other)> share_kernels = {};
  // The run of an earlier stage that must have ended, with its host work, before `run` begins.
  std::function<std::size_t(std::size_t run)> waits_for = {};
};

// The numbers below `count`.
RunNumbers first_runs(std::size_t count);

// Threads that each take a wave through a card. While one plans its wave or collects it, or has
// too few blocks left to fill the card, the launches of the others do.
constexpr int kDeviceFeeders = 3;

// Waves begin in the stages' order, and a stage begins before the one ahead of it has ended. Once
// all threads have stopped, the first exception of any is thrown again.
void run_stages(const std::vector<Stage>& stages, const Workers& workers);

// Does `side_work` and `runs`. A card has room for both at once, and then shows only the progress
// of the runs.
void run_with_side_work(const Backend& backend, const Context& context,
                        const std::function<void(const Context&)>& side_work,
                        const std::function<void()>& runs);

// A study that must keep something for each run does so for this many runs at a time.
std::size_t runs_to_keep_busy(const Workers& workers);

// The most that the runs under way hold at once.
struct HeldBytes {
  double on_host = 0, on_card = 0;
};
HeldBytes held_by_runs(std::size_t runs, double bytes_per_run, const Backend& backend,
                       const Context& context);

}  // namespace tacit
