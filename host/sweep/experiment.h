// One kind of study, as numbered runs.
#pragma once

#include <filesystem>
#include <memory>

#include "core/memo.h"
#include "host/sweep/results/summary.h"
#include "host/sweep/results/tensors.h"
#include "host/sweep/settings/study.h"
#include "host/sweep/waves.h"

namespace tacit {

// For the result folder.
struct File {
  std::string path;
  std::string text;
};
using Files = std::vector<File>;

struct FinishedRun {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  Json record;        // Its "rows", its side tables, and whatever else is worth keeping.
  std::vector<Tensor> weights = {};
  Files files = {};
};

// Thread-safe.
using Finish = std::function<void(std::size_t run, const FinishedRun& finished)>;

// NAME.csv has several rows per run. A record holds them under NAME, as an array per column.
struct SideTable {
  std::string name;
  std::vector<std::string> columns;
};

struct StudyTables {
  std::vector<std::string> columns;  // Of results.csv, where the grid's follow them.
  std::vector<SideTable> side_tables;
  SummaryPlan summary;
};

// Estimates for one run.
struct Footprint {
  double memory_bytes = 0;  // While it is on the backend.
  double record_bytes = 0;  // On disk, without its weights.
  double weights = 0;       // How many.
};

// Making one checks all input, before any training.
class Experiment {
 public:
  explicit Experiment(Study study) : study_(std::move(study)) {}
  virtual ~Experiment() = default;

  const Study& study() const { return study_; }
  std::shared_ptr<const Settings> settings_at(std::size_t point) const {
    return settings_.get(point, [&] { return study_.settings_at(point); });
  }

  virtual std::size_t runs() const = 0;
  // The cells that tell this run from all others, grid values included.
  virtual Json coordinates(std::size_t run) const = 0;
  // About proportional to its time. Executing the run advances the progress by this much. It is 0
  // for a user's trainer.
  virtual double work(std::size_t run) const = 0;
  // The floating-point operations that a GPU could take over.
  virtual double kernel_work(std::size_t run) const { return work(run); }
  virtual Footprint footprint(std::size_t run) = 0;
  // Runs come in blocks of this many that have one footprint, and the same work.
  virtual std::size_t alike_runs() const { return 1; }

  // Throws InputError if a run would take impractically long.
  virtual void require_practical() const {}
  // The accountant that set some runs' noise in place of the study's own, or nothing.
  virtual std::string fallback() const { return {}; }

  // Work that is no run's, done once per result folder. It keeps its own files there.
  virtual void prepare(const std::filesystem::path& /*folder*/, Backend& /*backend*/,
                       const Context& /*context*/) {}
  // Those files, which `tacit merge` carries over.
  virtual std::vector<std::string> prepared_files() const { return {}; }
  // `runs` is in rising order.
  virtual void execute(const RunNumbers& runs, const Workers& workers, const Finish& finish) = 0;
  // The records of these runs of one of the user's trainers, as far as they need no attack.
  virtual std::vector<Json> retrain(std::span<const std::size_t> /*runs*/, Backend& /*backend*/,
                                    const Context& /*context*/) {
    return {};
  }

  virtual StudyTables tables() const = 0;
  // Axes whose items stand for more than their text, as a folder stands for its maps.
  virtual Json resolved_axes() const { return Json::object(); }
  // What compiles the users' worlds for this backend. Empty if there are none.
  virtual std::string world_compiler(const Backend& /*backend*/) const { return {}; }
  // Inputs that are too large for the manifest.
  virtual Files inputs() const { return {}; }

 private:
  Study study_;
  mutable Memo<std::size_t, Settings> settings_{64};
};

}  // namespace tacit
