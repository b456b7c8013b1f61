// Trains and scores the runs of an offline study.
#pragma once

#include "host/studies/offline/study_log.h"
#include "host/sweep/settings/methods.h"

namespace tacit {

struct OfflineRun {
  const Method* method;
  std::shared_ptr<const Settings> settings;
  double epsilon;
  std::size_t users;
  std::int64_t seed;
};

// The runs have one method. `world` may be null. Calls on_progress with shares of them. A record
// has `refusal` where a release would have been refused.
std::vector<FinishedRun> run_offline(std::span<const OfflineRun> runs, const StudyLog& log,
                                     const ControlWorld* world, const Workers& workers,
                                     const OnProgress& on_progress);

}  // namespace tacit
