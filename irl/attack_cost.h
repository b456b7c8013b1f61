// Which attacks are quick in a world. It is judged from the dynamics and not by a clock, so the
// same command always runs the same attacks.
#pragma once

#include "irl/attack.h"

namespace tacit {

// It follows a world's name.
constexpr const char* kPastLpLimit =
    " is past the limit of the linear programs, and might take hours. ";

class AttackCosts {
 public:
  explicit AttackCosts(const Mdp& mdp);

  // About a second at 1,000 states, and in proportion above that.
  bool is_quick(const Attack& attack) const;

  // Whether maxent does better to factorise at each of Newton's steps than to iterate.
  bool suits_factors() const;

  // Roughly what one linear program takes. The simplex method's pivots grow with the constraints,
  // and each costs more as the basis fills in.
  double lp_seconds() const { return 4e-8 * (rows_ * rows_ + factor_work_); }
  bool is_past_lp_limit() const { return lp_seconds() > 20; }

 private:
  // Of the products of each state's rows, which form the matrix of such a step.
  double product_work() const { return outcomes_ * outcomes_ / states_; }

  double states_, rows_, outcomes_;
  double factor_work_ = 0;
};

}  // namespace tacit
