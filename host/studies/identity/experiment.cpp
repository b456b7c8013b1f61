#include "host/studies/identity/experiment.h"

#include "host/studies/identity/frontier.h"
#include "host/studies/identity/runs.h"

namespace tacit {
namespace {

class CarExperiment final : public IdentityExperiment {
 public:
  explicit CarExperiment(Study given) : IdentityExperiment(std::move(given)) {
    for (std::size_t point = 0; point < study().grid_points(); ++point) {
      check_identity(*settings_at(point));
    }
  }

  void prepare(const std::filesystem::path& folder, Backend& backend,
               const Context& context) override {
    solve_frontier(*this, optima_, folder, backend, context);
  }
  std::vector<std::string> prepared_files() const override { return frontier_files(*this); }

  std::vector<std::string> columns() const override {
    // clang-format off
    return {"agent", "penalty", "lambda", "seed", "status", "speed", "crashes", "kl_exact",
            "kl_histogram", "kl_bound", "detection_steps", "chance_kl_histogram", "false_alarms"};
    // clang-format on
  }
  std::vector<std::string> last_columns() const override { return {"detected_share"}; }

  std::vector<SideTable> side_tables() const override {
    return {{"curves", {"episode", "return", "speed", "crashes", "q_loss", "discriminator_loss"}},
            {"detection", {"steps", "miss_rate", "false_alarm_rate"}}};
  }

  SummaryPlan summary_plan() const override {
    return {{"agent", "penalty", "lambda"},
            {},
            {"speed", "crashes", "kl_exact", "kl_histogram", "kl_bound", "false_alarms",
             "detected_share"},
            "Cost: b wants speed and b-prime wants to stand still; as λ grows, both drive like a.\n"
            "Leak: the KL divergence from a, in nats per step. An eavesdropper who knows both "
            "policies becomes sure in detected_share of the games, at a median of detection_steps; "
            "that is inf if the share is under a half. The row of a is the chance level.\n"
            "Failed runs are counted, and enter no mean.\n",
            {"detection_steps"}};
  }

 private:
  double work_of(const IdentityRun& run) const override { return run_work(run); }
  Footprint footprint_of(const IdentityRun& run) const override { return run_footprint(run); }

  std::vector<FinishedRun> train_references(std::span<const IdentityRun> runs,
                                            std::span<Reference> references, const Workers& workers,
                                            const OnProgress& on_progress) override {
    return run_references(runs, references, optima_, workers.backend, on_progress);
  }

  std::vector<FinishedRun> train_hiders(std::span<const IdentityRun> runs,
                                        std::span<const Reference* const> references,
                                        const Workers& workers,
                                        const OnProgress& on_progress) override {
    return run_hiders(runs, references, workers.backend, on_progress);
  }

  OptimalReferences optima_;
};

}  // namespace

std::unique_ptr<Experiment> make_identity_experiment(Study study) {
  return std::make_unique<CarExperiment>(std::move(study));
}

}  // namespace tacit
