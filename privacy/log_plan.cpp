#include "privacy/log_plan.h"

#include <algorithm>
#include <cmath>

#include "privacy/gaussian.h"
#include "privacy/pld.h"

namespace tacit {
namespace {

constexpr double kCountEpsilon = 0.02, kCountDelta = 0.05;  // Parts of the whole.
constexpr double kNoSigma = 1e-9;

// Held-out users answer the last two queries, where there are any.
LogShares shares_for(const LogLayout& layout, bool holds_out) {
  const double judged = holds_out ? 0 : 1;
  if (!layout.needs_planning())
    return {{0.01, 0.02, 0.03, 0.06, 0.1, 0}, 0.12, 0.03 * judged, 0.03 * judged};
  const double actions = layout.is_continuous ? 0.03 : 0.01;
  return {{0.01, actions, 0.01, 0.05, 0.015, 0.03}, 0, 0.01 * judged, 0.015 * judged};
}

}  // namespace

double LogShares::queries() const {
  return scales.rows + scales.actions + scales.names + scales.features + scales.rewards +
         scales.episodes + choice + exploration + value;
}

std::vector<std::pair<std::string, double>> LogShares::listed() const {
  std::vector<std::pair<std::string, double>> all = {
      {"rows", scales.rows},       {"actions", scales.actions},
      {"names", scales.names},     {"features", scales.features},
      {"rewards", scales.rewards}, {"episodes", scales.episodes},
      {"training", 1 - queries()}, {"exploration", exploration},
      {"choice", choice},          {"value", value}};
  std::erase_if(all, [](const auto& one) { return one.second == 0; });
  for (auto& [name, share] : all) share = std::round(share * (1 - kCountEpsilon) * 1e6) / 1e6;
  all.emplace(all.begin(), "users", kCountEpsilon);
  return all;
}

// The count has an epsilon and a delta of its own, so all that follows may depend on it in any way.
LogPlan::Budget::Budget(double whole_epsilon, double whole_delta)
    : name_delta(std::min({1e-12, whole_delta / 10, whole_epsilon / 100})),
      epsilon((1 - kCountEpsilon) * whole_epsilon + std::log1p(-name_delta)),
      delta((1 - kCountDelta) * whole_delta - name_delta) {
  count_sigma = unit_sigma = kNoSigma;
  if (std::isinf(epsilon)) return;
  count_sigma = gaussian_sigma(kCountEpsilon * whole_epsilon, kCountDelta * whole_delta);
  unit_sigma = gaussian_sigma(epsilon, delta);
}

LogPlan::LogPlan(const LogLayout& layout, std::vector<User> users, const LogSettings& settings,
                 double epsilon, double delta, SecretNoise& noise)
    : budget(epsilon, delta) {
  const auto one_each = [](User /*user*/, std::span<double> own) { own[0] = 1; };
  noisy_users =
      std::max(UserQueries(users, budget.count_sigma, 1, noise).sums(1, 1, 1, one_each)[0], 1.0);
  // A model needs many users, and those held out from it give only the logged value.
  const bool plans = layout.needs_planning();
  holds_out = noisy_users >= (plans ? 5000 : 1000) * std::max(budget.unit_sigma, 2.0);
  const std::span<User> held = noise.sample(users, holds_out ? 0.25 : 0);
  held_out.assign(held.begin(), held.end());
  training.assign(users.begin() + std::ssize(held), users.end());
  std::ranges::sort(held_out);
  std::ranges::sort(training);

  shares = shares_for(layout, holds_out);
  const double expected = noisy_users * (holds_out ? 0.75 : 1);
  const double batch = settings.batch.value_or(plans ? 192 : std::min(expected / 20, 2400.0));
  // Four binary digits are exact in a float, and let many runs share one calibration.
  const double rate = std::clamp(std::max(batch, 16.0) / expected, 1e-9, settings.batch ? 1 : 0.25);
  const double step = std::ldexp(1, std::ilogb(rate) - 3);
  sampling = {step * std::round(rate / step), settings.steps.value_or(plans ? 500 : 200)};
  if (std::isfinite(epsilon)) {
    sigma = sigma_beside_gaussian(sampling, budget.unit_sigma / std::sqrt(shares.queries()),
                                  budget.epsilon, budget.delta);
  }
}

}  // namespace tacit
