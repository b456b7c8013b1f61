// Where DQN keeps its numbers, and what it hands back.
#pragma once

#include "kernels/dense/dqn_settings.h"
#include "kernels/dense/episodes.h"
#include "nets/packed_layout.h"
#include "nets/trainable.h"

namespace tacit {

// Where each float of a stored transition lies, which is also its row in a batch. States are as
// nets see them.
struct TransitionFields {
  int state, next_state, action, reward;
  int terminated;  // Only in a world that terminates.
  int penalty;     // The first of the penalty's own.
  int count;
};

template <class Penalty, class Env>
TACIT_INLINE constexpr TransitionFields transition_fields(const Env& env) {
  const WorldSizes sizes = sizes_of(env);
  const int action = 2 * sizes.observations;
  const int penalty = action + (Terminates<Env> ? 3 : 2);
  return {0,
          sizes.observations,
          action,
          action + 1,
          action + 2,
          penalty,
          penalty + Penalty::fields(sizes)};
}

// Each sums a column of the batch, for the learning curve.
enum LossRow { kQLoss, kPenaltyLoss, kLossRows };

template <class Env, class Penalty>
struct DqnMemory {
  TrainableNet net;
  float* target;
  float* ring;
  EpisodeBook<Env> episodes;
  Matrix prices;  // [action][instance], under a penalty that has them.
  Matrix losses;
  CurvePoint* curve;
  TrainableNet discriminator;
  FrozenPolicyMemory<Env> reference;
  Intake<Env> intake;

  TACIT_INLINE DqnMemory(Arena& arena, const DqnSettings<Env>& settings)
      : net(arena, settings.agent.net),
        target(arena.take<float>(settings.agent.net.parameters)),
        ring(arena.take<float>(std::size_t{1} *
                               transition_fields<Penalty>(settings.agent.env).count *
                               settings.agent.stored_after(settings.agent.steps()))),
        episodes(arena, settings.agent.env, settings.agent.envs),
        prices(arena.matrix(Penalty::kPricesActions ? sizes_of(settings.agent.env).actions : 0,
                            episodes.rows.columns)),
        losses(arena.matrix(kLossRows, settings.agent.columns())),
        curve(arena.take<CurvePoint>(settings.agent.curve_points())),
        discriminator(arena, settings.discriminator.net),
        reference(arena, settings.reference, settings.agent.net),
        intake(arena, settings.agent.env) {}
};

// The Q net and a discriminator take turns in `gradient` and `activations`.
template <class Env, class Penalty>
struct DqnScratch {
  float* parameters;
  float* gradient;  // Until the backward pass it holds the target net.
  Matrix activations;
  Matrix batch;  // Until a batch is sampled it holds the transitions being made.
  float* single_example;
  float* discriminator = nullptr;

  TACIT_INLINE DqnScratch(Arena& arena, const DqnSettings<Env>& settings) {
    const Mlp& net = settings.agent.net;
    const Mlp& other = Penalty::kHasDiscriminator ? settings.discriminator.net : net;
    parameters = arena.take<float>(net.parameters);
    gradient = arena.take<float>(maximum(net.parameters, other.parameters));
    activations = activation_matrix(arena, net, other, settings.agent.columns());
    batch = arena.matrix(transition_fields<Penalty>(settings.agent.env).count,
                         settings.agent.columns());
    single_example = arena.take<float>(single_example_floats(net));
    if (Penalty::kHasDiscriminator) discriminator = arena.take<float>(other.parameters);
  }
};

struct TrainedDqn {
  std::vector<float> agent;
  std::vector<CurvePoint> curve;
  std::vector<float> discriminator = {};
  WorldFault fault = {};
};

}  // namespace tacit
