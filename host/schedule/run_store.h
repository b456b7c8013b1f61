// The finished runs of a locked result folder, and the tables that are made of them.
#pragma once

#include "host/results/folder.h"
#include "host/results/journal.h"
#include "host/results/weight_store.h"
#include "host/schedule/experiment.h"

namespace tacit {

struct SweepOutcome {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  std::size_t runs = 0;
  std::size_t resumed_runs = 0;
  std::size_t failed_runs = 0;
  double seconds = 0;
  Json summary;
};

class RunStore {
 public:
  // See ResultFolder for what is refused.
  RunStore(const Experiment& experiment, const std::filesystem::path& path, const Json& manifest);

  // Its record is there, and so are the weights and files that the record names.
  bool has(const Json& run);
  // Safe on any thread. The record goes last, so a run that has one is whole.
  void add(const Json& run, const FinishedRun& finished);

  // Writes the tables, the weights and the journal in the runs' own order, and not the order in
  // which they ended. Fills in all of `outcome` but the resumed runs and the time.
  void settle(SweepOutcome& outcome);
  void mark_complete(const Json& timing) { folder_.mark_complete(timing); }

 private:
  const Experiment& experiment_;
  ResultFolder folder_;
  Journal journal_;
  WeightStore weights_;
};

}  // namespace tacit
