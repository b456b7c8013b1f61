// Which attacks are quick in a world. It is judged from the dynamics and not by a clock, so the
// same command always runs the same attacks.
#pragma once

#include "irl/attack.h"

namespace tacit {

class AttackCosts {
 public:
  explicit AttackCosts(const Mdp& mdp);

  // About a second at 1,000 states, and in proportion above that.
  bool is_quick(const Attack& attack) const;

 private:
  double states_, outcomes_ = 0;
  double factor_work_ = 0;
};

}  // namespace tacit
