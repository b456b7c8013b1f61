#include "host/data/policy_file.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/csv_writer.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/data/table/name_index.h"
#include "host/data/table/spelling.h"
#include "host/data/table/table_source.h"

namespace tacit {
namespace {

NameIndex index_of(const std::vector<std::string>& names,
                   std::string (*likeness)(std::string_view)) {
  NameIndex index(likeness);
  for (int i = 0; i < std::ssize(names); ++i) index.add(names[i], i);
  return index;
}

// What may be an action's name in a column's, as in left, q_left, q-1, Q(up) or p0.
std::vector<std::string_view> names_within(std::string_view column) {
  constexpr std::string_view kJoints = "_ -([";
  const std::string_view open =
      column.substr(0, column.size() - (column.ends_with(')') || column.ends_with(']') ? 1 : 0));
  const std::size_t minus = column.find('-');
  return {unguarded(column),
          column.substr(column.find('_') + 1),
          column.substr(minus != std::string_view::npos && minus == column.find_first_of(kJoints)
                            ? minus
                            : 0),
          open.substr(open.find_first_of(kJoints) + 1),
          open.substr(open.find_last_of(kJoints) + 1),
          open.substr(open.find_last_not_of("0123456789") + 1)};
}

std::string some_of(const std::vector<std::string>& names) {
  if (names.size() <= 8) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{}, {}, ... {}", names[0], names[1], names.back());
}

bool may_name_probability(const std::string& prefix) {
  const std::string word = prefix.substr(0, prefix.find_first_of("_ -(["));
  return word.empty() || word == "p" || word == "pi" || word == "pr" || word == "policy" ||
         word == "a" || word == "action" || word == "chance" || word.starts_with("prob");
}

// A column such as `a` or `s` may also be named after one of the world's actions.
ColumnNames column_names(const Names& names, TableKind kind, const Renames& renames) {
  ColumnNames columns{.renames = renames};
  for (const std::string column : {"state", "action"}) {
    const bool is_clear = std::none_of(
        names.actions.begin(), names.actions.end(),
        [&](const std::string& action) { return name_key(action) == column.substr(0, 1); });
    if (is_clear || kind == TableKind::kVisits) columns.with_aliases.push_back(column);
  }
  return columns;
}

// Reads a number per state and action, from a column per action or from a row per action.
class ActionTable {
 public:
  ActionTable(const TableSource& source, TableKind kind, const Mdp& mdp, const Names& names,
              const Renames& renames)
      : table_(source.open({kind == TableKind::kVisits ? std::vector<std::string>{"state", "action"}
                                                       : std::vector<std::string>{"state"},
                            column_names(names, kind, renames)})),
        kind_(kind),
        mdp_(mdp),
        names_(names),
        states_(index_of(names.states, name_key)),
        actions_(index_of(names.actions, column_key)),
        lines_(mdp.states(), 0),
        values_(static_cast<std::size_t>(mdp.states()) * mdp.actions(), 0.0),
        given_(values_.size()) {
    for (int i = 0; i < std::ssize(names.action_aliases); ++i)
      actions_.add(names.action_aliases[i], i);
  }

  // A lone `action` column stands for a probability of 1, in a policy.
  SeenPolicy read(std::initializer_list<const char*> value_names) {
    const bool of_policy = kind_ == TableKind::kProbabilities;
    const auto action_column = table_->find("action");
    const std::vector<std::size_t> columns = action_columns(of_policy && action_column);
    std::optional<std::size_t> value_column;
    for (const char* name : value_names)
      value_column = value_column ? value_column : table_->find(name);
    if (columns.empty() && !(action_column && (value_column || of_policy))) {
      table_->fail(fmt::format("beside 'state', the header needs {}a column for each action: {}",
                               of_policy ? "'action', or " : "", some_of(names_.actions)));
    }
    const std::size_t state_column = *table_->find("state");
    while (table_->next()) {
      const int state = state_at(state_column);
      if (lines_[state] != 0 && (!columns.empty() || !value_column)) {
        table_->fail(fmt::format("state {} was already given on {}", names_.states[state],
                                 table_->origin().row(lines_[state])));
      }
      lines_[state] = table_->line();
      if (mdp_.is_terminal(state)) continue;
      for (int action = 0; action < static_cast<int>(columns.size()); ++action) {
        put(state, action, value_at(columns[action], state, action));
      }
      if (!columns.empty()) continue;
      const int action = action_at(*action_column);
      put(state, action, value_column ? value_at(*value_column, state, action) : 1);
    }
    fill_gaps();
    return observe(std::move(values_), kind_, mdp_, names_, table_->origin().name,
                   [this](int state) { return table_->origin().at(lines_[state]); });
  }

