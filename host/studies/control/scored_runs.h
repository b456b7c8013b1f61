// The runs of a user's trainer in a control or an offline study, which the trainer's side scores.
#pragma once

#include "host/studies/control/arms.h"
#include "host/studies/control/simulator_experiment.h"
#include "host/sweep/settings/scored_jobs.h"

namespace tacit {

class ScoredExperiment : public SimulatorExperiment {
 public:
  ScoredExperiment(Study study, std::vector<ControlWorld> worlds, std::vector<Trainer> trainers)
      : SimulatorExperiment(std::move(study), std::move(worlds)), trainers_(std::move(trainers)) {}

  // A user's code goes first, so that a fault in it shows at once.
  void execute(const RunNumbers& numbers, const Workers& workers, const Finish& finish) final;
  std::vector<Json> retrain(std::span<const std::size_t> numbers, Backend& backend,
                            const Context& context) final;
  std::size_t alike_runs() const final { return seeds().size(); }

  Json resolved_axes() const override {
    return with_trainers(SimulatorExperiment::resolved_axes(), trainers_);
  }

 protected:
  const std::vector<Trainer>& trainers() const { return trainers_; }
  const Json& seeds() const { return study().settings.at("seeds"); }
  std::int64_t seed_of(std::size_t run) const {
    return seeds()[run % seeds().size()].get<std::int64_t>();
  }

  virtual const MethodArm& method_of(std::size_t run) const = 0;
  // Null where a run is scored without one.
  virtual const ControlWorld* world_of(std::size_t run) const = 0;

  // Comes before any run is trained.
  virtual void load(Backend& /*backend*/, const Context& /*context*/) {}
  virtual void execute_built_in(const RunNumbers& runs, const Workers& workers,
                                const Finish& finish) = 0;

  // How many jobs go to a trainer together, and what they get beside their own terms.
  virtual std::size_t jobs_at_once() const { return 2048; }
  virtual void add_data(ScoredJobs& /*jobs*/, std::span<const std::size_t> /*runs*/) const {}
  // Adds the study's own cells to the row of a trainer's run.
  virtual void add_cells(Json& row, std::size_t run, const Json& score, const Workers& workers) = 0;

 private:
  Json job_of(std::size_t run) const;
  FinishedRun scored_run(std::size_t run, const Json& score) const;
  // The runs are of one trainer. Calls take(run, score) for each in order.
  void train_own(std::span<const std::size_t> runs, const std::string& task, const Context& context,
                 const std::function<void(std::size_t, const Json&)>& take) const;

  std::vector<Trainer> trainers_;
};

}  // namespace tacit
