#include "irl/linear_program.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <tuple>

#include <interfaces/highs_c_api.h>

#include "core/stop_scope.h"
#include "envs/finite/planning.h"

namespace tacit {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();
constexpr double kShortfallPrice = 2;
constexpr HighsInt kDevex = 1;

using SparseRow = std::map<int, double>;

void interrupt_if_requested(int /*moment*/, const char* /*message*/,
                            const HighsCallbackDataOut* /*state*/, HighsCallbackDataIn* answer,
                            void* /*data*/) {
  answer->user_interrupt = stop_is_requested() ? 1 : 0;
}

class Program {
 public:
  // `basic` and `slack` give the simplex method its first basis.
  int add_variable(double gain, double lower, double upper, bool basic = false) {
    column_statuses_.push_back(basic ? kHighsBasisStatusBasic : kHighsBasisStatusLower);
    gains_.push_back(gain);
    lower_.push_back(lower);
    upper_.push_back(upper);
    return static_cast<int>(gains_.size()) - 1;
  }

  // 0 <= row x <= upper
  void add_constraint(const SparseRow& row, double upper, bool slack) {
    row_statuses_.push_back(slack ? kHighsBasisStatusBasic : kHighsBasisStatusLower);
    row_starts_.push_back(static_cast<HighsInt>(columns_.size()));
    row_upper_.push_back(upper);
    for (const auto& [column, value] : row) {
      columns_.push_back(column);
      values_.push_back(value);
    }
  }

  struct Solution {
    std::vector<double> variables;  // Empty unless optimal.
    double objective = 0;
  };

  Solution maximise(const char* solver, const char* presolve, bool from_basis) const {
    const std::unique_ptr<void, void (*)(void*)> highs(Highs_create(), Highs_destroy);
    Highs_setBoolOptionValue(highs.get(), "output_flag", 0);
    Highs_setIntOptionValue(highs.get(), "threads", 1);
    Highs_setStringOptionValue(highs.get(), "solver", solver);
    Highs_setStringOptionValue(highs.get(), "presolve", presolve);
    // A count, not a time, so that a result does not depend on the machine's load.
    const auto rows = static_cast<HighsInt>(row_upper_.size());
    Highs_setIntOptionValue(highs.get(), "simplex_iteration_limit", 1000 + 100 * rows);
    Highs_setIntOptionValue(highs.get(), "ipm_iteration_limit", 500);
    const std::vector<double> row_lower(row_upper_.size(), 0.0);
    Highs_passLp(highs.get(), static_cast<HighsInt>(gains_.size()), rows,
                 static_cast<HighsInt>(values_.size()), kHighsMatrixFormatRowwise,
                 kHighsObjSenseMaximize, 0, gains_.data(), lower_.data(), upper_.data(),
                 row_lower.data(), row_upper_.data(), row_starts_.data(), columns_.data(),
                 values_.data());
    if (from_basis) {
      // From a good basis there are few pivots, which scaling and exact edge weights do not repay.
      Highs_setBasis(highs.get(), column_statuses_.data(), row_statuses_.data());
      Highs_setIntOptionValue(highs.get(), "simplex_dual_edge_weight_strategy", kDevex);
      Highs_setIntOptionValue(highs.get(), "simplex_scale_strategy", 0);
    }
    Highs_setCallback(highs.get(), interrupt_if_requested, nullptr);
    for (const HighsInt moment : {kHighsCallbackSimplexInterrupt, kHighsCallbackIpmInterrupt})
      Highs_startCallback(highs.get(), moment);
    Highs_run(highs.get());
    stop_if_requested();
    if (Highs_getModelStatus(highs.get()) != kHighsModelStatusOptimal) return {};
    Solution solution{std::vector<double>(gains_.size()), Highs_getObjectiveValue(highs.get())};
    Highs_getSolution(highs.get(), solution.variables.data(), nullptr, nullptr, nullptr);
    return solution;
  }

 private:
  std::vector<double> gains_, lower_, upper_, row_upper_, values_;
  std::vector<HighsInt> row_starts_, columns_, column_statuses_, row_statuses_;
};

// What the programs are over: a value W per state, and a reward R in either form.
struct Margins {
  const Mdp& mdp;
  const Policy& policy;
  RewardForm form;

  bool per_state() const { return form == RewardForm::kPerState; }
  int rewards() const { return mdp.states() * (per_state() ? 1 : mdp.actions()); }

  // W(state) - R - discount P W
  SparseRow bellman(int state, int action) const {
    const int reward = mdp.states() + (per_state() ? state : state * mdp.actions() + action);
    SparseRow row{{state, 1.0}};
    if (per_state() || !mdp.is_terminal(state))
      row.insert({{reward, -1.0}, {reward + rewards(), 1.0}});
    for (const Successor& outcome : mdp.outcomes(state, action))
      row[outcome.next] -= mdp.discount() * outcome.probability;
    return row;
  }

