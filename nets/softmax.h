// The chances of actions, from a column of an actor's outputs.
#pragma once

#include "nets/mlp.h"

namespace tacit {

template <class Real>
class Softmax {
 public:
  TACIT_INLINE Softmax(const Matrix& logits, int actions, int column)
      : logits_(logits.at(0, column)), stride_(logits.stride), actions_(actions) {
    log_total_ = greedy<Real>(logits_, stride_, actions).value;
    Real total{};
    for (int action = 0; action < actions; ++action) total += exponential(log_chance(action));
    log_total_ += natural_log(total);
  }

  TACIT_INLINE Real log_chance(int action) const {
    return load<Real>(logits_ + action * stride_) - log_total_;
  }

  // For an action that differs by lane.
  TACIT_INLINE Real log_chance_of(Real taken) const {
    Real found{};
    for (int action = 0; action < actions_; ++action)
      found = taken == to_real(action) ? log_chance(action) : found;
    return found;
  }

  // It is an action even if the logits are NaN.
  TACIT_INLINE int sample(float uniform) const {
    int action = 0;
    for (; action + 1 < actions_; ++action) {
      uniform -= exponential(log_chance(action));
      if (uniform <= 0) break;
    }
    return action;
  }

  // Replaces the logits with their deltas, for the loss -(weight * ln chance(taken) + bonus *
  // entropy).
  TACIT_INLINE void store_deltas(Real taken, Real weight, Real bonus) const {
    Real entropy{};
    for (int action = 0; action < actions_ && any(bonus != 0.0F); ++action)
      entropy -= exponential(log_chance(action)) * log_chance(action);
    for (int action = 0; action < actions_; ++action) {
      const Real chance = exponential(log_chance(action));
      store(logits_ + action * stride_,
            (taken == to_real(action) ? chance - 1.0F : chance) * weight +
                bonus * chance * (log_chance(action) + entropy));
    }
  }

 private:
  float* logits_;
  int stride_, actions_;
  Real log_total_;
};

}  // namespace tacit
