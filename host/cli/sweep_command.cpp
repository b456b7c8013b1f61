// tacit sweep and tacit demo.
#include <iostream>

#include <fmt/format.h>

#include "host/cli/common.h"
#include "host/identity/experiment.h"
#include "host/results/table.h"
#include "host/reward/experiment.h"
#include "host/study/study_file.h"

namespace tacit {
namespace {

std::unique_ptr<Experiment> load_experiment(const std::string& source,
                                            std::span<const std::string> overrides) {
  Study study = load_study(source, overrides);
  return study.settings.kind() == StudyKind::kIdentity ? make_identity_experiment(std::move(study))
                                                       : make_reward_experiment(std::move(study));
}

// Prints the summary unless JSON is wanted, and returns the JSON.
Json sweep(Experiment& experiment, const std::filesystem::path& out, Backend& backend,
           const ComputeFlags& flags) {
  SweepOutcome outcome;
  try {
    outcome = run_sweep(experiment, out, backend, thread_count(flags));
  } catch (const Interrupted&) {
    std::cerr << fmt::format("Finished runs are kept in {}; the same command resumes.\n",
                             out.string());
    throw;
  }
  if (!flags.json) {
    print(fmt::format("{}\n{}\n{} runs ({} found finished, {} failed) in {}. Every row: {}\n",
                      format_table(outcome.summary), experiment.summary_plan().legend, outcome.runs,
                      outcome.resumed_runs, outcome.failed_runs, format_duration(outcome.seconds),
                      (out / "results.csv").string()));
  }
  return {{"study", name_of(experiment.study().settings.kind())},
          {"out", out.string()},
          {"backend", backend.name()},
          {"runs", outcome.runs},
          {"resumed_runs", outcome.resumed_runs},
          {"failed_runs", outcome.failed_runs},
          {"seconds", outcome.seconds},
          {"summary", outcome.summary}};
}

}  // namespace

int run_sweep_command(const SweepFlags& flags) {
  const auto experiment = load_experiment(flags.study, flags.overrides);
  const Json answer = sweep(*experiment, flags.out, *choose_backend(flags.compute), flags.compute);
  if (flags.compute.json) print_json(answer);
  return 0;
}

int run_demo_command(const SweepFlags& flags) {
  const auto backend = choose_backend(flags.compute);
  Json answer;
  const auto show = [&](const std::string& kind, const std::string& question) {
    if (!flags.compute.json) print(question + "\n\n");
    answer[kind] = sweep(*load_experiment(kind + "-demo", {}),
                         std::filesystem::path(flags.out) / kind, *backend, flags.compute);
  };
  show("identity",
       "Identity: can an eavesdropper tell who drives the car, and what does hiding cost?");
  show("reward", "\nReward: can inverse RL rebuild a lake's reward, and what does noise cost?");
  if (flags.compute.json) print_json(answer);
  return 0;
}

}  // namespace tacit
