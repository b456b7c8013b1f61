// tacit sweep, tacit demo and tacit merge.
#include <iostream>

#include <fmt/format.h>

#include "host/cli/common.h"
#include "host/input/error.h"
#include "host/input/text.h"
#include "host/report/report.h"
#include "host/results/table.h"
#include "host/schedule/merge.h"
#include "host/schedule/scheduler.h"
#include "host/schedule/studies.h"
#include "host/schedule/sweep.h"
#include "host/study/study_file.h"

namespace tacit {
namespace {

Shard parse_shard(const Given& text) {
  if (!text) return {};
  const auto parts = split(*text, '/');
  const double index = parse_number(trim(parts.front())).value_or(-1);
  const double count = parse_number(trim(parts.back())).value_or(0);
  if (parts.size() != 2 || !(index >= 0 && index < count && count <= 1e6) ||
      index != std::floor(index) || count != std::floor(count)) {
    throw InputError("--shard " + *text, "write I/N, with I from 0 to N − 1 and N up to a million");
  }
  return {static_cast<std::size_t>(index), static_cast<std::size_t>(count)};
}

std::string format_bytes(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", std::ceil(bytes / 1e6))
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

void show_size(const SweepSize& size, bool as_json) {
  const Json bytes = {{"memory", size.host_bytes},
                      {"device_memory", size.device_bytes},
                      {"disk", size.disk_bytes},
                      {"peak_disk", size.peak_disk_bytes}};
  Json answer = {{"runs", size.runs}};
  for (const auto& item : bytes.items()) {
    if (as_json) answer[item.key() + "_bytes"] = std::llround(to_double(item.value()));
    if (!as_json && item.value() > 0) answer[item.key()] = format_bytes(to_double(item.value()));
  }
  if (!as_json)
    return print(format_fields(answer) + "\nThe sizes are estimates. Nothing was written.\n");
  answer.update({{"resumed_runs", 0}, {"failed_runs", 0}, {"dry_run", true}});
  print_json(answer);
}

LastStep report_of(const std::filesystem::path& out, int threads) {
  return [=] { write_report({out}, out / "report.html", {.threads = threads}); };
}

// Prints the summary unless JSON is wanted, and returns the JSON.
Json show_outcome(const Experiment& experiment, const SweepOutcome& outcome,
                  const std::filesystem::path& out, bool as_json) {
  if (!as_json) {
    print(fmt::format(
        "{}\n{}\n{} runs ({} found finished, {} failed) in {}.\nEvery row: {}\nThe report: {}\n",
        format_table(outcome.summary), wrapped(experiment.summary_plan().legend), outcome.runs,
        outcome.resumed_runs, outcome.failed_runs, format_duration(outcome.seconds),
        (out / "results.csv").string(), (out / "report.html").string()));
  }
  return {{"study", name_of(experiment.study().settings.kind())},
          {"out", out.string()},
          {"backend", read_manifest(out).at("backend")},
          {"runs", outcome.runs},
          {"resumed_runs", outcome.resumed_runs},
          {"failed_runs", outcome.failed_runs},
          {"seconds", outcome.seconds},
          {"summary", outcome.summary}};
}

Json sweep(Experiment& experiment, const std::filesystem::path& out, Backend& backend,
           const ComputeFlags& flags, Shard shard = {}) {
  SweepOutcome outcome;
  try {
    const int threads = thread_count(flags);
    outcome = run_sweep(experiment, out, backend, threads, shard, report_of(out, threads));
  } catch (const InputError&) {
    throw;
  } catch (const std::exception&) {
    std::cerr << fmt::format("Finished runs are kept in {}; the same command resumes.\n",
                             out.string());
    throw;
  }
  return show_outcome(experiment, outcome, out, flags.json);
}

}  // namespace

int run_sweep_command(const SweepFlags& flags) {
  const Shard shard = parse_shard(flags.shard);
  if (flags.out.empty() && !flags.dry_run) throw InputError("sweep", "--out is required");
  const auto experiment = make_experiment(load_study(flags.study, flags.overrides));
  const auto backend = choose_backend(flags.compute);
  if (flags.dry_run) {
    show_size(size_sweep(*experiment, *backend, thread_count(flags.compute), shard),
              flags.compute.json);
    return 0;
  }
  const Json answer = sweep(*experiment, flags.out, *backend, flags.compute, shard);
  if (flags.compute.json) print_json(answer);
  return 0;
}

int run_demo_command(const SweepFlags& flags) {
  const auto backend = choose_backend(flags.compute);
  Json answer;
  const auto show = [&](const std::string& kind, const std::string& question) {
    if (!flags.compute.json) print(question + "\n\n");
    answer[kind] = sweep(*make_experiment(load_study(kind + "-demo", {})),
                         std::filesystem::path(flags.out) / kind, *backend, flags.compute);
  };
  show("identity",
       "Identity: can an eavesdropper tell who drives the car, and what does hiding cost?");
  show("reward", "\nReward: can inverse RL rebuild a lake's reward, and what does noise cost?");
  const std::filesystem::path out = flags.out;
  write_report({out / "identity", out / "reward"}, out / "report.html",
               {.threads = thread_count(flags.compute)});
  answer["report"] = (out / "report.html").string();
  flags.compute.json ? print_json(answer)
                     : print("\nBoth in one report: " + to_text(answer["report"]) + "\n");
  return 0;
}

int run_merge_command(const MergeFlags& flags) {
  const std::vector<std::filesystem::path> shards(flags.shards.begin(), flags.shards.end());
  const auto experiment = restore_experiment(shards.front());
  const int threads = available_threads();
  const SweepOutcome outcome =
      merge_shards(*experiment, shards, flags.out, threads, report_of(flags.out, threads));
  const Json answer = show_outcome(*experiment, outcome, flags.out, flags.json);
  if (flags.json) print_json(answer);
  return 0;
}

}  // namespace tacit
