// Runs a study, or a shard of it, into a result folder.
#pragma once

#include "host/schedule/run_store.h"

namespace tacit {

// Every count-th run, from run `index` on. A count of 0 is the whole study, and no shard.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 0;

  bool holds(std::size_t run) const { return count == 0 || run % count == index; }
};

SweepOutcome run_sweep(Experiment& experiment, const std::filesystem::path& out, Backend& backend,
                       int threads, Shard shard = {}, const LastStep& last_step = {});

// What that would take, without doing any of it. The bytes are estimates.
struct SweepSize {
  std::size_t runs = 0;
  double host_bytes = 0;
  double device_bytes = 0;
  double disk_bytes = 0;
  double peak_disk_bytes = 0;  // While the folder's files are being replaced.
};

SweepSize size_sweep(Experiment& experiment, const Backend& backend, int threads, Shard shard);

}  // namespace tacit
