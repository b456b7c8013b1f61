// Trains and measures runs in any world, and makes their records.
#pragma once

#include <set>

#include "host/studies/control/learners.h"

namespace tacit {

// The runs have one learner, and worlds of one code(). Calls on_progress with shares of them.
std::vector<ControlOutcome> run_control(std::span<const ControlRun> runs, Backend& backend,
                                        const OnProgress& on_progress);

// A private method, with noise that nobody can replay. Nothing in the weights comes from the seed.
ControlOutcome run_privately(const ControlRun& run, Backend& backend,
                             const OnProgress& on_progress);

// Compiles a run's kernels side by side, so that the wait is shorter and no part of its progress.
void compile_ahead(const ControlRun& run, Backend& backend, const Context& context);

// A learning curve has the mean return of the episodes that ended in each stretch of training, and
// the steps taken by its end.
SideTable curve_columns();

// `row` gains the status, the returns and the world's measures.
FinishedRun record_of(const ControlWorld& world, const ControlOutcome& outcome, Json row);

// Tells a sweep's user of each world's fault once. Safe on any thread.
class FaultNotices {
 public:
  void tell(const ControlWorld& world, const ControlOutcome& outcome, const Context& context);

 private:
  std::mutex mutex_;
  std::set<std::pair<const ControlWorld*, std::string>> told_;
};

}  // namespace tacit
