#include "privacy/hide/search.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "host/base/map_with_progress.h"
#include "privacy/detection.h"

namespace tacit {
namespace {

// A KL below this is taken for none.
constexpr double kNoKl = 1e-9;

double value_scale(const Plan& optimum, std::span<const double> rewards) {
  double largest = 0;
  for (const double value : optimum.values) largest = std::max(largest, std::abs(value));
  for (const double reward : rewards) largest = std::max(largest, std::abs(reward));
  return largest > 0 ? largest : 1;
}

}  // namespace

HidingSearch::HidingSearch(const Mdp& mdp, const Plan& optimum, std::span<const double> rewards,
                           const std::vector<double>& reference, const Context& context)
    : mdp_(mdp),
      optimum_(optimum),
      context_(context),
      scale_(value_scale(optimum, rewards)),
      problem_(mdp, reference, scale_),
      reference_return_(expected_return(mdp, reference)) {
  if (std::isfinite(reference_return_)) return;
  throw InputError("--reference",
                   "this policy may never end, so with a discount of 1 it has no finite return");
}

HiddenPolicy HidingSearch::at(double lambda, const HiddenPolicy* near) const {
  if (lambda == 0) return problem_.scored(0, sure_probabilities(mdp_, optimum_.policy));
  return problem_.solve(lambda, near);
}

HiddenPolicy HidingSearch::boldest() const {
  HiddenPolicy bold = at(1e-9 * scale_);
  if (gain_kept(bold) == 0) {
    notify(
        context_,
        "note: every better policy can make a move that the reference never makes, and one such "
        "move gives it away. A reference that sometimes takes other actions leaves room to hide.");
  }
  return bold;
}

double HidingSearch::gain_kept(const HiddenPolicy& policy) const {
  const double whole = start_value(mdp_, optimum_.values) - reference_return_;
  const double gain = policy.expected_return - reference_return_;
  if (whole <= 1e-9 * scale_) return kUndefined;
  return gain > 1e-9 * scale_ ? gain / whole : 0;
}

double HidingSearch::typical_lambda(const HiddenPolicy& bold) const {
  const double gain = bold.expected_return - reference_return_;
  return bold.kl > kNoKl && gain > 1e-9 * scale_ ? gain / bold.kl : scale_;
}

// KL falls as lambda rises. The search brackets the budget, and then closes in along the logarithms
// of both, by the rule of false position in its Illinois form.
HiddenPolicy HidingSearch::within(double budget) const {
  constexpr int kMaxSolves = 60;
  constexpr double kUsualSolves = 12;
  constexpr double kStride = 4;
  constexpr double kNearEnough = 1e-5;
  budget = std::max(budget, kNoKl);
  if (HiddenPolicy best = at(0); best.kl <= budget) return best;
  HiddenPolicy over = boldest();
  if (over.kl <= budget) return over;

  Progress progress(context_, "hide", kUsualSolves, 0);
  const auto excess = [&](const HiddenPolicy& policy) {
    return std::log(std::max(policy.kl, kNoKl / 100) / budget) + kNearEnough / 2;
  };
  std::optional<HiddenPolicy> under;
  double over_weight = excess(over);
  double under_weight = 0;
  bool was_under = false;
  double lambda = typical_lambda(over);
  for (int solve = 0; solve < kMaxSolves; ++solve) {
    HiddenPolicy found = at(lambda, solve == 0 ? nullptr : was_under ? &*under : &over);
    progress.advance(1);
    const bool is_under = found.kl <= budget;
    if (is_under == was_under) (is_under ? over_weight : under_weight) /= 2;
    (is_under ? under_weight : over_weight) = excess(found);
    (is_under ? under.emplace() : over) = std::move(found);
    was_under = is_under;
    if (!under) {
      lambda *= std::max(kStride, std::exp(over_weight / 2));
      continue;
    }
    // By convexity, the rest of the budget is worth at most lambda for each nat.
    const bool is_spent = under->kl >= (1 - kNearEnough) * budget ||
                          under->lambda * (budget - under->kl) <= 1e-7 * scale_;
    if (is_spent || under->lambda <= (1 + 1e-9) * over.lambda) break;
    const double share = under_weight / (under_weight - over_weight);
    lambda = under->lambda * std::max(std::pow(over.lambda / under->lambda, share), 1 / kStride);
  }
  if (!under) throw std::runtime_error("no λ was found that keeps within the budget");
  return std::move(*under);
}

std::vector<HidingPoint> HidingSearch::frontier(std::span<const int> steps) const {
  const HiddenPolicy bold = boldest();
  const double typical = typical_lambda(bold);
  const int reach = bold.kl > kNoKl ? 5 : 0;
  std::vector<double> lambdas = {0};
  for (int third = -reach; third <= reach; ++third)
    lambdas.push_back(std::stod(fmt::format("{:.2g}", typical * std::pow(10, third / 3.0))));
  return map_with_progress(context_, "frontier", lambdas.size(),
                           [&](int i) { return measured(at(lambdas[i]), steps); });
}

HidingPoint HidingSearch::measured(const HiddenPolicy& policy, std::span<const int> steps) const {
  if (!(policy.shortfall <= 1e-3 * scale_)) {
    notify(context_, fmt::format("Warning: at λ = {:.3g} the search did not settle. Return − λ·KL "
                                 "may be up to {:.2g} below its optimum.",
                                 policy.lambda, policy.shortfall));
  }
  return {policy.lambda, policy.expected_return, policy.kl, gain_kept(policy),
          detection_rates(mdp_, next_state_law(mdp_, policy.probabilities),
                          problem_.reference_law(), steps)};
}

}  // namespace tacit
