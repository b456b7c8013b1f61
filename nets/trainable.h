// A net in training. It rests in a job's lasting memory and is worked on in the scratch.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "nets/optimizer.h"
#include "nets/shape.h"

namespace tacit {

struct TrainableNet {
  float* parameters;
  Moments moments;

  TACIT_INLINE TrainableNet(Arena& arena, int count)
      : parameters(arena.take<float>(count)), moments(arena, count) {}
  TACIT_INLINE TrainableNet(Arena& arena, const Mlp& net) : TrainableNet(arena, net.parameters) {}
};

// A value net has diverged when it predicts this many times the largest possible return.
constexpr float kDivergenceFactor = 1e4F;

// In magnitude; a NaN is below nothing.
inline bool all_below(std::span<const float> values, float limit) {
  return std::all_of(values.begin(), values.end(),
                     [=](float value) { return std::abs(value) < limit; });
}

// A weight that has left the finite numbers never returns, so one look at the end is enough.
inline bool all_finite(std::span<const float> values) { return all_below(values, kInfinity); }

}  // namespace tacit
