#include "host/logs/cautious_policy.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "envs/finite/planning.h"
#include "host/base/limits.h"
#include "host/input/name_order.h"

namespace tacit {
namespace {

using NamePlaces = std::map<std::string, int>;

// Adds the names in order.
NamePlaces places_of(const std::vector<ReleasedCell>& cells, std::string ReleasedCell::*field,
                     std::vector<std::string>& names) {
  NamePlaces places;
  for (const ReleasedCell& cell : cells) {
    if (places.emplace(cell.*field, 0).second) names.push_back(cell.*field);
  }
  sort_names(names);
  for (int place = 0; place < std::ssize(names); ++place) places[names[place]] = place;
  return places;
}

// Its last state is the ending.
class LoggedModel {
 public:
  LoggedModel(const std::vector<ReleasedCell>& cells, const CautiousRules& rules, Names& names)
      : rules_(rules),
        states_(places_of(cells, &ReleasedCell::state, names.states)),
        actions_(places_of(cells, &ReleasedCell::action, names.actions)) {
    if (states_.size() * actions_.size() > kMaxStateActions) {
      throw std::runtime_error(fmt::format(
          "the released cells have {} states and {} actions, and their product is at most {}",
          states_.size(), actions_.size(), kMaxStateActions));
    }
    rows_.resize((states_.size() + 1) * actions_.size());
    totals_.resize(rows_.size());
    for (const ReleasedCell& cell : cells) {
      const std::size_t row = states_.at(cell.state) * actions_.size() + actions_.at(cell.action);
      rows_[row].push_back(&cell);
      totals_[row] += cell.count;
      worst_reward_ = std::min(worst_reward_, reward_of(cell));
    }
  }

  // Of the actions that are best, the one that most users took.
  Policy plan() const {
    const Mdp model = mdp(rules_.threshold / 2, worst_case());
    const std::vector<double> values = value_iteration(model).values;
    const double tolerance = 100 * tie_tolerance(values);
    const std::vector<double> q = q_table(model, values);
    const Policy best = best_actions(q, model.actions());
    std::vector<double> support(states_.size() * actions_.size());
    for (const int row : model.offered_rows()) {
      const int state = row / model.actions();
      if (q[row] >= q[state * model.actions() + best[state]] - tolerance)
        support[row] = totals_[row];
    }
    return best_actions(support, model.actions());
  }

 private:
  // The worst reward alone is not enough: where every step costs, to end with it is a gain.
  double worst_case() const {
    const Mdp plain = mdp(0, 0);
    std::vector<double> logged = totals_;
    for (auto row = logged.begin(); row != logged.end(); row += plain.actions()) {
      const double visits = std::accumulate(row, row + plain.actions(), 0.0);
      for (double& chance : std::span(row, plain.actions())) chance /= std::max(visits, 1.0);
    }
    const std::vector<double> values =
        evaluate_mixed_policy(plain.with_discount(plain.damped_discount()), logged);
    return std::min(worst_reward_, *std::min_element(values.begin(), values.end() - 1));
  }

  // Each action gets a count of `doubt` more, on ending with `worst`. A state without cells is
  // worth that too.
  Mdp mdp(double doubt, double worst) const {
    const int ending = static_cast<int>(states_.size());
    Mdp model(static_cast<int>(actions_.size()), rules_.discount, std::vector<double>(ending + 1));
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      std::vector<Successor> outcomes;
      const double total = totals_[row] + doubt;
      for (const ReleasedCell* cell : rows_[row]) {
        const auto next = cell->terminal ? states_.end() : states_.find(cell->next_state);
        const bool is_unknown = next == states_.end() && !cell->terminal && rules_.marks_endings;
        outcomes.push_back({next == states_.end() ? ending : next->second, cell->count / total,
                            reward_of(*cell) + (is_unknown ? rules_.discount * worst : 0)});
      }
      if (!outcomes.empty()) outcomes.push_back({ending, doubt / total, worst});
      model.add_row(std::move(outcomes));
    }
    return model;
  }

  double reward_of(const ReleasedCell& cell) const {
    return rules_.reward_step * static_cast<double>(cell.reward_steps);
  }

  CautiousRules rules_;
  NamePlaces states_, actions_;
  std::vector<std::vector<const ReleasedCell*>> rows_;
  std::vector<double> totals_;
  double worst_reward_ = HUGE_VAL;
};

}  // namespace

LoggedPolicy cautious_policy(const std::vector<ReleasedCell>& cells, const CautiousRules& rules) {
  LoggedPolicy planned;
  if (cells.empty()) return planned;
  planned.policy = LoggedModel(cells, rules, planned.names).plan();
  return planned;
}

}  // namespace tacit
