// tacit sweep, tacit demo and tacit merge.

#include <cmath>
#include <map>

#include <fmt/format.h>

#include "api/values.h"
#include "cli/console.h"
#include "cli/flags.h"
#include "cli/table.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "tacit/sweep.h"

namespace tacit {
namespace {

Shard parse_shard(const Given& text) {
  if (!text) return {};
  const auto parts = split(*text, '/');
  const double index = parse_number(trim(parts.front())).value_or(-1);
  const double count = parts.size() == 2 ? parse_number(trim(parts[1])).value_or(0) : 0;
  return checked_shard(index, count, "--shard " + *text);
}

std::string format_bytes(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", std::ceil(bytes / 1e6))
                     : fmt::format("{:.1f} GB", bytes / 1e9);
}

void show_size(const SweepSize& size, bool as_json) {
  const Json bytes = {{"memory", size.memory_bytes},
                      {"device_memory", size.device_memory_bytes},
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

Json sweep_fields(const SweepResult& result) {
  return {{"study", result.study},
          {"out", valid_text(result.out)},
          {"backend", result.backend},
          {"runs", result.runs},
          {"resumed_runs", result.resumed_runs},
          {"failed_runs", result.failed_runs},
          {"seconds", result.seconds},
          {"summary", as_rows(result.summary)}};
}

void show_sweep(const SweepResult& result, bool as_json) {
  if (as_json) return print_json(sweep_fields(result));
  const std::filesystem::path out = result.out;
  print(fmt::format(
      "{}\n{}\n{} runs ({} found finished, {} failed) in {}.\nEvery row: {}\nThe report: {}\n",
      format_table(as_rows(result.summary)), wrapped(result.legend), result.runs,
      result.resumed_runs, result.failed_runs, format_duration(result.seconds),
      (out / "results.csv").string(), (out / "report.html").string()));
}

void show_part_of_demo(const SweepResult& result) {
  static const std::map<std::string, std::string> questions = {
      {"identity",
       "Identity: can an eavesdropper tell who drives the car, and what does hiding cost?"},
      {"reward", "\nReward: can inverse RL rebuild a lake's reward, and what does noise cost?"},
      {"control",
       "\nUsers: what does it cost to protect each user whose episode a policy learns from?"}};
  print(questions.at(result.study) + "\n\n");
  show_sweep(result, false);
}

}  // namespace

void run_sweep_command(const SweepFlags& flags) {
  const SweepRequest request{flags.study, flags.out, parse_overrides(flags.overrides),
                             parse_shard(flags.shard), flags.mix_builds};
  const Context context = context_of(flags.compute);
  if (flags.dry_run) return show_size(dry_run(request, context), flags.compute.json);
  show_sweep(sweep(request, context), flags.compute.json);
}

void run_demo_command(const SweepFlags& flags) {
  const DemoResult result =
      demo({flags.out, flags.mix_builds, flags.compute.json ? nullptr : show_part_of_demo},
           context_of(flags.compute));
  if (!flags.compute.json) return print("\nAll in one report: " + result.report + "\n");
  Json answer;
  for (const SweepResult& part : result.sweeps) answer[part.study] = sweep_fields(part);
  answer["report"] = valid_text(result.report);
  print_json(answer);
}

void run_merge_command(const MergeFlags& flags) {
  show_sweep(merge(flags.request, console_context()), flags.json);
}

}  // namespace tacit
