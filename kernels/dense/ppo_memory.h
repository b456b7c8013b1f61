// The settings of PPO in any environment, and where it keeps its numbers.
#pragma once

#include "kernels/dense/episodes.h"
#include "kernels/dense/intake.h"
#include "kernels/dense/net_pair.h"
#include "nets/trainable.h"

namespace tacit {

// Instances step, and a minibatch passes through the nets, in groups of this many.
constexpr int kPpoColumns = 64;

// In a round, each of `envs` instances takes `horizon` steps, and the nets learn from those alone.
template <class Env>
struct PpoSettings {
  Key key;
  Env env;
  int episode_steps = Env::kMaxSteps;
  NetPair pair;
  Optimizer optimizer;
  float discount = 0;
  float gae_lambda = 0;
  float ratio_clip = 0;
  float entropy_weight = 0;
  float value_weight = 0;
  float gradient_clip = kInfinity;  // Of the norm over both nets.
  int envs = 1;
  int horizon = 1;
  int epochs = 1;
  int minibatches = 1;  // At most the round's transitions.
  int rounds = 0;
  int curve_rounds = 1;  // Per point of the learning curve.

  TACIT_INLINE int transitions() const { return envs * horizon; }
  TACIT_INLINE int updates_per_round() const { return epochs * minibatches; }
  TACIT_INLINE int curve_points() const { return rounds / curve_rounds; }
};

// The rows that follow a transition's observation.
struct PpoField {
  enum {
    kAction,
    kLogChance,  // Of that action, when it was taken.
    kAdvantage,  // Until the round ends, the reward.
    kTarget,     // Until then, the critic's value.
    kGoesOn,     // 1 if the instance's next transition in this round follows from this one.
    kCount
  };
};

template <class Env>
struct PpoMemory {
  TrainableNet nets;
  float* critic_gradient;  // It waits here while the scratch holds the actor's.
  EpisodeBook<Env> episodes;
  Matrix round;  // Its column is time * envs + instance.
  CurvePoint* curve;
  Intake<Env> intake;

  TACIT_INLINE PpoMemory(Arena& arena, const PpoSettings<Env>& settings)
      : nets(arena, settings.pair.parameters()),
        critic_gradient(arena.take<float>(settings.pair.nets[kCritic].parameters)),
        episodes(arena, settings.env, settings.envs),
        round(arena.matrix(settings.pair.observations() + PpoField::kCount,
                           round_up(settings.transitions(), kLaneMultiple))),
        curve(arena.take<CurvePoint>(settings.curve_points())),
        intake(arena, settings.env) {}
};

struct PpoScratch : PairScratch {
  float* is_cut;  // Per instance of a group: 1 if it stops here without having terminated.

  template <class Env>
  TACIT_INLINE PpoScratch(Arena& arena, const PpoSettings<Env>& settings)
      : PairScratch(arena, settings.pair, PpoField::kGoesOn, kPpoColumns),
        is_cut(arena.take<float>(kPpoColumns)) {}
};

}  // namespace tacit
