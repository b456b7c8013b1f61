// A policy head turns one column of a net's outputs into an action. The policy-gradient learners
// and the rollouts reach theirs through PolicyOutputs. Q-learning takes only Categorical.
#pragma once

#include "envs/any_world.h"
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

  // The result is a valid action even if the logits are NaN.
  TACIT_INLINE Action sample(const RandomOf<Real>& random) const {
    return sample(unit_uniform(random.agent_word(0)));
  }
  TACIT_INLINE void sample_into(const Matrix& rows, int column,
                                const RandomOf<Real>& random) const {
    store_action(rows, column, sample(random));
  }
  TACIT_INLINE void best_into(const Matrix& rows, int column) const {
    store_action(rows, column, greedy<Real>(logits_, stride_, actions_).action);
  }
  TACIT_INLINE Action sample(Real uniform) const {
    Action chosen{};
    for (int action = 0; action + 1 < actions_; ++action) {
      uniform -= exponential(log_chance_at(action));
      if (!any(!(uniform <= 0.0F))) break;
      chosen = uniform <= 0.0F ? chosen : splat<Action>(action + 1);
    }
    return chosen;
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

enum class HeadKind {
  kCategorical,
  kGaussian,  // The outputs are the means, and the deviations are learnt beside the net.
  kSquashed,  // The means are the tanh of the outputs, and the deviations follow a schedule.
};

// Independent normal numbers, in units that put the action's bounds at -1 and 1. `outputs` is
// [number][column]. A stored action is the draw itself, and the world gets it clipped.
template <class Real>
class Gaussian {
 public:
  using Action = Matrix;  // Its own column comes first.

  TACIT_INLINE static Action load_action(const Matrix& rows, int column) {
    return {rows.at(0, column), rows.columns, rows.stride};
  }

  TACIT_INLINE Gaussian(const Matrix& outputs, int size, int column, HeadKind kind,
                        const float* log_deviations)
      : outputs_(load_action(outputs, column)),
        log_deviations_(log_deviations),
        size_(size),
        is_squashed_(kind == HeadKind::kSquashed) {}

  TACIT_INLINE Real mean(int i) const {
    const Real output = load<Real>(outputs_.at(i));
    return is_squashed_ ? hyperbolic_tangent(output) : output;
  }

  TACIT_INLINE void best_into(const Matrix& rows, int column) const {
    TACIT_UNROLL_NEVER
    for (int i = 0; i < size_; ++i) store(rows.at(i, column), mean(i));
  }

  TACIT_INLINE void sample_into(const Matrix& rows, int column,
                                const RandomOf<Real>& random) const {
    RandomOf<Real> own = random.for_agent();
    TACIT_UNROLL_NEVER
    for (int i = 0; i < size_; ++i)
      store(rows.at(i, column), mean(i) + exponential(log_deviation(i)) * own.normal());
  }

  // Up to a constant.
  TACIT_INLINE Real log_chance(const Action& taken) const {
    Real sum{};
    TACIT_UNROLL_NEVER
    for (int i = 0; i < size_; ++i) {
      const Real draw = (load<Real>(taken.at(i)) - mean(i)) * exponential(-log_deviation(i));
      sum -= 0.5F * draw * draw + log_deviation(i);
    }
    return sum;
  }

  // Replaces the outputs by the derivatives of -(weight * log_chance(taken) + bonus * entropy).
  // Where the deviations are learnt, the derivatives by their logarithms replace the action.
  TACIT_INLINE void store_deltas(const Action& taken, Real weight, Real bonus) const {
    TACIT_UNROLL_NEVER
    for (int i = 0; i < size_; ++i) {
      const Real centre = mean(i);
      const Real number = load<Real>(taken.at(i));
      const float inverse = exponential(-log_deviation(i));
      if (is_squashed_) {
        // The tanh is flat near a bound, and a mean that wide draws pushed there must get back.
        constexpr float kLeastInwardSlope = 0.05F;
        const Real pull = weight * (expected_draw(number, centre, inverse) * inverse);
        const Real slope = 1.0F - centre * centre;
        const Real inward_slope = maximum(slope, splat<Real>(kLeastInwardSlope));
        store(outputs_.at(i), -pull * (pull * centre < 0.0F ? inward_slope : slope));
        continue;
      }
      const Real draw = (number - centre) * inverse;
      store(outputs_.at(i), -weight * draw * inverse);
      store(taken.at(i), weight * (1.0F - draw * draw) - bonus);
    }
  }

 private:
  TACIT_INLINE float log_deviation(int i) const { return log_deviations_[i]; }

  // An episode from outside holds only clipped actions. At a bound, the mean of all the draws that
  // reach the bound is the derivative of the logarithm of their probability (Fujita and Maeda
  // 2018). The rational function is that mean, to 4e-5, for a bound `gap` deviations away.
  TACIT_INLINE static Real expected_draw(Real number, Real centre, float inverse_deviation) {
    const Real side = number > 0.0F ? splat<Real>(1.0F) : splat<Real>(-1.0F);
    const Real gap = (1.0F - side * centre) * inverse_deviation;
    const Real beyond = gap + polynomial(gap, 0.79792125F, 0.32289219F, 0.05936319F) /
                                  polynomial(gap, 1.0F, 0.86086176F, 0.32721407F, 0.05925652F);
    return magnitude(number) >= 1.0F ? side * beyond : (number - centre) * inverse_deviation;
  }

  Matrix outputs_;
  const float* log_deviations_;
  int size_;
  bool is_squashed_;
};

// What a policy's net gave for a batch.
struct PolicyOutputs {
  Matrix rows;
  int count;
  HeadKind kind;
  const float* log_deviations;

  // Calls body(the head of a column). A kernel gets only the heads that its world may need.
  template <class Env, class Real, class Body>
  TACIT_INLINE void with_head(int column, Body body) const {
    if constexpr (kMayBeContinuous<Env>) {
      if (!kMayBeDiscrete<Env> || kind != HeadKind::kCategorical)
        return body(Gaussian<Real>(rows, count, column, kind, log_deviations));
    }
    if constexpr (kMayBeDiscrete<Env>) body(Categorical<Real>(rows, count, column));
  }
};

// The action that a head stored in a column, as the world's step takes it.
template <class Real, class Env>
TACIT_INLINE auto stored_action([[maybe_unused]] const Env& env, const Matrix& rows, int column) {
  if constexpr (kMayBeContinuous<Env>) {
    const float* first = rows.at(0, column);
    return AnyAction<Real>{sizes_of(env).is_continuous ? IntOf<Real>{} : to_int(load<Real>(first)),
                           first, rows.stride};
  } else {
    return Categorical<Real>::load_action(rows, column);
  }
}

}  // namespace tacit
