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
          {"summary", as_rows(result.summary)},
          {"findings", result.findings}};
}

std::string runs_in_words(const SweepResult& result) {
  return fmt::format("{} runs ({} found finished, {} failed) in {}.\n", result.runs,
                     result.resumed_runs, result.failed_runs, format_duration(result.seconds));
}

// The last one counts the runs, as the line above does.
std::string findings_in_words(const SweepResult& result) {
  std::string text;
  for (const std::string& finding : result.findings) {
    if (!finding.starts_with("In all: ")) text += wrapped("- " + finding + "\n", 2);
  }
  return text;
}

void show_sweep(const SweepResult& result, bool as_json) {
  if (as_json) return print_json(sweep_fields(result));
  const std::filesystem::path out = result.out;
  print(fmt::format("{}\n{}\n{}\n{}Every row: {}\nThe report: {}\n",
                    format_wide_table(as_rows(result.summary), "runs"), wrapped(result.legend),
                    findings_in_words(result), runs_in_words(result),
                    (out / "results.csv").string(), (out / "report.html").string()));
}

void show_part_of_demo(const SweepResult& result) {
  print(fmt::format("The {} study: {}", result.study, runs_in_words(result)));
}

void show_demo_findings(const DemoResult& result) {
  static const std::map<std::string, std::string> questions = {
      {"identity",
       "WHO IS ACTING: can an eavesdropper tell who drives a car, and what does hiding cost?\n"
       "Agents b and b-prime try to pass for agent a. λ is the weight on hiding, and nats are "
       "evidence."},
      {"reward",
       "THE REWARD: can an attacker rebuild it from a policy, and what does noise cost?\n"
       "A correlation of 1 is a perfect guess. A smaller privacy budget ε means more noise."},
      {"control",
       "THE USERS: what does it cost to protect each one whose episode a policy learns from?"}};
  std::string text = "The report, with figures and tables: " + result.report +
                     "\nBrackets are 95% intervals, which are wide with so few seeds.\n";
  for (const SweepResult& part : result.sweeps)
    text += "\n" + wrapped(questions.at(part.study) + "\n") + findings_in_words(part);
  print(text);
}

}  // namespace

void run_sweep_command(const SweepFlags& flags) {
  const SweepRequest request{flags.study, flags.out,
                             overrides_of({.map = {},
                                           .overrides = flags.overrides,
                                           .weights = flags.weights,
                                           .renames = flags.renames},
                                          {}),
                             parse_shard(flags.shard), flags.mix_builds};
  const Context context = context_of(flags.compute);
  if (flags.dry_run) return show_size(dry_run(request, context), flags.compute.json);
  show_sweep(sweep(request, context), flags.compute.json);
}

void run_demo_command(const SweepFlags& flags) {
  const DemoResult result =
      demo({flags.out, flags.mix_builds, flags.compute.json ? nullptr : show_part_of_demo},
           context_of(flags.compute));
  if (!flags.compute.json) return show_demo_findings(result);
  Json answer;
  for (const SweepResult& part : result.sweeps) answer[part.study] = sweep_fields(part);
  answer["report"] = valid_text(result.report);
  print_json(answer);
}

void run_merge_command(const MergeFlags& flags) {
  show_sweep(merge(flags.request, console_context()), flags.json);
}

}  // namespace tacit
