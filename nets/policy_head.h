// A policy head turns one column of a net's outputs into an action. The dense learners and rollouts
// choose, store and learn actions through HeadOf<Env>, so a new kind of action is a new head with
// these members and its case in HeadOf and ActionOf. Q-learning takes only Categorical.
#pragma once

#include "envs/environment.h"
#include "nets/mlp.h"

namespace tacit {

// One action out of several. `outputs` is [action][column], and holds logits or Q-values.
template <class Real>
class Categorical {
 public:
  using Action = IntOf<Real>;

  TACIT_INLINE static Greedy<Real> best(const Matrix& outputs, int actions, int column) {
    return greedy<Real>(outputs.at(0, column), outputs.stride, actions);
  }

  TACIT_INLINE static Action at_random(const RandomOf<Real>& random, int actions) {
    return uniform_below(random.agent_word(0), actions);
  }

  // A random action with this probability, and otherwise the best.
  TACIT_INLINE static Action explore(const Matrix& outputs, int actions, int column,
                                     const RandomOf<Real>& random, float probability) {
    const Action preferred = best(outputs, actions, column).action;
    return unit_uniform(random.agent_word(0)) <= probability
               ? uniform_below(random.agent_word(1), actions)
               : preferred;
  }

  // A stored action takes the first of `rows`.
  TACIT_INLINE static void store_action(const Matrix& rows, int column, Action action) {
    store(rows.at(0, column), to_real(action));
  }
  TACIT_INLINE static Action load_action(const Matrix& rows, int column) {
    return to_int(load<Real>(rows.at(0, column)));
  }

  // The softmax of the column.
  TACIT_INLINE Categorical(const Matrix& outputs, int actions, int column)
      : logits_(outputs.at(0, column)),
        stride_(outputs.stride),
        actions_(actions),
        log_total_(best(outputs, actions, column).value) {
    Real total{};
    for (int action = 0; action < actions; ++action) total += exponential(log_chance_at(action));
    log_total_ += natural_log(total);
  }

  // For one lane. The result is a valid action even if the logits are NaN.
  TACIT_INLINE Action sample(const RandomOf<Real>& random) const {
    return sample(unit_uniform(random.agent_word(0)));
  }
  TACIT_INLINE Action sample(float uniform) const {
    int action = 0;
    for (; action + 1 < actions_; ++action) {
      uniform -= exponential(log_chance_at(action));
      if (uniform <= 0) break;
    }
    return action;
  }

  TACIT_INLINE Real log_chance(Action taken) const {
    if constexpr (std::is_same_v<Real, float>) {
      return log_chance_at(taken);
    } else {
      Real found{};
      for (int action = 0; action < actions_; ++action)
        found = taken == action ? log_chance_at(action) : found;
      return found;
    }
  }

  // Replaces the logits by the derivatives of -(weight * log_chance(taken) + bonus * entropy).
  TACIT_INLINE void store_deltas(Action taken, Real weight, Real bonus) const {
    Real entropy{};
    for (int action = 0; action < actions_ && any(bonus != 0.0F); ++action)
      entropy -= exponential(log_chance_at(action)) * log_chance_at(action);
    for (int action = 0; action < actions_; ++action) {
      const Real probability = exponential(log_chance_at(action));
      store(logits_ + action * stride_,
            (taken == action ? probability - 1.0F : probability) * weight +
                bonus * probability * (log_chance_at(action) + entropy));
    }
  }

 private:
  TACIT_INLINE Real log_chance_at(int action) const {
    return load<Real>(logits_ + action * stride_) - log_total_;
  }

  float* logits_;
  int stride_, actions_;
  Real log_total_;
};

template <class Env, class Real = float>
using HeadOf = Categorical<Real>;

}  // namespace tacit
