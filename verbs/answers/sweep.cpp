#include <cmath>
#include <map>

#include <fmt/format.h>

#include "host/base/text_file.h"
#include "verbs/answers/answers.h"
#include "verbs/answers/names.h"
#include "verbs/answers/table.h"
#include "verbs/values.h"

namespace tacit {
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

}  // namespace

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
       "Agents b and b-prime try to pass for agent a. λ is the weight on hiding, and nats are "
       "evidence."},
      {"reward",
       "THE REWARD: can an attacker rebuild it from a policy, and what does noise cost?\n"
       "A correlation of 1 is a perfect guess. A smaller privacy budget ε means more noise."},
      {"control",
       "THE USERS: what does it cost to protect each one whose episode a policy learns from?"}};
  std::string text = "The report, with figures and tables: " + result.report +
                     "\nBrackets are 95% intervals, which are wide with so few seeds.\n";
  Json fields;
  for (const SweepResult& part : result.sweeps) {
    fields[part.study] = sweep_fields(part);
    text += "\n" + wrapped(questions.at(part.study) + "\n") + findings_in_words(part);
  }
  fields["report"] = valid_text(result.report);
  return {std::move(fields), text};
}

}  // namespace tacit
