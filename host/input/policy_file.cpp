#include "host/input/policy_file.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/csv_writer.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/input/csv.h"

namespace tacit {
namespace {

using NameIndex = std::unordered_map<std::string, int>;

NameIndex index_of(const std::vector<std::string>& names, std::string (*key)(std::string_view)) {
  NameIndex index;
  for (std::size_t i = 0; i < names.size(); ++i) index.emplace(key(names[i]), i);
  return index;
}

std::string some_of(const std::vector<std::string>& names) {
  if (names.size() <= 8) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{}, {}, ... {}", names[0], names[1], names.back());
}

// Reads a number per state and action, from a column per action or from a row per action.
class ActionTable {
 public:
  ActionTable(std::string_view text, TableKind kind, const Mdp& mdp, const Names& names,
              const std::string& file)
      : csv_(text, file, {"state"}),
        kind_(kind),
        mdp_(mdp),
        names_(names),
        file_(file),
        states_(index_of(names.states, name_key)),
        actions_(index_of(names.actions, column_key)),
        lines_(mdp.states(), 0),
        values_(static_cast<std::size_t>(mdp.states()) * mdp.actions(), 0.0),
        given_(values_.size()) {
    for (std::size_t i = 0; i < names.action_aliases.size(); ++i) {
      actions_.emplace(names.action_aliases[i], i);
    }
  }

  // A lone `action` column stands for a probability of 1, in a policy.
  void read(std::initializer_list<const char*> value_names) {
    const bool of_policy = kind_ == TableKind::kProbabilities;
    const std::vector<std::size_t> columns = action_columns();
    const auto action_column = csv_.find("action");
    std::optional<std::size_t> value_column;
    for (const char* name : value_names)
      value_column = value_column ? value_column : csv_.find(name);
    if (columns.empty() && !(action_column && (value_column || of_policy))) {
      csv_.fail(fmt::format("beside 'state', the header needs {}a column for each action: {}",
                            of_policy ? "'action', or " : "", some_of(names_.actions)));
    }
    const std::size_t state_column = *csv_.find("state");
    while (csv_.next()) {
      const int state =
          look_up(states_, csv_.key(state_column), "state", state_column, names_.states);
      if (lines_[state] != 0 && (!columns.empty() || !value_column)) {
        csv_.fail(fmt::format("state {} was already given on line {}", names_.states[state],
                              lines_[state]));
      }
      lines_[state] = csv_.line();
      if (mdp_.is_terminal(state)) continue;
      for (int action = 0; action < static_cast<int>(columns.size()); ++action) {
        put(state, action, value_at(columns[action]));
      }
      if (!columns.empty()) continue;
      put(state,
          look_up(actions_, column_key(csv_.key(*action_column)), "action", *action_column,
                  names_.actions),
          value_column ? value_at(*value_column) : 1);
    }
    fill_gaps();
  }

  Observation observed() {
    return observe(std::move(values_), kind_, mdp_, names_, file_,
                   [this](int state) { return at_line(file_, lines_[state]); });
  }

 private:
  // Named as the action is, or with a prefix, as in q_left, p0 or Q(up). Empty unless all are
  // there.
  std::vector<std::size_t> action_columns() const {
    const std::size_t none = csv_.header().size();
    std::vector<std::size_t> columns(mdp_.actions(), none);
    for (std::size_t column = 0; column < none; ++column) {
      std::string name = csv_.header()[column];
      if (name == "state") continue;
      if (name.ends_with(')') || name.ends_with(']')) name.pop_back();
      for (const std::string& part :
           {csv_.header()[column], name.substr(name.find_first_of("_([") + 1),
            name.substr(name.find_last_of("_([") + 1),
            name.substr(name.find_last_not_of("0123456789") + 1)}) {
        const auto found = actions_.find(part);
        if (found == actions_.end()) continue;
        if (columns[found->second] != none) {
          csv_.fail("two columns stand for action " + quote(names_.actions[found->second]));
        }
        columns[found->second] = column;
        break;
      }
    }
    if (std::count(columns.begin(), columns.end(), none) > 0) columns.clear();
    return columns;
  }

  int look_up(const NameIndex& index, const std::string& key, const char* kind, std::size_t column,
              const std::vector<std::string>& known) const {
    if (const auto found = index.find(key); found != index.end()) return found->second;
    const bool has_aliases = &index == &actions_ && !names_.action_aliases.empty();
    csv_.fail(fmt::format("{} {} is not one of this world's, which are {}{}", kind,
                          quote(csv_.text(column)), some_of(known),
                          has_aliases ? ", or " + some_of(names_.action_aliases) : ""));
  }

  void put(int state, int action, double value) {
    const int cell = state * mdp_.actions() + action;
    if (given_[cell]) csv_.fail("this state and action were already given");
    given_[cell] = true;
    values_[cell] = value;
  }

  // A masked action has the logit -inf.
  double value_at(std::size_t column) {
    const bool is_masked =
        kind_ == TableKind::kLogits && parse_number(csv_.text(column)) == -HUGE_VAL;
    return is_masked ? -HUGE_VAL : csv_.number(column);
  }

  // A policy may leave out actions that it never takes.
  void fill_gaps() {
    for (int cell = 0; cell < static_cast<int>(values_.size()); ++cell) {
      const int state = cell / mdp_.actions();
      if (mdp_.is_terminal(state) || given_[cell]) continue;
      if (lines_[state] == 0) {
        values_[cell] = NAN;
      } else if (kind_ != TableKind::kProbabilities) {
        throw InputError(at_line(file_, lines_[state]),
                         fmt::format("state {} has no value for action {}", names_.states[state],
                                     names_.actions[cell % mdp_.actions()]));
      }
    }
  }

  CsvReader csv_;
  TableKind kind_;
  const Mdp& mdp_;
  const Names& names_;
  const std::string& file_;
  NameIndex states_, actions_;
  std::vector<std::size_t> lines_;
  std::vector<double> values_;
  std::vector<bool> given_;
};

}  // namespace

Observation parse_table(std::string_view text, TableKind kind, const Mdp& mdp, const Names& names,
                        const std::string& file) {
  ActionTable table(text, kind, mdp, names, file);
  if (kind == TableKind::kProbabilities) table.read({"probability", "prob"});
  if (kind == TableKind::kLogits) table.read({"logit", "logits", "value"});
  if (kind == TableKind::kQValues) table.read({"q", "q_value", "value"});
  return table.observed();
}

std::string format_policy(const Policy& policy, const Names& names) {
  std::string text = "state,action\n";
  for (std::size_t state = 0; state < names.states.size(); ++state) {
    text += csv_cell(names.states[state]) + ',' + csv_cell(names.actions[policy[state]]) + '\n';
  }
  return text;
}

std::string format_q_values(const std::vector<double>& q_values, const Names& names) {
  std::string text = "state";
  for (const std::string& action : names.actions) text += ',' + csv_cell("q_" + action);
  auto value = q_values.begin();
  for (const std::string& state : names.states) {
    text += '\n' + csv_cell(state);
    for (std::size_t action = 0; action < names.actions.size(); ++action) {
      text += fmt::format(",{}", *value++);
    }
  }
  return text + '\n';
}

}  // namespace tacit
