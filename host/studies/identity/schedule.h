// The order of an identity study's runs, in any world. They are numbered in groups: an A, then all
// who hide behind it.
#pragma once

#include "host/studies/identity/agents.h"
#include "host/studies/identity/planner.h"
#include "host/sweep/experiment.h"

namespace tacit {

struct IdentityRun {
  std::shared_ptr<const Settings> settings;
  std::int64_t seed = 0;
  const Hider* hider = nullptr;  // None for A.
  std::string file_stem = {};    // Of its trajectories.
};

// What the others need of a finished A.
struct Reference {
  std::string failure;  // Its status, if that is not ok.
  std::vector<float> parameters;
  double chance_leak = 0;  // What its own fresh games seem to leak.
  // In the paper's car.
  std::shared_ptr<const CarPlanner::Result> optimum;
  Histogram transitions;
  // In any other world, where all who hide see observations as it does.
  Scaling scaling;
  double mean_steps = 0;  // Of its episodes.

  FrozenPolicy policy() const {
    return optimum ? FrozenPolicy{{}, optimum->policy} : FrozenPolicy{parameters};
  }
};

class IdentityExperiment : public Experiment {
 public:
  explicit IdentityExperiment(Study given);

  std::size_t runs() const final { return runs_; }
  Json coordinates(std::size_t number) const final;
  double work(std::size_t number) const final { return work_of(decode(number)); }
  Footprint footprint(std::size_t number) final { return footprint_of(decode(number)); }
  void execute(std::span<const std::size_t> numbers, const Workers& workers,
               const Finish& finish) final;

 private:
  using Numbers = std::vector<std::size_t>;

  virtual double work_of(const IdentityRun& run) const = 0;
  virtual Footprint footprint_of(const IdentityRun& run) const = 0;
  // Each calls on_progress with shares of its runs, and gives a record per run. Either all of the
  // hiders have the exact penalty, or none has.
  virtual std::vector<FinishedRun> train_references(std::span<const IdentityRun> runs,
                                                    std::span<Reference> references,
                                                    const Workers& workers,
                                                    const OnProgress& on_progress) = 0;
  virtual std::vector<FinishedRun> train_hiders(std::span<const IdentityRun> runs,
                                                std::span<const Reference* const> references,
                                                const Workers& workers,
                                                const OnProgress& on_progress) = 0;

  std::size_t group_size() const { return 1 + hiders_.size(); }
  const Hider* hider_of(std::size_t number) const;
  IdentityRun decode(std::size_t number) const;
  std::vector<Numbers> waves_of(const Numbers& leaders, std::span<const std::size_t> wanted,
                                const Backend& backend) const;
  void execute_groups(const Numbers& leaders, std::span<const std::size_t> wanted,
                      const Workers& workers, const Finish& finish);

  const Json& seeds_;
  std::vector<Hider> hiders_;
  std::size_t runs_;
};

}  // namespace tacit