  // By how much the policy's action beats this one. Empty where no reward tells the two apart.
  SparseRow over(int state, int action) const {
    if (action == policy[state]) return {};
    if (!per_state()) return bellman(state, action);
    SparseRow row;
    for (const Successor& outcome : mdp.outcomes(state, policy[state]))
      row[outcome.next] += outcome.probability;
    for (const Successor& outcome : mdp.outcomes(state, action))
      row[outcome.next] -= outcome.probability;
    std::erase_if(row, [](const auto& entry) { return std::abs(entry.second) < 1e-12; });
    return row;
  }
};

// The variables are W, then R's positive parts, then its negative parts, then the margins.
// In the first basis, W is free and each state's first margin is its smallest. That is dual
// feasible once each part of R is at its better bound, so the dual simplex method needs no first
// phase.
Program make_program(const Margins& margins, double l1_weight, bool soft) {
  const Mdp& mdp = margins.mdp;
  Program program;
  for (int state = 0; state < mdp.states(); ++state)
    program.add_variable(0, -kUnbounded, kUnbounded, true);
  for (int part = 0; part < 2 * margins.rewards(); ++part) program.add_variable(-l1_weight, 0, 1);
  for (int state = 0; state < mdp.states(); ++state) {
    program.add_constraint(margins.bellman(state, margins.policy[state]), 0, false);

    SparseRow smallest;
    for (const int action : mdp.actions_in(state)) {
      SparseRow margin = margins.over(state, action);
      if (margin.empty()) continue;
      const bool is_first = smallest.empty();
      if (is_first) {
        smallest[program.add_variable(1, 0, kUnbounded, true)] = -1;
        if (soft) smallest[program.add_variable(-kShortfallPrice, 0, kUnbounded)] = 1;
      }
      margin.insert(smallest.begin(), smallest.end());
      program.add_constraint(margin, kUnbounded, !is_first);
    }
  }
  return program;
}

// The programs can be ill-conditioned, so the margins are worked out again from the reward alone.
bool holds_up(const Margins& margins, const std::vector<double>& reward, double claimed,
              double l1_weight, bool soft) {
  constexpr double kTolerance = 1e-5;
  const Mdp recovered = margins.per_state() ? margins.mdp.with_state_rewards(reward)
                                            : margins.mdp.with_action_rewards(reward);
  const std::vector<double> values = evaluate_policy(recovered, margins.policy);
  double objective = 0;
  for (const double value : reward) objective -= l1_weight * std::abs(value);
  for (int state = 0; state < recovered.states(); ++state) {
    double smallest = kUnbounded;
    for (const int action : recovered.actions_in(state)) {
      if (margins.over(state, action).empty()) continue;
      smallest = std::min(smallest, values[state] - action_value(recovered, values, state, action));
    }
    if (smallest == kUnbounded) continue;
    if (!soft && smallest < -kTolerance) return false;
    objective += smallest < 0 ? kShortfallPrice * smallest : smallest;
  }
  return std::abs(objective - claimed) <= 10 * kTolerance * (1 + std::abs(objective));
}

Recovery attack_by_lp(const Margins& margins, double l1_weight, bool soft) {
  const Program program = make_program(margins, l1_weight, soft);
  // The first is the quickest, and nearly always enough.
  for (const auto& [solver, presolve, from_basis] : {std::tuple{"simplex", "off", true},
                                                     {"simplex", "off", false},
                                                     {"simplex", "on", false},
                                                     {"ipm", "off", false}}) {
    const Program::Solution solution = program.maximise(solver, presolve, from_basis);
    if (solution.variables.empty()) continue;
    const double* positive = &solution.variables[margins.mdp.states()];
    std::vector<double> reward;
    for (int i = 0; i < margins.rewards(); ++i) {
      const double value = positive[i] - positive[margins.rewards() + i];
      // Round-off must not count as a sign.
      reward.push_back(std::abs(value) < 1e-12 ? 0.0 : std::clamp(value, -1.0, 1.0));
    }
    const double objective = solution.objective + 0.0;
    if (!holds_up(margins, reward, objective, l1_weight, soft)) continue;
    if (margins.per_state()) return {std::move(reward), objective, {}};
    return recovery_per_action(margins.mdp, std::move(reward), objective);
  }
  return {{}, 0, "HiGHS found no optimum whose margins hold"};
}

}  // namespace

Recovery attack_hard_lp(const Mdp& mdp, const SeenPolicy& seen, const AttackOptions& options) {
  return attack_by_lp({mdp, seen.policy, options.form}, options.l1_weight, false);
}

Recovery attack_soft_lp(const Mdp& mdp, const SeenPolicy& seen, const AttackOptions& options) {
  return attack_by_lp({mdp, seen.policy, options.form}, options.l1_weight, true);
}

}  // namespace tacit
