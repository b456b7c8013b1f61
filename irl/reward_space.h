// A world's reward as a plain vector, which is what measures, shuffles and audits work on.
#pragma once

#include "irl/attack.h"

namespace tacit {

// Per state entered, or per action that each state has. It refers to `dynamics`.
struct RewardSpace {
  const Mdp& dynamics;
  RewardForm form = RewardForm::kPerState;

  Mdp paying(std::span<const double> reward) const;

  // From a table of [state][action]. Only for the form per action.
  std::vector<double> from_table(std::span<const double> table) const;
  std::vector<double> from_recovery(const Recovery& recovery) const;
};

}  // namespace tacit
