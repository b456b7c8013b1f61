// Chooses the lambdas of tacit hide, and measures the policies that they give.
#pragma once

#include "envs/finite/planning.h"
#include "privacy/hiding.h"
#include "tacit/hide.h"

namespace tacit {

// It refers to the MDP, its optimum and the context.
class HidingSearch {
 public:
  // `rewards` are the world's own, and `reference` is [state][action]. Throws InputError.
  HidingSearch(const Mdp& mdp, const Plan& optimum, std::span<const double> rewards,
               const std::vector<double>& reference, const Context& context);

  double reference_return() const { return reference_return_; }

  // At 0 it is the world's optimum, whatever its KL.
  HiddenPolicy at(double lambda, const HiddenPolicy* near = nullptr) const;
  HiddenPolicy within(double budget) const;
  // From 0, to where little of the gain is left.
  std::vector<HidingPoint> frontier(std::span<const int> steps) const;

  // A notice tells of a policy that may fall short of its optimum.
  HidingPoint measured(const HiddenPolicy& policy, std::span<const int> steps) const;

 private:
  // The return for each nat, between the reference and a policy that barely hides.
  double typical_lambda(const HiddenPolicy& bold) const;
  // The best with a finite KL. A notice says if that gains nothing.
  HiddenPolicy boldest() const;
  double gain_kept(const HiddenPolicy& policy) const;

  const Mdp& mdp_;
  const Plan& optimum_;
  const Context& context_;
  double scale_;
  HidingProblem problem_;
  double reference_return_;
};

}  // namespace tacit
