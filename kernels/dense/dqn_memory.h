// Where DQN keeps its numbers, and what it hands back.
#pragma once

#include "kernels/dense/dqn_settings.h"
#include "kernels/dense/episodes.h"
#include "nets/packed_layout.h"

namespace tacit {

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

template <class Env, class Penalty>
struct DqnMemory {
  TrainableNet net;
  float* target;
  float* ring;  // [slot][field]
  EpisodeBook<Env> episodes;
  float *q_losses, *penalty_losses;  // [example], summed since the curve's last point.
  CurvePoint* curve;
  PenaltyMemory<Env> penalty;
  Intake<Env> intake;

  TACIT_INLINE DqnMemory(Arena& arena, const DqnSettings<Env>& settings)
      : net(arena, settings.agent.net),
        target(arena.take<float>(settings.agent.net.parameters)),
        ring(arena.take<float>(std::size_t{1} *
                               transition_fields<Penalty>(settings.agent.env).count *
                               settings.agent.stored_after(settings.agent.steps()))),
        episodes(arena, settings.agent.env, settings.agent.envs),
        q_losses(arena.take<float>(settings.agent.columns())),
        penalty_losses(arena.take<float>(settings.agent.columns())),
        curve(arena.take<CurvePoint>(settings.agent.curve_points())),
        penalty(arena, settings.penalty, settings.agent.net,
                Penalty::kPricesActions ? sizes_of(settings.agent.env).actions : 0,
                episodes.rows.columns),
        intake(arena, settings.agent.env) {}
};

// The Q net and a discriminator take turns in `gradient` and `activations`.
template <class Env, class Penalty>
struct DqnScratch {
  float* parameters;
  float* gradient;  // Before the backward pass, a copy of the target net.
  Matrix activations;
  Matrix batch;  // [field][example]. While the instances step, their new transitions.
  float* single_example;
  float* discriminator = nullptr;

  TACIT_INLINE DqnScratch(Arena& arena, const DqnSettings<Env>& settings) {
    const Mlp& net = settings.agent.net;
    const Mlp& other = Penalty::kHasDiscriminator ? settings.penalty.discriminator.net : net;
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
