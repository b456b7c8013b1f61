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
  // Each minibatch is cut into so many, with a team for each net and shard. With 0, one team does
  // the whole run.
  int shards = 0;

  TACIT_INLINE bool is_shared() const { return shards > 0; }
  TACIT_INLINE int teams() const { return is_shared() ? kRoles * shards : 1; }
  TACIT_INLINE int transitions() const { return envs * horizon; }
  TACIT_INLINE int updates_per_round() const { return epochs * minibatches; }
  TACIT_INLINE int curve_points() const { return rounds / curve_rounds; }
};

// Names the rows of a matrix that has a column per transition: a round, or part of a minibatch.
struct PpoTransitions {
  Matrix rows;
  int observations, action_rows;

  TACIT_INLINE PpoTransitions(const Matrix& given, const NetPair& pair)
      : rows(given), observations(pair.observations()), action_rows(pair.action_rows()) {}

  // How many rows of a round follow the observation.
  TACIT_INLINE static int fields(const NetPair& pair) { return 4 + pair.action_rows(); }

  // At the end of a round, the targets replace the values and the advantages replace the rewards.
  TACIT_INLINE float* values() const { return rows.at(observations); }
  TACIT_INLINE float* targets() const { return values(); }
  TACIT_INLINE float* rewards() const { return rows.at(observations + 1); }
  TACIT_INLINE float* advantages() const { return rewards(); }
  // Of the action, under the policy that took it.
  TACIT_INLINE float* log_chances() const { return rows.at(observations + 2); }
  TACIT_INLINE Matrix actions() const { return rows.from_row(observations + 3); }
  // 1 if the instance's next transition in the round follows from this one. No batch has this row.
  TACIT_INLINE float* goes_on() const { return rows.at(rows_for(kActor)); }

  // How many of the first rows a net learns from.
  TACIT_INLINE int rows_for(int role) const {
    return observations + (role == kCritic ? 1 : 3 + action_rows);
  }
};

template <class Env>
struct PpoMemory {
  TrainableNet nets;
  float* gradients;  // [shard][parameter]. Without shards, the critic's waits here for the actor's.
  float* squares;    // [team]: the squared norm of the team's part of the summed gradient.
  EpisodeBook<Env> episodes;
  Matrix round;  // See PpoTransitions.
  CurvePoint* curve;
  Intake<Env> intake;

  TACIT_INLINE PpoMemory(Arena& arena, const PpoSettings<Env>& settings)
      : nets(arena, settings.pair.parameters()),
        gradients(arena.take<float>(maximum(settings.shards, 1) * settings.pair.parameters())),
        squares(arena.take<float>(settings.teams())),
        episodes(arena, settings.env, settings.envs),
        round(arena.matrix(settings.pair.observations() + PpoTransitions::fields(settings.pair),
                           round_up(settings.transitions(), kLaneMultiple))),
        curve(arena.take<CurvePoint>(settings.curve_points())),
        intake(arena, settings.env) {}
};

struct PpoScratch : PairScratch {
  float* is_cut;  // Per instance of a group: 1 if it stops here without having terminated.

  template <class Env>
  TACIT_INLINE PpoScratch(Arena& arena, const PpoSettings<Env>& settings, int added_rows = 0,
                          ThirdNet third = {})
      : PairScratch(arena, settings.pair,
                    maximum(PpoTransitions::fields(settings.pair) - 1, added_rows), kPpoColumns,
                    third),
        is_cut(arena.take<float>(kPpoColumns)) {}
};

}  // namespace tacit
