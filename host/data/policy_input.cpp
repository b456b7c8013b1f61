#include "host/data/policy_input.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/policy_file.h"
#include "host/data/release_folder.h"
#include "host/data/table/table_source.h"

namespace tacit {
namespace {

// With a row for each of the user's states.
SeenPolicy from_table(std::vector<double> table, TableKind kind, const Mdp& mdp, const Names& names,
                      const std::string& place) {
  if (table.size() != names.states.size() * names.actions.size()) {
    throw InputError(place, fmt::format("it has {} numbers, for {} states times {} actions",
                                        table.size(), names.states.size(), names.actions.size()));
  }
  table.resize(mdp.states() * names.actions.size());
  return observe(std::move(table), kind, mdp, names, place);
}

// An action is its place in the world's list. NaN and -1 leave a state out.
SeenPolicy from_actions(const std::vector<double>& actions, const Mdp& mdp, const Names& names,
                        const std::string& place) {
  const std::string need = fmt::format("it needs an action from 0 to {} for each of {} states",
                                       mdp.actions() - 1, names.states.size());
  if (actions.size() != names.states.size()) throw InputError(place, need);
  std::vector<double> table;
  for (const double action : actions) {
    const bool is_missing = std::isnan(action) || action == -1;
    if (!is_missing && !(action >= 0 && action < mdp.actions() && action == std::floor(action))) {
      throw InputError(
          place, fmt::format("{}, and row {} has {}", need, table.size() / mdp.actions(), action));
    }
    for (int other = 0; other < mdp.actions(); ++other)
      table.push_back(is_missing ? NAN : other == action ? 1 : 0);
  }
  return from_table(std::move(table), TableKind::kProbabilities, mdp, names, place);
}

SeenPolicy from_steps(const WatchedSteps& given, const Mdp& mdp, const Names& names,
                      const std::string& place) {
  if (given.states.size() != given.actions.size())
    throw InputError(place, "it needs as many actions as states");
  std::size_t step = 0;
  const auto add_next_step = [&](Episodes& steps) {
    if (step == given.states.size()) return false;
    const int state = given.states[step];
    const int action = given.actions[step];
    if (state < 0 || state >= std::ssize(names.states) || action < 0 || action >= mdp.actions()) {
      throw InputError(fmt::format("{}, step {}", place, step),
                       fmt::format("states run from 0 to {}, and actions from 0 to {}",
                                   names.states.size() - 1, mdp.actions() - 1));
    }
    steps.observations.push_back(state);
    steps.actions.push_back(action);
    ++step;
    return true;
  };
  return observe_steps(add_next_step, mdp, names, place);
}

// Each state's row in an array with so many. An export may lack some of a simulator's numbered
// states, and the array still has rows for them. Empty if the rows fit neither way.
std::vector<std::size_t> rows_of_states(const Names& names, std::size_t rows) {
  std::vector<std::size_t> places(names.states.size());
  std::iota(places.begin(), places.end(), 0);
  if (rows == places.size()) return places;
  for (std::size_t& place : places) {
    const double number = parse_number(names.states[place]).value_or(-1);
    if (!(number >= 0 && number < static_cast<double>(rows) && number == std::floor(number)))
      return {};
    place = static_cast<std::size_t>(number);
  }
  return places.back() + 1 == rows ? places : std::vector<std::size_t>();
}

std::vector<double> picked_rows(const NpyArray& array, const std::vector<std::size_t>& rows,
                                std::size_t width) {
  std::vector<double> picked;
  for (const std::size_t row : rows) {
    const auto values = std::span(array.values).subspan(row * width, width);
    picked.insert(picked.end(), values.begin(), values.end());
  }
  return picked;
}

// Where actions are numbers other than 0, 1, 2 and so on, an array may hold those or their places.
std::vector<double> as_places(std::vector<double> actions, const Names& names,
                              const std::string& file) {
  std::map<double, double> places;
  for (std::size_t i = 0; i < names.actions.size(); ++i) {
    if (const auto number = parse_number(names.actions[i]); number && std::isfinite(*number))
      places.emplace(*number, i);
  }
  std::vector<double> renamed;
  bool may_be_places = true;
  for (const double action : actions) {
    if (!std::isnan(action) && !places.contains(action)) return actions;
    renamed.push_back(std::isnan(action) ? action : places[action]);
    may_be_places = may_be_places && !(action < 0 || action >= std::ssize(names.actions));
  }
  const auto same = [](double a, double b) { return a == b || std::isnan(a); };
  if (!may_be_places || std::equal(actions.begin(), actions.end(), renamed.begin(), same))
    return renamed;
  throw InputError(file,
                   "its numbers may be the actions' names, or their places counted from 0; give a "
                   "CSV file, or an array with a column for each action");
}

// The policies that tacit writes are UTF-8, whatever their world's file was.
SeenPolicy read_policy_file(const TableSource& source, TableKind kind, const Mdp& mdp,
                            const Names& names, const Reading& reading) {
  try {
    return read_policy(source, kind, mdp, names, reading.renames);
  } catch (const InputError& error) {
    if (reading.encoding.empty() || reading.encoding.find('=') != std::string::npos) throw;
    throw InputError(
        error.what(),
        fmt::format(
            "this file too was read as {}, and --encoding FILE=NAME applies to one file alone",
            reading.encoding));
  }
}

}  // namespace

TableKind kind_of(const PolicyInput& input) {
  if (const auto* table = std::get_if<PolicyTable>(&input)) {
    constexpr std::array kKinds = {TableKind::kProbabilities, TableKind::kLogits,
                                   TableKind::kQValues, TableKind::kVisits};
    return kKinds.at(static_cast<std::size_t>(table->kind));
  }
  if (std::holds_alternative<QValuesFile>(input) || std::holds_alternative<QValues>(input))
    return TableKind::kQValues;
  if (std::holds_alternative<TrajectoriesFile>(input) ||
      std::holds_alternative<WatchedSteps>(input))
    return TableKind::kVisits;
  return std::holds_alternative<LogitsFile>(input) || std::holds_alternative<Logits>(input)
             ? TableKind::kLogits
             : TableKind::kProbabilities;
}

// Leading axes count as one, so a grid's policy may have the grid's shape.
SeenPolicy from_npy(const NpyArray& array, TableKind kind, const Mdp& mdp, const Names& names,
                    const std::string& file) {
  const std::size_t actions = names.actions.size();
  if (array.shape.size() >= 2 && array.shape.back() == actions) {
    const auto rows = rows_of_states(names, array.values.size() / actions);
    if (!rows.empty()) return from_table(picked_rows(array, rows, actions), kind, mdp, names, file);
  }
  const bool is_policy = kind == TableKind::kProbabilities;
  if (const auto rows = rows_of_states(names, array.values.size()); is_policy && !rows.empty())
    return from_actions(as_places(picked_rows(array, rows, 1), names, file), mdp, names, file);
  const bool is_transposed = array.shape == std::vector{actions, names.states.size()};
  throw InputError(
      file, fmt::format("its shape is ({}), and this world needs ({}, {}){}{}",
                        fmt::join(array.shape, ", "), names.states.size(), actions,
                        is_policy ? fmt::format(", or ({},) for actions", names.states.size()) : "",
                        is_transposed ? "; transpose it, so that each row is a state" : ""));
}

SeenPolicy load_policy(const PolicyInput& input, const Mdp& mdp, const Names& names,
                       const std::string& place, const Reading& reading) {
  const TableKind kind = kind_of(input);
  return std::visit(
      [&](const auto& given) {
        if constexpr (requires { given.table; }) {
          return from_table(given.table, kind, mdp, names, place);
        } else if constexpr (requires { given.per_state; }) {
          return from_actions({given.per_state.begin(), given.per_state.end()}, mdp, names, place);
        } else if constexpr (requires { given.states; }) {
          return from_steps(given, mdp, names, place);
        } else if constexpr (requires { given.contents; }) {
          return read_policy(TableSource(given.contents), kind, mdp, names, reading.renames);
        } else if (kind == TableKind::kVisits) {
          return read_policy(
              {read_text(given.path, kMaxTrajectoryBytes, reading.encoding), given.path}, kind, mdp,
              names, reading.renames);
        } else {
          if (lower_case(given.path).ends_with(".npz"))
            throw InputError(given.path, "this is an archive; save the one array with numpy.save");
          if (lower_case(given.path).ends_with(".npy"))
            return from_npy(read_npy(given.path), kind, mdp, names, given.path);
          const std::string text = read_text(given.path, kMaxTableBytes, reading.encoding);
          check_if_released(given.path, text);
          return read_policy_file({text, given.path}, kind, mdp, names, reading);
        }
      },
      input);
}

}  // namespace tacit