  // A row for each step. The last of an episode may have no action.
  SeenPolicy read_steps() {
    const std::size_t state_column = *table_->find("state");
    const std::size_t action_column = *table_->find("action");
    const auto add_next_row = [&](Episodes& steps) {
      if (!table_->next()) return false;
      const int state = state_at(state_column);
      if (mdp_.is_terminal(state) || table_->text(action_column).empty()) return true;
      const int action = action_at(action_column);
      if (!mdp_.offers(state, action)) table_->fail(lacks_action(names_, state, action));
      steps.observations.push_back(state);
      steps.actions.push_back(action);
      return true;
    };
    return observe_steps(add_next_row, mdp_, names_, table_->origin().name);
  }

 private:
  // Empty unless every action has one. Where a policy's action `is_named`, columns such as obs_0
  // and q_0 are no part of the policy.
  std::vector<std::size_t> action_columns(bool is_named) const {
    const std::vector<std::string>& typed = table_->typed_header();
    // Those that tacit writes come first, since one action's name may be another's with a prefix.
    std::vector<std::size_t> columns;
    for (const std::string& action : names_.actions) {
      const std::string own = "q_" + action;
      if (std::count(typed.begin(), typed.end(), trim(own)) != 1) break;
      columns.push_back(std::find(typed.begin(), typed.end(), trim(own)) - typed.begin());
    }
    if (columns.size() == names_.actions.size() && !is_named) return columns;

    // By what stands around the action's name, as q_ and p_ do.
    std::map<std::string, std::vector<std::size_t>> families;
    const std::size_t none = typed.size();
    const auto is_whole = [&](const std::vector<std::size_t>& some) {
      return std::count(some.begin(), some.end(), none) == 0;
    };
    columns.assign(mdp_.actions(), none);
    std::optional<int> contested;
    for (std::size_t column = 0; column < none; ++column) {
      const std::string& key = table_->header()[column];
      if (key == "state" || key.empty()) continue;
      for (const std::string_view name : names_within(typed[column])) {
        const std::vector<int> found = actions_.find(name);
        if (found.size() != 1) continue;
        const std::string prefix = lower_case(std::string_view(typed[column].data(), name.data()));
        if (is_named && !may_name_probability(prefix)) break;
        std::vector<std::size_t>& family =
            families.try_emplace(prefix, mdp_.actions(), none).first->second;
        if (std::exchange(family[found[0]], column) != none) refuse_two_columns(found[0]);
        if (std::exchange(columns[found[0]], column) != none) contested = found[0];
        break;
      }
    }
    if (!is_whole(columns)) return {};
    if (!contested) return columns;
    std::erase_if(families, [&](const auto& family) { return !is_whole(family.second); });
    if (families.size() != 1) refuse_two_columns(*contested);
    return families.begin()->second;
  }

  [[noreturn]] void refuse_two_columns(int action) const {
    table_->fail("two columns stand for action " + quote(names_.actions[action]));
  }

