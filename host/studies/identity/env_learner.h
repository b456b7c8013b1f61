// How the agents of an identity study learn in a built-in world or a user's: by DQN or by PPO.
#pragma once

#include "host/studies/control/learners.h"
#include "host/studies/identity/world.h"

namespace tacit {

class EnvLearner {
 public:
  virtual ~EnvLearner() = default;

  // Throws InputError.
  virtual void check(const Settings& settings, std::span<const Hider> hiders) const = 0;
  virtual LearnerCost cost(const IdentityRun& run) const = 0;
  // After random play, and for runs that are all A or all hiders. It fills in each policy.
  virtual void train(ControlWave& wave, std::span<IdentityRun> runs) const = 0;
  // The task refers to `policy`, and to the run's reference.
  virtual ControlRollout::Task games(const IdentityRun& run, const PlainNet& policy,
                                     TableRows rows) const = 0;
};

// Each refers to its argument.
std::unique_ptr<EnvLearner> make_dqn_learner(const ControlWorld& world);
std::unique_ptr<EnvLearner> make_ppo_learner(const ControlWorld& world);

// A hider's kernel with these settings, for its size.
ControlHidingPpo::Settings hiding_ppo_settings(const ControlWorld& world, const IdentityRun& run);

// What the settings ask of the history that a hider and its discriminator see.
std::shared_ptr<const HistoryExamples> examples_for(const ViewEpisodes& of_a,
                                                    const Settings& settings, double most_floats);

}  // namespace tacit
