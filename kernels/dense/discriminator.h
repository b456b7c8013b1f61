// PPDQN's discriminator theta. For any theta, E_B[theta] - E_A[exp(theta - 1)] is a lower bound on
// KL(B || A) (Nguyen, Wainwright and Jordan 2010), and training raises it.
#pragma once

#include "core/math.h"
#include "nets/shape.h"

namespace tacit {

struct Discriminator {
  Mlp net;
  float bound = kInfinity;  // theta = bound * tanh(raw / bound); infinity leaves it raw.

  // The net sees a whole transition, or skips the state's rows and sees only the next state.
  TACIT_INLINE int unseen_rows(int observations) const {
    return 2 * observations - net.layers[0].inputs;
  }

  template <class Real>
  struct Term {
    Real value;  // This sample's part of the lower bound.
    Real slope;  // Its derivative by the net's raw output.
  };

  // theta at a state that B reached, or -exp(theta - 1) at one that A reached.
  template <class Real>
  TACIT_INLINE Term<Real> term(Real raw, bool of_reference) const {
    Term<Real> theta{raw, splat<Real>(1.0F)};
    if (bound < kInfinity) {
      const Real squashed = hyperbolic_tangent(raw * (1.0F / bound));
      theta = {bound * squashed, 1.0F - squashed * squashed};
    }
    if (!of_reference) return theta;
    const Real value = -exponential(theta.value - 1.0F);
    return {value, value * theta.slope};
  }
};

}  // namespace tacit
