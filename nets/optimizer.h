// SGD and Adam (Kingma and Ba 2015) over a flat array of parameters.
#pragma once

#include "core/arena.h"
#include "core/math.h"
#include "core/streamed.h"

namespace tacit {

struct Optimizer {
  enum class Rule { kSgd, kAdam };

  Rule rule = Rule::kAdam;
  float rate = 0;
  int decay_updates = 0;  // The rate falls linearly to 0 over this many updates; 0 keeps it.
};

// Adam's running means of the gradient and of its square.
struct Moments {
  float* first;
  float* second;

  TACIT_INLINE Moments(Arena& arena, int count)
      : first(arena.take<float>(count)), second(arena.take<float>(count)) {}

  TACIT_INLINE Moments from(int offset) const {
    Moments rest = *this;
    rest.first += offset;
    rest.second += offset;
    return rest;
  }
};

template <class Team>
TACIT_TEAM void clear(Team team, const Moments& moments, int count) {
  team.each(count, [&](int i) { moments.first[i] = moments.second[i] = 0.0F; });
}

// `update` counts from 0. The gradient counts `scale` times.
template <class Team>
TACIT_TEAM void descend(Team team, const Optimizer& optimizer, int update, float* parameters,
                        const float* gradient, const Moments& moments, int count, float scale = 1) {
  float rate = optimizer.rate;
  if (optimizer.decay_updates > 0) {
    rate *= to_real(optimizer.decay_updates - update) / to_real(optimizer.decay_updates);
  }
  if (optimizer.rule == Optimizer::Rule::kSgd) {
    team.map(
        count, [=](auto& weight, auto slope) { weight -= rate * scale * slope; }, parameters,
        gradient);
    return;
  }
  constexpr float kLogBeta1 = -0.105360516F;    // ln 0.9
  constexpr float kLogBeta2 = -0.00100050033F;  // ln 0.999
  // Both bias corrections are folded into the step and into epsilon.
  const float root_correction = square_root(-expm1f(to_real(update + 1) * kLogBeta2));
  const float step = rate * root_correction / -expm1f(to_real(update + 1) * kLogBeta1);
  const float epsilon = 1e-8F * root_correction;
  team.map(
      count,
      [=](auto& weight, auto& first, auto& second, auto slope) {
        first = 0.9F * first + 0.1F * scale * slope;
        second = 0.999F * second + 0.001F * (scale * slope) * (scale * slope);
        weight -= step * quick_divide(first, quick_root(second) + epsilon);
      },
      parameters, Streamed<float>{moments.first}, Streamed<float>{moments.second}, gradient);
}

}  // namespace tacit
