#include "host/schedule/sweep.h"

#include <algorithm>
#include <future>

#include "host/results/build.h"
#include "host/schedule/scheduler.h"

namespace tacit {
namespace {

Json manifest_of(const Experiment& experiment, const Backend& backend, Shard shard) {
  Json manifest = {{"format_version", kFormatVersion},
                   {"build", build_id()},
                   {"backend", backend.name()},
                   {"device", backend.device()},
                   {"study", experiment.study().describe()}};
  manifest["study"]["axes"].update(experiment.resolved_axes());
  if (shard.count > 0) manifest["shard"] = {{"index", shard.index}, {"count", shard.count}};
  // As it will read back, so that a name that is not UTF-8 equals its stored self.
  return Json::parse(dump(manifest));
}

}  // namespace

SweepOutcome run_sweep(Experiment& experiment, const std::filesystem::path& out, Backend& backend,
                       int threads, Shard shard, const LastStep& last_step) {
  RunStore store(experiment, out, manifest_of(experiment, backend, shard));
  std::vector<std::size_t> pending;
  double work = 0;
  for (std::size_t run = 0; run < experiment.runs(); ++run) {
    throw_if_interrupted();
    if (!shard.holds(run) || store.has(experiment.coordinates(run))) continue;
    pending.push_back(run);
    work += experiment.work(run);
  }

  const auto prepare = [&] {
    if (shard.index == 0) experiment.prepare(out, backend, threads);
  };
  // A device has room for that work beside the runs.
  std::future<void> prepared;
  if (backend.is_device()) {
    prepared = std::async(std::launch::async, prepare);
  } else {
    prepare();
  }
  {
    Progress progress(name_of(experiment.study().settings.kind()), work, pending.size());
    experiment.execute(pending, {backend, threads, progress},
                       [&](std::size_t run, const FinishedRun& finished) {
                         store.add(experiment.coordinates(run), finished);
                         progress.advance(0, 1);
                       });
  }
  if (prepared.valid()) prepared.get();
  SweepOutcome outcome = store.settle(threads);
  outcome.resumed_runs = outcome.runs - pending.size();
  outcome.seconds = store.finish(
      last_step, pending.empty() ? Json() : Json{{"runs", pending.size()}, {"threads", threads}});
  return outcome;
}

SweepSize size_sweep(Experiment& experiment, const Backend& backend, int threads, Shard shard) {
  constexpr double kProgramBytes = 16e6;
  constexpr double kIndexBytesPerRun = 600;
  constexpr double kReportBytes = 1e6;
  SweepSize size;
  double largest = 0;
  Footprint footprint;
  bool keeps_weights = true;
  for (std::size_t run = 0; run < experiment.runs(); ++run) {
    if (run % experiment.alike_runs() == 0) {
      throw_if_interrupted();
      footprint = experiment.footprint(run);
      keeps_weights =
          experiment.coordinates(run).value(
              "results.weights", experiment.study().settings.at("results.weights")) == true;
    }
    if (!shard.holds(run)) continue;
    ++size.runs;
    largest = std::max(largest, footprint.memory_bytes);
    size.disk_bytes +=
        footprint.record_bytes + (keeps_weights ? sizeof(float) * footprint.weights : 0);
  }
  const auto runs = static_cast<double>(size.runs);
  const double at_once =
      std::min<double>(runs, backend.is_device() ? kDeviceFeeders * backend.wave_size() : threads);
  size.host_bytes = kProgramBytes + kIndexBytesPerRun * runs;
  (backend.is_device() ? size.device_bytes : size.host_bytes) += at_once * largest;
  size.peak_disk_bytes = 2 * size.disk_bytes + kReportBytes;
  size.disk_bytes += kReportBytes;
  return size;
}

}  // namespace tacit
