// The learners of any world: from settings to their kernels' tasks.
#pragma once

#include "host/studies/control/games.h"
#include "host/sweep/settings/methods.h"

namespace tacit {

struct ControlRun {
  const ControlWorld* world;
  const Method* method;
  std::shared_ptr<const Settings> settings;
  double epsilon = HUGE_VAL;
  std::int64_t seed = 0;

  Key key() const;
};

// A learning curve has about so many points.
constexpr int kCurvePoints = 50;

// Both throw InputError for settings that do not fit together, or that would void the guarantee.
void check_replay(const ControlWorld& world, const Settings& settings, double updates);
void check_run(const ControlRun& run);

AgentSettings<ControlEnv> control_agent(const ControlWorld& world, const ControlEnv& env,
                                        const Settings& settings, Key key, float discount,
                                        int updates);

// DQN brings a typical reward to this size, at which it learnt best over a range of worlds.
constexpr float kDqnTypicalReward = 0.3F;

// Whether a constant that random play shows may come off its reward. Never in a private run.
bool may_centre_reward(const ControlRun& run);

// `measured` is what random play showed.
Scaling dqn_scaling(Scaling measured);
ControlDqn::Task control_dqn_task(const ControlRun& run, const Scaling& measured);
ControlPpo::Task control_ppo_task(const ControlRun& run, const Scaling& measured);
ControlActorCritic::Task actor_critic_task(const ControlRun& run, const Scaling& measured);

// Without its key and its longest episode.
UserSettings user_settings(const Settings& given, int observations, int actions, double epsilon);

// About how many floating-point operations it trains with, and what it holds meanwhile.
double control_work(const ControlRun& run);
Footprint control_footprint(const ControlRun& run);

}  // namespace tacit