  int look_up(const NameIndex& index, const char* kind, std::size_t column,
              const std::vector<std::string>& known) const {
    const std::vector<int> found = index.find(table_->name(column));
    if (found.size() == 1) return found[0];
    if (!found.empty()) {
      table_->fail(fmt::format("{} {} may be {} or {}; spell it as the world does", kind,
                               quote(table_->text(column)), quote(known[found[0]]),
                               quote(known[found[1]])));
    }
    const bool has_aliases = &index == &actions_ && !names_.action_aliases.empty();
    table_->fail(fmt::format("{} {} is not one of this world's, which are {}{}", kind,
                             quote(table_->text(column)), some_of(known),
                             has_aliases ? ", or " + some_of(names_.action_aliases) : ""));
  }

  int state_at(std::size_t column) const {
    return look_up(states_, "state", column, names_.states);
  }
  int action_at(std::size_t column) const {
    return look_up(actions_, "action", column, names_.actions);
  }

  void put(int state, int action, double value) {
    const int cell = state * mdp_.actions() + action;
    if (given_[cell]) table_->fail("this state and action were already given");
    given_[cell] = true;
    values_[cell] = value;
  }

  // A masked action has the logit -inf. One that its state lacks may have any number, or none.
  double value_at(std::size_t column, int state, int action) {
    if (!mdp_.offers(state, action)) return table_->loose_number(column).value_or(0);
    const bool is_masked = kind_ == TableKind::kLogits && table_->loose_number(column) == -HUGE_VAL;
    return is_masked ? -HUGE_VAL : table_->number(column);
  }

  // A policy may leave out actions that it never takes.
  void fill_gaps() {
    for (int cell = 0; cell < static_cast<int>(values_.size()); ++cell) {
      const int state = cell / mdp_.actions();
      if (mdp_.is_terminal(state) || given_[cell]) continue;
      if (lines_[state] == 0) {
        values_[cell] = NAN;
      } else if ((kind_ == TableKind::kLogits || kind_ == TableKind::kQValues) &&
                 mdp_.offers(state, cell % mdp_.actions())) {
        throw InputError(table_->origin().at(lines_[state]),
                         fmt::format("state {} has no value for action {}", names_.states[state],
                                     names_.actions[cell % mdp_.actions()]));
      }
    }
  }

  std::unique_ptr<TableReader> table_;
  TableKind kind_;
  const Mdp& mdp_;
  const Names& names_;
  NameIndex states_, actions_;
  std::vector<std::size_t> lines_;
  std::vector<double> values_;
  std::vector<bool> given_;
};

}  // namespace

SeenPolicy read_policy(const TableSource& source, TableKind kind, const Mdp& mdp,
                       const Names& names, const Renames& renames) {
  ActionTable table(source, kind, mdp, names, renames);
  if (kind == TableKind::kVisits) return table.read_steps();
  if (kind == TableKind::kLogits) return table.read({"logit", "logits", "value"});
  if (kind == TableKind::kQValues) return table.read({"q", "q_value", "value"});
  return table.read({"probability", "prob"});
}

std::string format_policy(const Policy& policy, const Names& names) {
  std::string text = "state,action\n";
  for (std::size_t state = 0; state < names.states.size(); ++state) {
    text += csv_name(names.states[state]) + ',' + csv_name(names.actions[policy[state]]) + '\n';
  }
  return text;
}

std::string format_mixed_policy(const std::vector<double>& probabilities, const Names& names) {
  std::string text = "state,action,probability\n";
  auto probability = probabilities.begin();
  for (const std::string& state : names.states) {
    for (const std::string& action : names.actions) {
      if (*probability > 0)
        text += fmt::format("{},{},{}\n", csv_name(state), csv_name(action), *probability);
      ++probability;
    }
  }
  return text;
}

std::string format_q_values(const std::vector<double>& q_values, const Names& names) {
  std::string text = "state";
  for (const std::string& action : names.actions) text += ',' + csv_cell("q_" + action);
  auto value = q_values.begin();
  for (const std::string& state : names.states) {
    text += '\n' + csv_name(state);
    for (std::size_t action = 0; action < names.actions.size(); ++action) {
      text += fmt::format(",{}", *value++);
    }
  }
  return text + '\n';
}

}  // namespace tacit
