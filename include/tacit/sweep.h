// tacit sweep, merge and demo: studies that are run into result folders. Each resumes where an
// earlier call was stopped, and ends by writing the folder's report.
#pragma once

#include "tacit/context.h"
#include "tacit/trainer.h"

namespace tacit {

// Every count-th run, from run `index` on. A count of 0 is the whole study.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 0;

  bool holds(std::size_t run) const { return count == 0 || run % count == index; }
};

struct SweepRequest {
  // A preset or a TOML file. Without one, `settings` are the whole study, the key "study" included.
  std::string study;
  std::string out = {};
  Overrides settings = {};
  Shard shard = {};
  // Goes on with a folder whose runs came from a build that may give other numbers.
  bool mix_builds = false;
  // They run beside a reward study's methods, of which there may then be none.
  std::vector<Trainer> trainers = {};
  // They take the place of its maps and MDP files, unless `settings` name those too. They bring
  // their settings, in which they must agree.
  std::vector<World> worlds = {};
  bool force = false;  // Runs a linear program in worlds that are past its limit.
};

struct SweepResult {
  std::string study = {};  // Its kind.
  std::string out = {};
  std::string backend = {};
  std::size_t runs = 0;
  std::size_t resumed_runs = 0;
  std::size_t failed_runs = 0;
  double seconds = 0;
  Table summary = {};
  std::string legend = {};                 // How to read the summary.
  std::vector<std::string> findings = {};  // Those of its report.
  // "rdp" if the accountant pld could show no smaller epsilon for some runs. The legend names them.
  std::string fallback = {};
};

SweepResult sweep(const SweepRequest& request, const Context& context = {});

// The bytes are estimates.
struct SweepSize {
  std::size_t runs = 0;
  double memory_bytes = 0;
  double device_memory_bytes = 0;
  double disk_bytes = 0;
  double peak_disk_bytes = 0;  // While the folder's files are being replaced.
};

// What a sweep would take. It writes nothing.
SweepSize dry_run(const SweepRequest& request, const Context& context = {});

struct MergeRequest {
  std::vector<std::string> shards;
  std::string out;
  bool mix_builds = false;
};

SweepResult merge(const MergeRequest& request, const Context& context = {});

struct DemoRequest {
  std::string out;
  bool mix_builds = false;
  std::function<void(const SweepResult&)> on_sweep = {};  // Hears of each as it ends.
};

struct DemoResult {
  std::vector<SweepResult> sweeps;
  std::string report;  // Of them all.
};

DemoResult demo(const DemoRequest& request, const Context& context = {});

}  // namespace tacit
