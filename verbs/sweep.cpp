#include "tacit/sweep.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/error.h"
#include "host/base/text_file.h"
#include "host/report/report.h"
#include "host/studies/reward/axes.h"
#include "host/studies/studies.h"
#include "host/sweep/merge.h"
#include "host/sweep/own_trainers.h"
#include "host/sweep/sweep.h"
#include "verbs/backend.h"
#include "verbs/layout.h"
#include "verbs/names.h"
#include "verbs/values.h"
#include "verbs/verb.h"
#include "verbs/world.h"

namespace tacit {
namespace {

Shard checked_shard(double index, double count, const std::string& place) {
  if (!(index >= 0 && index < count && count <= 1e6) || index != std::floor(index) ||
      count != std::floor(count)) {
    throw InputError(place, "write I/N, with I from 0 to N − 1 and N up to a million");
  }
  return {static_cast<std::size_t>(index), static_cast<std::size_t>(count)};
}

// A study has one value of each setting but the discount. A weight or a lake's setting concerns
// only some worlds.
Overrides settings_of_worlds(const std::vector<World>& worlds) {
  if (worlds.empty()) return {};
  Overrides all = {{"maps", List{}, "worlds"}, {"mdps", List{}, "worlds"}};
  const bool share_a_discount = std::ranges::all_of(
      worlds, [&](const World& world) { return world.discount() == worlds[0].discount(); });
  for (const World& world : worlds) {
    if (!share_a_discount)
      all.push_back({own_discount_key(world.name()), world.discount(), "worlds"});
    for (const Override& own : world.settings()) {
      if (own.key.starts_with("rename.") || (own.key == "discount" && !share_a_discount)) continue;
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

bool has_manifest(const std::filesystem::path& folder) {
  std::error_code ignored;
  return !folder.empty() && is_regular_file(folder / "manifest.json", ignored);
}

std::unique_ptr<Experiment> experiment_of(const SweepRequest& request, const Context& context) {
  const auto [index, count] = request.shard;
  if (index > 0 || count > 0)
    checked_shard(index, count, fmt::format("--shard {}/{}", index, count));
  Overrides settings = settings_of_worlds(request.worlds);
  settings.insert(settings.end(), request.settings.begin(), request.settings.end());
  OwnParts own{request.trainers};
  for (const World& world : request.worlds) own.worlds.push_back(world.contents().source);
  Study study =
      load_study(request.study, as_assignments(settings), context.encoding, request.trainers);
  if (has_manifest(request.out))
    study.repeats_runs = described_with_repeats(read_manifest(request.out).at("study"));
  return make_experiment(std::move(study), context, std::move(own));
}

Destination with_report(const std::filesystem::path& out, bool mix_builds, const Context& context,
                        WrittenReport& report) {
  return {out, mix_builds, [out, &context, &report] {
            report = write_report({out}, out / "report.html", {}, context);
          }};
}

SweepResult result_of(const Experiment& experiment, const SweepOutcome& outcome,
                      const std::string& out, const WrittenReport& report) {
  return {.study = name_of(experiment.study().settings.kind()),
          .out = out,
          .backend = to_text(read_manifest(out).at("backend")),
          .runs = outcome.runs,
          .resumed_runs = outcome.resumed_runs,
          .failed_runs = outcome.failed_runs,
          .seconds = outcome.seconds,
          .summary = as_table(outcome.summary),
          .legend = experiment.tables().summary.legend,
          .findings = report.findings,
          .fallback = experiment.fallback()};
}

void check_precision(const Context& context, const Settings& settings) {
  for (const Json& name : settings.all().value("methods", Json::array()))
    check_precision(context,
                    find_named(methods_of(settings.kind()), to_text(name), "method", "methods"));
}

std::string backend_of_folder(const std::filesystem::path& folder) {
  return has_manifest(folder) ? to_text(read_manifest(folder).at("backend")) : "";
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
  WrittenReport report;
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
  WrittenReport report;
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

namespace {

std::string format_bytes(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", std::ceil(bytes / 1e6))
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

Json sweep_fields(const SweepResult& result) {
  return {{"study", result.study},
          {"out", valid_text(result.out)},
          {"backend", result.backend},
          {"runs", result.runs},
          {"resumed_runs", result.resumed_runs},
          {"failed_runs", result.failed_runs},
          {"seconds", result.seconds},
          {"summary", as_rows(result.summary)},
          {"findings", result.findings},
          {"fallback", text_or_null(result.fallback)}};
}

// The last one counts the runs, as runs_in_words does.
std::string findings_in_words(const SweepResult& result) {
  std::string text;
  for (const std::string& finding : result.findings) {
    if (!finding.starts_with("In all: ")) text += wrapped("- " + finding + "\n", 2);
  }
  return text;
}

std::string runs_in_words(const SweepResult& result) {
  return fmt::format("{} runs ({} found finished, {} failed) in {}.\n", result.runs,
                     result.resumed_runs, result.failed_runs, format_duration(result.seconds));
}

Answer answer_of(const SweepSize& size) {
  const Json bytes = {{"memory", size.memory_bytes},
                      {"device_memory", size.device_memory_bytes},
                      {"disk", size.disk_bytes},
                      {"peak_disk", size.peak_disk_bytes}};
  Json fields = {{"runs", size.runs}};
  Json shown = fields;
  for (const auto& item : bytes.items()) {
    fields[item.key() + "_bytes"] = std::llround(to_double(item.value()));
    if (item.value() > 0) shown[item.key()] = format_bytes(to_double(item.value()));
  }
  fields.update({{"resumed_runs", 0}, {"failed_runs", 0}, {"dry_run", true}});
  return {std::move(fields),
          format_fields(shown) + "\nThe sizes are estimates. Nothing was written.\n"};
}

Answer answer_of(const SweepResult& result) {
  const std::filesystem::path out = result.out;
  return {sweep_fields(result),
          fmt::format("{}\n{}\n{}\n{}Every row: {}\nThe report: {}\n",
                      format_wide_table(as_rows(result.summary), "runs"), wrapped(result.legend),
                      findings_in_words(result), runs_in_words(result),
                      (out / "results.csv").string(), (out / "report.html").string())};
}

Answer answer_of(const DemoResult& result) {
  static const std::map<std::string, std::string> questions = {
      {"identity",
       "WHO IS ACTING: can an eavesdropper tell who drives a car, and what does hiding cost?\n"
       "Agents b and b-prime try to pass for the ordinary driver, a. λ is the weight on hiding."},
      {"reward",
       "THE REWARD: can an attacker work it out from a policy, and what does noise cost?"},
      {"control",
       "THE USERS: what does it cost to protect each one whose episode a policy learns from?"}};
  std::string text = "The report, with figures and tables: " + result.report +
                     "\nThese are averages of a few seeds, whose spread the report shows.\n";
  Json fields;
  for (const SweepResult& part : result.sweeps) {
    fields[part.study] = sweep_fields(part);
    text += "\n" + wrapped(questions.at(part.study) + "\n") + findings_in_words(part);
  }
  fields["report"] = valid_text(result.report);
  return {std::move(fields), text};
}

// From the text I/N, or a pair.
Shard shard_in(const Json& given) {
  const Json parts = given.is_string() ? parse_values(to_text(given), '/') : given;
  const bool is_pair =
      parts.is_array() && parts.size() == 2 && parts[0].is_number() && parts[1].is_number();
  return checked_shard(is_pair ? to_double(parts[0]) : -1, is_pair ? to_double(parts[1]) : 0,
                       "--shard " + written_as(given));
}

Answer run_sweep_verb(Arguments& given, const Context& context) {
  auto request = given.request<SweepRequest>(context);
  if (given.has("shard")) request.shard = shard_in(given.value("shard"));
  return given.has("dry-run") ? answer_of(dry_run(request, context))
                              : answer_of(sweep(request, context));
}

Answer run_merge(Arguments& given, const Context& context) {
  return answer_of(merge(given.request<MergeRequest>(context), context));
}

Answer run_demo(Arguments& given, const Context& context) {
  auto request = given.request<DemoRequest>(context);
  request.on_sweep = [&](const SweepResult& part) {
    if (given.show_early) given.show_early("The " + part.study + " study: " + runs_in_words(part));
  };
  return answer_of(demo(request, context));
}

template <class Request>
Option mix_builds_option() {
  return option("mix-builds", "Keep the runs of a build that may give other numbers",
                &Request::mix_builds);
}

}  // namespace

Verb sweep_verb() {
  using Request = SweepRequest;
  return {
      "sweep",
      "Run a study into a result folder, or resume it",
      "reward --out results/reward --set seeds=2",
      {option("study", "A TOML file, or a preset of `tacit info`", &Request::study).positional(),
       option("out", "The result folder", &Request::out),
       Option{"shard", Takes::kText, "Run only part I of N, from 0, for `tacit merge`", "I/N"},
       Option{"dry-run", Takes::kSwitch, "Only count the runs, the memory and the disk"},
       Option{"worlds", Takes::kWorlds}.sets(&Request::worlds),
       Option{"trainers", Takes::kTrainers}.sets(&Request::trainers), weights_option(),
       rename_option(), set_option(), mix_builds_option<Request>(),
       option("force", "Run a linear program however large the world is", &Request::force),
       encoding_option(), compute_options()},
      run_sweep_verb};
}

Verb merge_verb() {
  return {"merge",
          "Join the shards of a sweep into one result folder",
          "shards/* --out results/reward",
          {option("shards", "The folder of every shard", &MergeRequest::shards).positional(),
           option("out", "The result folder", &MergeRequest::out).required(),
           mix_builds_option<MergeRequest>()},
          run_merge};
}

Verb demo_verb() {
  return {"demo",
          "Run a small version of each study",
          "--out results/demo",
          {option("out", "The folder for their result folders", &DemoRequest::out).required(),
           mix_builds_option<DemoRequest>(), compute_options()},
          run_demo};
}

}  // namespace tacit
