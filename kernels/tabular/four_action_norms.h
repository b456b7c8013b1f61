// The gradient norms of PPO's actor where there are four actions, as in every map.
//
// The five output directions, e_action - policy for each action and h, each sum to 0 over the
// actions, so three of them span all five. The three that are measured belong to the actions other
// than the likeliest. They combine without cancelling, even where the policy is nearly certain.
#pragma once

#include "kernels/tabular/table_learner.h"

namespace tacit {

template <class Real>
class FourActionNorms {
 public:
  static constexpr int kActions = 4;
  static constexpr int kOthers = kActions - 1;  // The directions that are measured.

  TACIT_INLINE FourActionNorms(const Matrix& policy, const Matrix& entropy_slopes, int state)
      : state_(state) {
    const Greedy<Real> best = greedy<Real>(policy.at(0, state), policy.stride, kActions);
    best_ = best.action;
    Real best_slope{};
    TACIT_UNROLL
    for (int action = 0; action < kActions; ++action) {
      const Real probability = load<Real>(policy.at(action, state));
      TACIT_UNROLL
      for (int d = 0; d < kOthers; ++d)
        directions_[d][action] = other(d) == action ? 1.0F - probability : -probability;
      best_slope = best_ == action ? load<Real>(entropy_slopes.at(action, state)) : best_slope;
    }
    TACIT_UNROLL
    for (int d = 0; d < kOthers; ++d) {
      likeliest_[d] = -of_other(policy, d) / best.value;
      entropy_[d] = of_other(entropy_slopes, d) + best_slope * likeliest_[d];
    }
  }

  // Fills `scratch.norms`, whose rows TabularPpo::Scratch describes.
  TACIT_INLINE void measure(const Mlp& net, const TableScratch& scratch) const {
    const auto products = scratch.products<Real, kOthers>(
        net, state_, [&](int d, int output) { return direction(d, output); });
    Real crossed[kOthers] = {};
    Real best_square{};
    Real best_crossed{};
    Real entropy_square{};
    TACIT_UNROLL
    for (int a = 0; a < kOthers; ++a) {
      TACIT_UNROLL
      for (int b = 0; b < kOthers; ++b) {
        const Real product = products.of[minimum(a, b)][maximum(a, b)];
        crossed[a] += product * entropy_[b];
        best_square += likeliest_[a] * product * likeliest_[b];
      }
      best_crossed += likeliest_[a] * crossed[a];
      entropy_square += entropy_[a] * crossed[a];
    }
    const auto root = [](Real square) { return square_root(maximum(square, Real{})); };
    store(scratch.norms.at(kActions, state_), root(entropy_square));
    TACIT_UNROLL
    for (int action = 0; action < kActions; ++action) {
      Real square = best_square;
      Real with_entropy = best_crossed;
      TACIT_UNROLL
      for (int d = 0; d < kOthers; ++d) {
        square = other(d) == action ? products.of[d][d] : square;
        with_entropy = other(d) == action ? crossed[d] : with_entropy;
      }
      store(scratch.norms.at(action, state_), root(square));
      store(scratch.norms.at(kActions + 1 + action, state_), with_entropy);
    }
  }

 private:
  using Int = IntOf<Real>;

  TACIT_INLINE Int other(int d) const { return best_ > d ? splat<Int>(d) : splat<Int>(d + 1); }

  TACIT_INLINE Real of_other(const Matrix& rows, int d) const {
    return best_ > d ? load<Real>(rows.at(d, state_)) : load<Real>(rows.at(d + 1, state_));
  }

  // A CUDA thread would need a stack frame to index its registers.
  TACIT_INLINE Real direction(int d, int output) const {
    const Real(&row)[kActions] = directions_[d];
    if constexpr (kLanesOf<Real> != 1) return row[output];
    return output < 2 ? (output == 0 ? row[0] : row[1]) : (output == 2 ? row[2] : row[3]);
  }

  int state_;
  Int best_;
  Real directions_[kOthers][kActions];
  Real likeliest_[kOthers], entropy_[kOthers];  // The other two directions, as weights of these.
};

}  // namespace tacit
