// Trains and measures runs of the identity study in any world. Agents differ in its parameters.
#pragma once

#include "host/studies/control/runs.h"
#include "host/studies/identity/schedule.h"

namespace tacit {

// Its functions are as in IdentityExperiment.
class EnvRuns {
 public:
  explicit EnvRuns(const ControlWorld& world) : world_(world) {}

  // Throws InputError.
  void check(const Settings& settings, std::span<const Hider> hiders) const;
  double work(const IdentityRun& run) const;
  Footprint footprint(const IdentityRun& run) const;

  std::vector<FinishedRun> train_references(std::span<const IdentityRun> runs,
                                            std::span<Reference> references, const Workers& workers,
                                            const OnProgress& on_progress);
  std::vector<FinishedRun> train_hiders(std::span<const IdentityRun> runs,
                                        std::span<const Reference* const> references,
                                        const Workers& workers, const OnProgress& on_progress);

 private:
  ControlEnv env_of(const IdentityRun& run) const;
  DqnSettings<ControlEnv> training(const IdentityRun& run) const;
  PlainNet policy_of_a(const IdentityRun& run, const Reference& reference) const;
  void play_at_random(ControlWave& wave, std::span<const IdentityRun> runs) const;
  std::vector<FinishedRun> measure(ControlWave& wave, std::span<const IdentityRun> runs,
                                   std::span<const Reference* const> references,
                                   const Workers& workers);

  const ControlWorld& world_;
  FaultNotices notices_;
};

}  // namespace tacit
