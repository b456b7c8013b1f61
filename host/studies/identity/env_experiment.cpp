#include "host/studies/identity/env_experiment.h"

#include "host/studies/identity/env_runs.h"

namespace tacit {
namespace {

class EnvIdentityExperiment final : public IdentityExperiment {
 public:
  EnvIdentityExperiment(Study given, ControlWorld world)
      : IdentityExperiment(std::move(given)), world_(std::move(world)) {}

  // For a world that can be run.
  void check() const {
    check_parameter_keys(study(), {&world_, 1});
    const std::vector<Hider> hiders = hiders_of(study().settings);
    for (std::size_t point = 0; point < study().grid_points(); ++point)
      runs_.check(*settings_at(point), hiders);
  }

  std::vector<std::string> columns() const override {
    std::vector<std::string> all = {"env",  "agent",   "penalty",  "lambda",
                                    "seed", "status",  "return",   "random_return",
                                    "auc",  "auc_low", "auc_high", "chance_auc"};
    for (const std::string& column : world_.measure_columns()) all.push_back(column);
    return all;
  }

  std::vector<SideTable> side_tables() const override { return {curve_columns()}; }

  SummaryPlan summary_plan() const override {
    return {
        {"agent", "penalty", "lambda"},
        {},
        {"return", "random_return", "auc", "chance_auc"},
        "Cost: each agent's return under its own parameters, beside that of random play.\n"
        "Leak: auc is the chance that an eavesdropper ranks an episode of the agent above one of "
        "a. Guessing gives 0.5, and chance_auc is what a's own fresh episodes got.\n"
        "Failed runs are counted, and enter no mean.\n"};
  }

  Json resolved_axes() const override { return {{"env", Json::array({world_.describe()})}}; }
  std::string world_compiler(const Backend& backend) const override {
    return world_.compiler(backend);
  }
  Files inputs() const override { return world_.files(); }

 private:
  double work_of(const IdentityRun& run) const override { return runs_.work(run); }
  Footprint footprint_of(const IdentityRun& run) const override { return runs_.footprint(run); }

  std::vector<FinishedRun> train_references(std::span<const IdentityRun> runs,
                                            std::span<Reference> references, const Workers& workers,
                                            const OnProgress& on_progress) override {
    return runs_.train_references(runs, references, workers, on_progress);
  }

  std::vector<FinishedRun> train_hiders(std::span<const IdentityRun> runs,
                                        std::span<const Reference* const> references,
                                        const Workers& workers,
                                        const OnProgress& on_progress) override {
    return runs_.train_hiders(runs, references, workers, on_progress);
  }

  ControlWorld world_;
  EnvRuns runs_{world_};
};

}  // namespace

std::unique_ptr<Experiment> make_env_identity_experiment(Study study, const Context& context) {
  ControlWorld world(to_text(study.settings.at("env")), study.base_of("env"),
                     study.settings.place({"env"}), context);
  auto experiment = std::make_unique<EnvIdentityExperiment>(std::move(study), std::move(world));
  experiment->check();
  return experiment;
}

std::unique_ptr<Experiment> restore_env_identity_experiment(Study study, const Json& axes,
                                                            const std::filesystem::path& folder) {
  const Json& worlds = axes.at("env");
  if (worlds.size() != 1) throw InputError(folder / "manifest.json", "it must list one world");
  return std::make_unique<EnvIdentityExperiment>(std::move(study),
                                                 ControlWorld(worlds.front(), folder));
}

}  // namespace tacit
