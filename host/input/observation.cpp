#include "host/input/observation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "host/base/error.h"

namespace tacit {
namespace {

Policy best_actions(const std::vector<double>& table, int actions) {
  Policy policy;
  for (auto row = table.begin(); row != table.end(); row += actions) {
    policy.push_back(static_cast<int>(std::max_element(row, row + actions) - row));
  }
  return policy;
}

}  // namespace

Observation from_probabilities(std::vector<double> table, const Mdp& mdp, const Names& names,
                               const StatePlace& place) {
  // Policies are often printed to two or three places.
  constexpr double kTolerance = 0.021;
  bool mixes = false;
  for (int state = 0; state < mdp.states(); ++state) {
    if (mdp.is_terminal(state)) continue;
    const auto row = std::span(table).subspan(state * mdp.actions(), mdp.actions());
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    const bool negative = *std::min_element(row.begin(), row.end()) < 0;
    if (negative || !(std::abs(sum - 1) <= kTolerance)) {
      throw InputError(
          place(state),
          fmt::format(
              "the probabilities of state {} {}; for Q-values, use --q-values", names.states[state],
              negative ? "include a negative one" : fmt::format("sum to {:.6g}, not 1", sum)));
    }
    for (double& chance : row) chance /= sum;
    mixes = mixes || *std::max_element(row.begin(), row.end()) < 1;
  }
  return {best_actions(table, mdp.actions()), mixes ? std::move(table) : std::vector<double>{}};
}

Observation from_q_values(std::vector<double> table, const Mdp& mdp, const StatePlace& place) {
  for (std::size_t cell = 0; cell < table.size(); ++cell) {
    if (std::abs(table[cell]) <= 1e30) continue;
    throw InputError(place(static_cast<int>(cell) / mdp.actions()),
                     "a Q-value is a number of at most 1e30 in size");
  }
  return {best_actions(table, mdp.actions()), {}, std::move(table)};
}

}  // namespace tacit
