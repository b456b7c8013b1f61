#include "host/sweep/sweep.h"

#include <algorithm>

#include "host/base/build.h"
#include "host/sweep/same_trainers.h"

namespace tacit {
namespace {

Json manifest_of(const Experiment& experiment, const Backend& backend, Shard shard) {
  Json manifest = {{"format_version", kFormatVersion},
                   {"build", build_id()},
                   {"numerics", numerics_id(backend.name())},
                   {"backend", backend.name()},
                   {"device", backend.device()},
                   {"study", experiment.study().describe()}};
  manifest["study"]["axes"].update(experiment.resolved_axes());
  if (const std::string compiler = experiment.world_compiler(backend); !compiler.empty())
    manifest["world_compiler"] = compiler;
  if (shard.count > 0) manifest["shard"] = {{"index", shard.index}, {"count", shard.count}};
  return manifest;
}

}  // namespace

SweepOutcome run_sweep(Experiment& experiment, const Destination& destination, Backend& backend,
                       const Context& context, Shard shard) {
  RunStore store(experiment, destination, manifest_of(experiment, backend, shard), context);
  require_same_trainers(experiment, store, backend, context);
  Json additions = Json::object();
  if (shard.count > 1) {
    const Json samples = sample_trainers(experiment, store.folder().manifest(), backend, context);
    if (!samples.empty()) additions["shard"][kTrainerSamples] = samples;
  }
  store.begin(additions);

  RunNumbers pending;
  double work = 0;
  for (std::size_t run = 0; run < experiment.runs(); ++run) {
    context.stop.throw_if_requested();
    if (!shard.holds(run) || store.has(experiment.coordinates(run))) continue;
    pending.push_back(run);
    work += experiment.work(run);
  }

  const auto prepare = [&](const Context& own) {
    if (shard.index == 0) experiment.prepare(destination.folder, backend, own);
  };
  run_with_side_work(backend, context, prepare, [&] {
    Progress progress(context, name_of(experiment.study().settings.kind()), work, pending.size());
    experiment.execute(pending, {backend, context, progress},
                       [&](std::size_t run, const FinishedRun& finished) {
                         store.add(experiment.coordinates(run), finished);
                         progress.advance(0, 1);
                       });
  });
  SweepOutcome outcome = store.settle();
  outcome.resumed_runs = outcome.runs - pending.size();
  outcome.seconds = store.finish(
      pending.empty() ? Json()
                      : Json{{"runs", pending.size()}, {"threads", thread_count(context)}});
  return outcome;
}

SweepSize size_sweep(Experiment& experiment, const Backend& backend, const Context& context,
                     Shard shard) {
  constexpr double kProgramBytes = 16e6;
  constexpr double kIndexBytesPerRun = 600;
  constexpr double kReportBytes = 1e6;
  SweepSize size;
  double largest = 0;
  Footprint footprint;
  bool keeps_weights = true;
  for (std::size_t run = 0; run < experiment.runs(); ++run) {
    if (run % experiment.alike_runs() == 0) {
      context.stop.throw_if_requested();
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
  const HeldBytes held = held_by_runs(size.runs, largest, backend, context);
  size.memory_bytes =
      kProgramBytes + kIndexBytesPerRun * static_cast<double>(size.runs) + held.on_host;
  size.device_memory_bytes = held.on_card;
  size.peak_disk_bytes = 2 * size.disk_bytes + kReportBytes;
  size.disk_bytes += kReportBytes;
  return size;
}

}  // namespace tacit
