// Runs a study into a result folder.
#pragma once

#include <filesystem>
#include <memory>

#include "host/results/summary.h"
#include "host/schedule/progress.h"
#include "host/study/study.h"
#include "kernels/launch/backend.h"

namespace tacit {

struct Workers {
  Backend& backend;
  int threads;
  Progress& progress;
};

// Takes a finished run's record: its "rows", and whatever else is worth keeping. Thread-safe.
using Finish = std::function<void(std::size_t run, const Json& record)>;

// One kind of study, as numbered runs. Its constructor checks all input, before any training.
class Experiment {
 public:
  explicit Experiment(Study study) : study_(std::move(study)) {}
  virtual ~Experiment() = default;

  const Study& study() const { return study_; }

  virtual std::size_t runs() const = 0;
  // The cells that tell this run from all others, grid values included.
  virtual Json coordinates(std::size_t run) const = 0;
  // About proportional to its time. Executing the run advances the progress by this much.
  virtual double work(std::size_t run) const = 0;
  // `runs` is in rising order.
  virtual void execute(std::span<const std::size_t> runs, const Workers& workers,
                       const Finish& finish) = 0;

  // Without the grid's, which follow them.
  virtual std::vector<std::string> columns() const = 0;
  virtual SummaryPlan summary_plan() const = 0;
  // Axes whose items stand for more than their text, as a folder stands for its maps.
  virtual Json resolved_axes() const { return Json::object(); }

 private:
  Study study_;
};

struct SweepOutcome {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  std::size_t runs = 0;
  std::size_t resumed_runs = 0;
  std::size_t failed_runs = 0;
  double seconds = 0;
  Json summary;
};

SweepOutcome run_sweep(Experiment& experiment, const std::filesystem::path& out, Backend& backend,
                       int threads);

}  // namespace tacit
