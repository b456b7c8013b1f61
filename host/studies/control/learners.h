// The learners of any world. Each is a row of control_learners().
#pragma once

#include "host/studies/control/kernel_size.h"
#include "host/studies/control/wave.h"
#include "host/sweep/settings/methods.h"

namespace tacit {

struct ControlRun {
  const ControlWorld* world;
  const Method* method;
  std::shared_ptr<const Settings> settings;
  double epsilon = HUGE_VAL;
  std::int64_t seed = 0;

  Key key() const;
  ControlEnv env(TableRows rows = {}) const { return world->env(*settings, "", rows); }
  double discount() const;
};

struct LearnerCost {
  double work = 0;  // About how many floating-point operations it trains with.
  double weights = 0;
  int users = 0;  // 0 unless it learns from users' episodes.
  double memory_bytes = 0;
};

// Trains the wave's runs that have not failed, and fills in their outcomes.
using TrainWave = std::function<void(ControlWave&, std::span<const ControlRun>)>;

// What a learner needs for a method that has an epsilon.
struct PrivateForm {
  TrainWave train_in_secret;  // With noise that nobody can replay.
  double (*sigma)(const ControlRun&) = [](const ControlRun& /*run*/) { return 0.0; };
  // Whether the run has to take observations as they are, which its user is then told.
  bool (*lacks_scales)(const ControlRun&) = [](const ControlRun& /*run*/) { return false; };
};

struct ControlLearner {
  Learner learner;
  std::string_view settings;  // How the keys of its own settings begin.
  // Throws InputError for settings that do not fit together, or that would void the guarantee.
  void (*check)(const ControlRun&);
  // learner_row() makes these four from the learner's kernel, task, cost and result.
  std::function<LearnerCost(const ControlRun&)> cost;
  TrainWave train;
  void (*compile)(const ControlWorld&, Backend&);
  std::function<KernelSize(const ControlRun&)> kernel_size;
  // Whether a constant that random play shows may come off the reward.
  bool (*may_centre_reward)(const ControlRun&);
  PrivateForm privacy;
};

std::span<const ControlLearner> control_learners();
// Throws std::logic_error for a method that lacks its row.
const ControlLearner& learner_of(const Method& method);
inline LearnerCost run_cost(const ControlRun& run) { return learner_of(*run.method).cost(run); }

// A learning curve has about so many points.
constexpr int kCurvePoints = 50;

// The setting `discount`, whose default follows from the learner and the kind of action.
double discount_of(const Settings& settings, Learner learner, bool is_continuous);

// Puts that value in place of auto, for a certificate.
inline void settle_discount(Settings& settings, Learner learner, bool is_continuous) {
  settings.set("discount", discount_of(settings, learner, is_continuous),
               settings.place({"discount"}));
}

// These throw InputError.
void check_run(const ControlRun& run);
void check_ppo_rounds(const Settings& settings, int inputs, WorldSizes sizes);
void check_replay(const ControlWorld& world, const Settings& settings, double updates);

AgentSettings<ControlEnv> control_agent(const ControlWorld& world, const ControlEnv& env,
                                        const Settings& settings, Key key, float discount,
                                        int updates);

// DQN brings a typical reward to this size, at which it learnt best over a range of worlds.
constexpr float kDqnTypicalReward = 0.3F;

// `measured` is what random play showed.
Scaling dqn_scaling(Scaling measured);
ControlDqn::Task control_dqn_task(const ControlRun& run, const Scaling& measured);
// The nets take `added_inputs` after the observations.
ControlPpo::Task ppo_task(const ControlEnv& env, const Settings& given, Key key, double discount,
                          const Scaling& measured, int added_inputs = 0);
LearnerCost control_ppo_cost(const ControlPpo::Settings& ppo);
ControlPpo::Task control_ppo_task(const ControlRun& run, const Scaling& measured);
ControlActorCritic::Task actor_critic_task(const ControlRun& run, const Scaling& measured);

// Without its key and its longest episode.
UserSettings user_settings(const Settings& given, WorldSizes sizes, double epsilon);

// Both fill in the steps, the curve and the nets.
void take_ppo(ControlOutcome& outcome, const ControlPpo::Task& task, const TrainedPpo& trained);
void take_dqn(ControlOutcome& outcome, const ControlDqn::Task& task, const TrainedDqn& trained);

}  // namespace tacit
