// The policy with the highest return - lambda KL, where KL is from a reference policy as in
// next_state_law.h. The problem is convex in occupancies (Karabag, Ornik and Topcu 2019), so policy
// iteration finds its optimum.
#pragma once

#include "privacy/next_state_law.h"

namespace tacit {

struct HiddenPolicy {
  double lambda = 0;
  std::vector<double> probabilities = {};  // [state][action]
  double expected_return = 0;
  double kl = 0;
  double shortfall = 0;  // A bound on how far return - lambda KL is from its optimum.
};

// It refers to the MDP. Any number of threads may solve at once.
class HidingProblem {
 public:
  // `scale` is the size of the world's values.
  HidingProblem(const Mdp& mdp, const std::vector<double>& reference, double scale);

  const NextStateLaw& reference_law() const { return law_; }

  HiddenPolicy scored(double lambda, std::vector<double> probabilities) const;
  // For a lambda above 0. It begins at `near`, a policy of another lambda, if that is given.
  HiddenPolicy solve(double lambda, const HiddenPolicy* near = nullptr) const;

 private:
  // An action whose every outcome the reference can have too. No other has a finite KL.
  struct Option {
    int row;
    std::vector<int> places;  // Of its outcomes in the reference's law.
  };
  class StateSearch;

  const Mdp& mdp_;
  std::vector<double> reference_;
  NextStateLaw law_;
  std::vector<std::vector<Option>> options_;  // Per state.
  double scale_;
};

}  // namespace tacit
