// Where DQN keeps its numbers, and what it hands back.
#pragma once

#include "kernels/dense/dqn_settings.h"
#include "nets/trainable.h"

namespace tacit {

// The floats of a stored transition, which are also the rows of a batch. States are as nets see
// them. A penalty's own floats begin at kPlainFields.
template <class Env>
struct TransitionField {
  enum {
    kState = 0,
    kNextState = Env::kObservations,
    kAction = 2 * Env::kObservations,
    kReward,
    kTerminated,  // Only in a world that terminates.
    kPlainFields = kTerminated + (Terminates<Env> ? 1 : 0),
  };
};

// The rows that follow an instance's state.
template <class Env>
struct InstanceRow {
  enum {
    kEpisodeEnd = kStateRows<Env>,        // The bits of the step at which it is next reset.
    kPrices,                              // Of each action, under a penalty that has them.
    kEpisodes = kPrices + Env::kActions,  // This and the tallies are sums for the learning curve.
    kTallies,
    kCount = kTallies + kTallyRows<Env>,
  };
};

// Each sums a column of the batch, for the learning curve.
enum LossRow { kQLoss, kPenaltyLoss, kLossRows };

// A stretch of training, exploration included.
struct CurvePoint {
  float episodes;  // How many began. This, the reward and the measures are sums per instance.
  float reward;
  float measures[kMaxMeasures];
  float q_loss, penalty_loss;  // Per update; NaN where there was none.
};

template <class Env, int Fields>
struct DqnMemory {
  TrainableNet net;
  float* target;
  float* ring;
  Matrix instances;
  Matrix losses;
  CurvePoint* curve;
  TrainableNet discriminator;
  FrozenPolicyMemory<Env> reference;

  TACIT_INLINE DqnMemory(Arena& arena, const DqnSettings<Env>& settings)
      : net(arena, settings.agent.net),
        target(arena.take<float>(settings.agent.net.parameters)),
        ring(arena.take<float>(std::size_t{Fields} *
                               settings.agent.stored_after(settings.agent.steps()))),
        instances(
            arena.matrix(InstanceRow<Env>::kCount, round_up(settings.agent.envs, kLaneMultiple))),
        losses(arena.matrix(kLossRows, settings.agent.columns())),
        curve(arena.take<CurvePoint>(settings.agent.curve_points())),
        discriminator(arena, settings.discriminator.net),
        reference(arena, settings.reference, settings.agent.net) {}
};

// The Q net and a discriminator take turns in `gradient` and `activations`.
template <class Env, int Fields, bool HasDiscriminator>
struct DqnScratch {
  float* parameters;
  float* gradient;  // Until the backward pass it holds the target net.
  Matrix activations;
  Matrix batch;  // Until a batch is sampled it holds the transitions being made.
  float* single_example;
  float* discriminator = nullptr;

  TACIT_INLINE DqnScratch(Arena& arena, const DqnSettings<Env>& settings) {
    const Mlp& net = settings.agent.net;
    const Mlp& other = HasDiscriminator ? settings.discriminator.net : net;
    parameters = arena.take<float>(net.parameters);
    gradient = arena.take<float>(maximum(net.parameters, other.parameters));
    activations = arena.matrix(maximum(net.rows, other.rows), settings.agent.columns());
    batch = arena.matrix(Fields, settings.agent.columns());
    single_example = arena.take<float>(single_example_floats(net));
    if (HasDiscriminator) discriminator = arena.take<float>(other.parameters);
  }
};

struct TrainedDqn {
  std::vector<float> agent;
  std::vector<CurvePoint> curve;
  std::vector<float> discriminator = {};
};

}  // namespace tacit
