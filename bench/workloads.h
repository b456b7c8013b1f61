// What the benchmark times: the product's own kernels, with the product's own settings.
#pragma once

#include "bench/measure.h"
#include "host/sweep/settings/settings.h"
#include "kernels/launch/backend.h"

namespace tacit {

// The counts are of one task.
struct Workload {
  std::string name;
  bool learns = false;
  double updates = 0;
  double env_steps = 0;
  double flops = 0;
  std::function<void(Backend&, int first_seed, int tasks, const OnProgress&)> run;
};

// With every workload to time, a key of --set is for the studies that have it.
Settings settings_for(StudyKind kind, const BenchFlags& flags);

// The learners, then the environments, or only the one that the flags name; none for an attack.
// Throws InputError.
std::vector<Workload> make_workloads(const BenchFlags& flags);

// Multiply-adds alone, enough for about a tenth of a second.
Workload peak_workload(const Backend& backend);

}  // namespace tacit
