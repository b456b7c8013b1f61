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
  float* discriminator = nullptr;

  TACIT_INLINE DqnScratch(Arena& arena, const DqnSettings<Env>& settings) {
    const Mlp& net = settings.agent.net;
    const Mlp& other = Penalty::kHasDiscriminator ? settings.penalty.discriminator.net : net;
    parameters = arena.take<float>(net.parameters);
    const int columns = settings.agent.columns();
    batch = arena.matrix(transition_fields<Penalty>(settings.agent.env).count, columns);
    if (Penalty::kHasDiscriminator) discriminator = arena.take<float>(other.parameters);
    const int lead = maximum(packed_rows(arena, net, columns), packed_rows(arena, other, columns));
    const int rows = maximum(net.rows, other.rows);
    const int stride = arena.stride_of(columns);
    // A first layer's weights are read before the later layers' activations are written, and its
    // gradient is written after they are last read. So the two overlap, which makes room for a
    // third run on an H100's multiprocessor. A discriminator's gradient must outlast a second pass.
    const bool overlaps = !arena.packs_nets() && !Penalty::kHasDiscriminator && net.depth > 1;
    const int overlap =
        overlaps ? minimum(net.layers[1].weights, (rows - net.layers[1].row) * stride) : 0;
    const int start = (lead + rows) * stride - overlap;
    auto* const both = arena.overlay<float>(start + maximum(net.parameters, other.parameters));
    gradient = both == nullptr ? both : both + start;
    activations = activation_matrix(arena, lead, rows, columns);
  }
};

struct TrainedDqn {
  std::vector<float> agent;
  std::vector<CurvePoint> curve;
  std::vector<float> discriminator = {};
  WorldFault fault = {};
};

}  // namespace tacit
