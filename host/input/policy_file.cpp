#include "host/input/policy_file.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "envs/frozen_lake.h"
#include "host/input/error.h"
#include "host/input/text.h"

namespace tacit {
namespace {

std::vector<std::string> cells_of(std::string_view line) {
  std::vector<std::string> cells;
  for (std::string_view cell : split(line, ',')) {
    cell = trim(cell);
    if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"')) {
      cell = cell.substr(1, cell.size() - 2);
    }
    cells.push_back(lower_case(cell));
  }
  return cells;
}

std::optional<int> index_below(const std::string& cell, int count) {
  const double value = parse_number(cell).value_or(-1);
  if (!(value >= 0 && value < count) || value != std::floor(value)) return std::nullopt;
  return static_cast<int>(value);
}

int action_of(const std::string& cell, const Mdp& mdp, const std::string& place) {
  const auto* name = std::find(kLakeActions.begin(), kLakeActions.end(), cell);
  if (name != kLakeActions.end()) return static_cast<int>(name - kLakeActions.begin());
  if (const auto action = index_below(cell, mdp.actions())) return *action;
  throw InputError(place, fmt::format("action '{}' is not 0 to 3, left, down, right or up", cell));
}

std::size_t column_of(const std::vector<std::string>& header, const std::string& name,
                      const std::string& place) {
  if (std::count(header.begin(), header.end(), name) != 1) {
    throw InputError(place, "the header needs one column named '" + name + "', as in state,action");
  }
  return std::find(header.begin(), header.end(), name) - header.begin();
}

}  // namespace

Policy parse_policy(std::string_view text, const Mdp& mdp, const std::string& file) {
  Policy policy(mdp.states(), 0);
  std::vector<std::size_t> given_at(mdp.states(), 0);
  std::size_t columns = 0;
  std::size_t state_column = 0;
  std::size_t action_column = 0;
  std::size_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    const std::string place = at_line(file, ++number);
    if (line.find_first_not_of(" \t,") == std::string_view::npos) continue;
    const std::vector<std::string> cells = cells_of(line);
    if (columns == 0) {
      columns = cells.size();
      state_column = column_of(cells, "state", place);
      action_column = column_of(cells, "action", place);
      continue;
    }
    if (cells.size() != columns) {
      throw InputError(place, fmt::format("this row has {} cells, and the header has {}",
                                          cells.size(), columns));
    }
    const auto state = index_below(cells[state_column], mdp.states());
    if (!state) {
      throw InputError(place, fmt::format("state '{}' is not one of this map's, which are 0 to {}",
                                          cells[state_column], mdp.states() - 1));
    }
    if (given_at[*state] != 0) {
      throw InputError(
          place, fmt::format("state {} was already given on line {}", *state, given_at[*state]));
    }
    given_at[*state] = number;
    if (mdp.is_terminal(*state) && cells[action_column].empty()) continue;
    policy[*state] = action_of(cells[action_column], mdp, place);
  }
  for (int state = 0; state < mdp.states(); ++state) {
    if (given_at[state] == 0 && !mdp.is_terminal(state)) {
      throw InputError(
          file, fmt::format("state {} has no action; this map has {} states", state, mdp.states()));
    }
  }
  return policy;
}

std::string format_policy(const Policy& policy) {
  std::string text = "state,action\n";
  for (std::size_t state = 0; state < policy.size(); ++state) {
    text += fmt::format("{},{}\n", state, policy[state]);
  }
  return text;
}

}  // namespace tacit
