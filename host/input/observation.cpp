#include "host/input/observation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "host/base/error.h"
#include "irl/preference.h"

namespace tacit {
namespace {

Policy best_actions(const std::vector<double>& table, int actions) {
  Policy policy;
  for (auto row = table.begin(); row != table.end(); row += actions) {
    policy.push_back(static_cast<int>(std::max_element(row, row + actions) - row));
  }
  return policy;
}

// Each of these makes a row sound, or returns what is wrong with it.
std::string settle_probabilities(std::span<double> row) {
  // Policies are often printed to two or three places.
  constexpr double kTolerance = 0.021;
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  const bool negative = *std::min_element(row.begin(), row.end()) < 0;
  if (negative || !(std::abs(sum - 1) <= kTolerance)) {
    return (negative ? "include a negative one" : fmt::format("sum to {:.6g}, not 1", sum)) +
           "; for Q-values, use --q-values, and for logits, --logits";
  }
  for (double& chance : row) chance /= sum;
  return {};
}

std::string settle_logits(std::span<double> row) {
  const double largest = *std::max_element(row.begin(), row.end());
  for (double& value : row) value = std::exp(value - largest);
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  if (std::isnan(sum))
    return "must be numbers, with -inf at most for an action that is never taken";
  for (double& chance : row) chance /= sum;
  return {};
}

std::string settle_q_values(std::span<double> row) {
  const auto fits = [](double value) { return std::abs(value) <= 1e30; };
  return std::all_of(row.begin(), row.end(), fits) ? "" : "must be numbers of at most 1e30 in size";
}

}  // namespace

Observation observe(std::vector<double> table, TableKind kind, const Mdp& mdp, const Names& names,
                    const std::string& file, const StatePlace& place) {
  const bool has_q_values = kind == TableKind::kQValues;
  const bool has_logits = kind == TableKind::kLogits;
  const auto settle = has_q_values ? settle_q_values
                      : has_logits ? settle_logits
                                   : settle_probabilities;
  Observation seen;
  bool any_given = false;
  for (int state = 0; state < mdp.states(); ++state) {
    const auto row = std::span(table).subspan(state * mdp.actions(), mdp.actions());
    if (mdp.is_terminal(state)) {
      std::fill(row.begin(), row.end(), 0);
    } else if (std::all_of(row.begin(), row.end(),
                           [](double value) { return std::isnan(value); })) {
      std::fill(row.begin(), row.end(), has_q_values ? 0 : 1.0 / mdp.actions());
      seen.missing.push_back(state);
    } else if (const std::string fault = settle(row); !fault.empty()) {
      throw InputError(place(state), fmt::format("the {} of state {} {}",
                                                 has_q_values ? "Q-values"
                                                 : has_logits ? "logits"
                                                              : "probabilities",
                                                 names.states[state], fault));
    } else {
      any_given = true;
    }
  }
  if (!any_given) throw InputError(file, "it gives no state in which the agent has to act");
  seen.policy = best_actions(table, mdp.actions());
  if (has_q_values) {
    seen.q_values = std::move(table);
    if (!seen.missing.empty()) seen.probabilities = action_chances(mdp, seen);
  } else if (std::any_of(table.begin(), table.end(), [](double p) { return p > 0 && p < 1; })) {
    seen.probabilities = std::move(table);
  }
  return seen;
}

}  // namespace tacit
