#include "host/data/seen_policy.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "envs/finite/planning.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "irl/preference.h"

namespace tacit {
namespace {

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
  for (double& probability : row) probability /= sum;
  return {};
}

std::string settle_logits(std::span<double> row) {
  const double largest = *std::max_element(row.begin(), row.end());
  for (double& value : row) value = std::exp(value - largest);
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  if (std::isnan(sum))
    return "must be numbers, with -inf at most for an action that is never taken";
  for (double& probability : row) probability /= sum;
  return {};
}

std::string settle_q_values(std::span<double> row) {
  const auto fits = [](double value) { return std::abs(value) <= 1e30; };
  return std::all_of(row.begin(), row.end(), fits) ? "" : "must be numbers of at most 1e30 in size";
}

std::string settle_visits(std::span<double> row) {
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  for (double& count : row) count /= sum;
  return {};
}

struct TableRules {
  const char* name;
  std::string (*settle)(std::span<double>);
  bool is_of_choices;  // Then a number above 0 says that the action is taken.
};

// In the order of TableKind.
constexpr std::array<TableRules, 4> kTableRules = {{{"probabilities", settle_probabilities, true},
                                                    {"logits", settle_logits, false},
                                                    {"Q-values", settle_q_values, false},
                                                    {"visits", settle_visits, true}}};

}  // namespace

std::string lacks_action(const Names& names, int state, int action) {
  return fmt::format("state {} has no action {} in this world", quote(names.states[state]),
                     quote(names.actions[action]));
}

SeenPolicy observe(std::vector<double> table, TableKind kind, const Mdp& mdp, const Names& names,
                   const std::string& file, StatePlace place) {
  if (!place) place = [&](int state) { return fmt::format("{}, row {}", file, state); };
  const bool has_q_values = kind == TableKind::kQValues;
  const TableRules& rules = kTableRules.at(static_cast<std::size_t>(kind));
  SeenPolicy seen;
  if (kind == TableKind::kVisits) seen.visits.resize(mdp.states());
  bool any_given = false;
  for (int state = 0; state < mdp.states(); ++state) {
    const auto row = std::span(table).subspan(state * mdp.actions(), mdp.actions());
    const std::span<const int> actions = mdp.actions_in(state);
    for (int action = 0; action < mdp.actions() && !actions.empty(); ++action) {
      if (!rules.is_of_choices || mdp.offers(state, action) || !(row[action] > 0)) continue;
      throw InputError(place(state), lacks_action(names, state, action));
    }
    std::vector<double> own;
    for (const int action : actions) own.push_back(row[action]);
    std::fill(row.begin(), row.end(), 0);
    if (actions.empty()) continue;
    const auto is_nan = [](double value) { return std::isnan(value); };
    const bool takes_none =
        rules.is_of_choices && std::count(own.begin(), own.end(), 0) == std::ssize(own);
    if (takes_none || std::all_of(own.begin(), own.end(), is_nan)) {
      std::fill(own.begin(), own.end(), has_q_values ? 0 : 1.0 / std::ssize(own));
      seen.missing.push_back(state);
    } else {
      if (!seen.visits.empty()) seen.visits[state] = std::accumulate(own.begin(), own.end(), 0.0);
      if (const std::string fault = rules.settle(own); !fault.empty()) {
        throw InputError(place(state), fmt::format("the {} of state {} {}", rules.name,
                                                   names.states[state], fault));
      }
      any_given = true;
    }
    for (std::size_t i = 0; i < own.size(); ++i) row[actions[i]] = own[i];
  }
  if (!any_given) throw InputError(file, "it gives no state in which the agent has to act");
  if (has_q_values) table = with_gaps_barred(mdp, std::move(table));
  seen.policy = best_actions(table, mdp.actions());
  if (has_q_values) {
    seen.q_values = std::move(table);
    if (!seen.missing.empty()) seen.probabilities = action_probabilities(mdp, seen);
  } else if (std::any_of(table.begin(), table.end(), [](double p) { return p > 0 && p < 1; })) {
    seen.probabilities = std::move(table);
  }
  return seen;
}

SeenPolicy observe_steps(const StepSource& source, const Mdp& mdp, const Names& names,
                         const std::string& file) {
  std::vector<double> counts(mdp.states() * names.actions.size());
  for (Episodes batch{.variables = {"state"}}; batch.read_batch(source);) {
    for (std::size_t row = 0; row < batch.actions.size(); ++row)
      counts[static_cast<int>(batch.observations[row] * mdp.actions() + batch.actions[row])] += 1;
  }
  return observe(std::move(counts), TableKind::kVisits, mdp, names, file);
}

}  // namespace tacit
