#include "tacit/sweep.h"

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/error.h"
#include "host/report/report.h"
#include "host/studies/studies.h"
#include "host/sweep/merge.h"
#include "host/sweep/sweep.h"
#include "verbs/backend.h"
#include "verbs/values.h"
#include "verbs/world.h"

namespace tacit {
namespace {

// A study has one value of each setting. A weight or a lake's setting concerns only some worlds.
Overrides settings_of_worlds(const std::vector<World>& worlds) {
  if (worlds.empty()) return {};
  Overrides all = {{"maps", List{}, "worlds"}, {"mdps", List{}, "worlds"}};
  for (const World& world : worlds) {
    for (const Override& own : world.settings()) {
      if (own.key.starts_with("rename.")) continue;
      for (const World& other : worlds) {
        const auto& [source, settings] =
            std::tie(other.contents().source, other.contents().settings);
        if (!settings.all().contains(own.key) || (own.key.starts_with("lake.") && !source.map))
          continue;
        if (settings.at(own.key) == as_json(own.value)) continue;
        throw InputError("worlds",
                         fmt::format("{} and {} differ in {}, of which a study has one value",
                                     world.name(), other.name(), own.key));
      }
      all.push_back(own);
    }
  }
  return all;
}

std::unique_ptr<Experiment> experiment_of(const SweepRequest& request, const Context& context) {
  const auto [index, count] = request.shard;
  if (index > 0 || count > 0)
    checked_shard(index, count, fmt::format("--shard {}/{}", index, count));
  Overrides settings = settings_of_worlds(request.worlds);
  settings.insert(settings.end(), request.settings.begin(), request.settings.end());
  OwnParts own{request.trainers};
  for (const World& world : request.worlds) own.worlds.push_back(world.contents().source);
  return make_experiment(load_study(request.study, as_assignments(settings), context.encoding),
                         context, std::move(own));
}

Destination with_report(const std::filesystem::path& out, bool mix_builds, const Context& context,
                        ReportResult& report) {
  return {out, mix_builds, [out, &context, &report] {
            report = write_report({out}, out / "report.html", {}, context);
          }};
}

SweepResult result_of(const Experiment& experiment, const SweepOutcome& outcome,
                      const std::string& out, const ReportResult& report) {
  return {.study = name_of(experiment.study().settings.kind()),
          .out = out,
          .backend = to_text(read_manifest(out).at("backend")),
          .runs = outcome.runs,
          .resumed_runs = outcome.resumed_runs,
          .failed_runs = outcome.failed_runs,
          .seconds = outcome.seconds,
          .summary = as_table(outcome.summary),
          .legend = experiment.summary_plan().legend,
          .findings = report.findings,
          .fallback = experiment.fallback()};
}

void check_precision(const Context& context, const Settings& settings) {
  const auto known = settings.kind() == StudyKind::kControl ? control_methods() : methods();
  for (const Json& name : settings.all().value("methods", Json::array()))
    check_precision(context, find_named(known, to_text(name), "method", "methods"));
}

std::string backend_of_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (folder.empty() || !is_regular_file(folder / "manifest.json", ignored)) return {};
  return to_text(read_manifest(folder).at("backend"));
}

// Of the whole study, so that all its shards choose one backend.
Work work_of(const Experiment& experiment, const SweepRequest& request, const Context& context) {
  Work work{experiment.runs(), 0, backend_of_folder(request.out)};
  const std::size_t alike = experiment.alike_runs();
  for (std::size_t run = 0; run < work.runs && !work.is_large(); run += alike) {
    context.stop.throw_if_requested();
    work.flops += static_cast<double>(alike) * experiment.kernel_work(run);
  }
  return work;
}

SweepResult sweep_on(Backend& backend, Experiment& experiment, const SweepRequest& request,
                     const Context& context) {
  ReportResult report;
  const Destination destination = with_report(request.out, request.mix_builds, context, report);
  try {
    return result_of(experiment,
                     run_sweep(experiment, destination, backend, context, request.shard),
                     request.out, report);
  } catch (const InputError&) {
    throw;
  } catch (const std::exception&) {
    notify(context,
           fmt::format("Finished runs are kept in {}; the same command resumes.", request.out));
    throw;
  }
}

}  // namespace

SweepResult sweep(const SweepRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  if (request.out.empty()) throw InputError("sweep", "--out is required");
  const auto experiment = experiment_of(request, context);
  check_precision(context, experiment->study().settings);
  if (!request.force) experiment->require_practical();
  const auto backend = choose_backend(context, work_of(*experiment, request, context));
  return sweep_on(*backend, *experiment, request, context);
}

SweepSize dry_run(const SweepRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const auto experiment = experiment_of(request, context);
  check_precision(context, experiment->study().settings);
  const auto backend = choose_backend_to_size(context, work_of(*experiment, request, context));
  return size_sweep(*experiment, *backend, context, request.shard);
}

SweepResult merge(const MergeRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  if (request.shards.empty() || request.out.empty())
    throw InputError("merge", "it needs shards, and --out");
  const std::vector<std::filesystem::path> shards(request.shards.begin(), request.shards.end());
  const auto experiment = restore_experiment(shards.front(), context.stop);
  ReportResult report;
  const Destination destination = with_report(request.out, request.mix_builds, context, report);
  return result_of(*experiment, merge_shards(*experiment, shards, destination, context),
                   request.out, report);
}

DemoResult demo(const DemoRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const std::filesystem::path out = request.out;
  check_precision(context, load_study("reward-demo", {}).settings);
  Work work = large_work();
  work.folder_backend = backend_of_folder(out / "identity");
  const auto backend = choose_backend(context, work);
  DemoResult result{{}, out / "report.html"};
  std::vector<std::filesystem::path> folders;
  for (const std::string kind : {"identity", "reward", "control"}) {
    const SweepRequest part{
        .study = kind + "-demo", .out = out / kind, .mix_builds = request.mix_builds};
    result.sweeps.push_back(sweep_on(*backend, *experiment_of(part, context), part, context));
    folders.emplace_back(part.out);
    if (request.on_sweep) request.on_sweep(result.sweeps.back());
  }
  write_report(folders, result.report, {}, context);
  return result;
}

}  // namespace tacit
