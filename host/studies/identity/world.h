// What the identity study asks of a world. The paper's car has kernels and measures of its own, and
// every other world shares those of the control study.
#pragma once

#include "host/studies/control/wave.h"
#include "host/studies/identity/agents.h"
#include "host/studies/identity/measures.h"
#include "host/studies/identity/planner.h"
#include "host/studies/identity/recorded_reference.h"

namespace tacit {

// What the hiders need of a finished A.
struct Reference {
  std::string failure;  // A's status, if that is not ok.
  std::vector<float> parameters;
  double chance_leak = 0;  // What A's own fresh games seem to leak.
  // In the paper's car.
  std::shared_ptr<const CarPlanner::Result> optimum;
  Histogram transitions;
  // In any other world.
  Scaling scaling;  // Hiders that learn by DQN see observations as A does.
  PlainNet plain;
  std::shared_ptr<const HistoryExamples> examples;  // For hiders that learn by PPO.
  double chance_in_stretches = 0;
  double mean_steps = 0;  // Of A's episodes.

  FrozenPolicy policy() const {
    return optimum ? FrozenPolicy{{}, optimum->policy} : FrozenPolicy{parameters};
  }
};

struct IdentityRun {
  std::shared_ptr<const Settings> settings;
  std::int64_t seed = 0;
  const Hider* hider = nullptr;    // None for A.
  std::string trajectories = {};   // The path of its games in the result folder, without ".csv".
  Reference* reference = nullptr;  // A fills this in, and the hiders only read it.
  // In the paper's car, for the record.
  TrainedDqn trained = {};
  Measured measured = {};
  std::string games_of_reference = {};  // As CSV: those that the hiders are compared with.

  std::string agent() const { return hider == nullptr ? "a" : hider->agent; }
};

// Of a run's progress. Training and playing share the rest.
constexpr double kRecordShare = 0.1;

class IdentityWorld {
 public:
  virtual ~IdentityWorld() = default;

  virtual StudyTables tables() const = 0;
  // Throws InputError.
  virtual void check(const Settings& settings, std::span<const Hider> hiders) const = 0;
  virtual double work(const IdentityRun& run) const = 0;
  virtual Footprint footprint(const IdentityRun& run) const = 0;

  // A run's three steps. A wave holds As alone, or hiders whose penalties share a kernel.
  virtual void train(ControlWave& wave, std::span<IdentityRun> runs) = 0;
  virtual void play(ControlWave& wave, std::span<IdentityRun> runs) = 0;
  // On a host thread, and for a failed run too. A run may still fail here.
  virtual FinishedRun record(const IdentityRun& run, ControlOutcome& outcome,
                             const Workers& workers) = 0;
};

// Each refers to its arguments.
std::unique_ptr<IdentityWorld> make_car_world(OptimalReferences& optima);
std::unique_ptr<IdentityWorld> make_env_world(const Study& study, const ControlWorld& world,
                                              std::optional<RecordedReference> recording);

// The stage of training, in whichever of a world's three kernels has the wave's penalty.
template <class Plain, class Discriminating, class Exact, class Make, class Take>
void train_agents(ControlWave& wave, const Hider* hider, double share, Make make, Take take) {
  if (hider == nullptr) return wave.stage<Plain>(share, make, take);
  if (hider->is_exact()) return wave.stage<Exact>(share, make, take);
  wave.stage<Discriminating>(share, make, take);
}

}  // namespace tacit
