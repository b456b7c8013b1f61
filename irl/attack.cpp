#include "irl/attack.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "irl/linear_program.h"

namespace tacit {

bool Recovery::degenerate() const {
  return !failed() && std::all_of(reward.begin(), reward.end(),
                                  [](double value) { return std::abs(value) <= 1e-7; });
}

std::span<const Attack> attacks() {
  static constexpr std::array kAttacks = {
      Attack{"lp", "Ng and Russell's linear program: the policy must be optimal", attack_hard_lp},
      Attack{"lp-soft", "the same, but a state may break its margin at a price", attack_soft_lp},
  };
  return kAttacks;
}

}  // namespace tacit
