// The settings of DQN in any environment, with or without a penalty.
#pragma once

#include "kernels/dense/intake.h"
#include "kernels/dense/penalty.h"

namespace tacit {

// A random action's probability is max(floor, start * decay^(decays * share of training done)).
struct Exploration {
  float start = 0;
  float floor = 0;
  float log_decay = 0;       // ln(decay) * decays
  bool per_episode = false;  // Decays once an episode instead, by exp(log_decay).
};

enum class QLoss { kMeanHuber, kSummedSquares };

template <class Env>
struct AgentSettings {
  Key key;
  Env env;
  int episode_steps = Env::kMaxSteps;
  Mlp net;
  Optimizer optimizer;
  QLoss loss = QLoss::kMeanHuber;
  Exploration exploration;
  float discount = 0;
  int envs = 1;  // Instances that each take a step per update. At most `ring`.
  int updates = 0;
  int batch = 0;
  int ring = 0;
  int target_period = 0;
  int curve_period = 0;  // Steps per point of the learning curve; 0 for `episode_steps`.

  // The first update waits until a batch's worth of transitions is stored.
  TACIT_INLINE int warm_up() const { return divide_up(batch, envs); }
  TACIT_INLINE int steps() const { return warm_up() + updates; }
  TACIT_INLINE int columns() const { return round_up(batch, kLaneMultiple); }
  TACIT_INLINE int stored_after(int step_count) const {
    return static_cast<int>(minimum<std::int64_t>(ring, std::int64_t{step_count} * envs));
  }
  // A run that is shorter than the period still has one point.
  TACIT_INLINE int curve_steps() const {
    return minimum(curve_period > 0 ? curve_period : episode_steps, steps());
  }
  TACIT_INLINE int curve_points() const { return steps() / curve_steps(); }
};

template <class Env>
struct DqnSettings {
  AgentSettings<Env> agent;
  PenaltySettings<Env> penalty = {};
};

template <class Env>
struct DqnTask {
  DqnSettings<Env> settings;
  FrozenPolicy reference = {};  // Its net takes the agent's scaling.
  Scaling scaling = {};
};

}  // namespace tacit
