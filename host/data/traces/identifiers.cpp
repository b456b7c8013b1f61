#include "host/data/traces/identifiers.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/base/text.h"

namespace tacit {
namespace {

bool is_whole_number(double value) { return value == std::floor(value); }

std::optional<std::size_t> place_of_variable(const Trajectories& file, const std::string& name) {
  const auto found = std::find(file.variables.begin(), file.variables.end(), name);
  if (found == file.variables.end()) return std::nullopt;
  return found - file.variables.begin();
}

// Row numbers in any order, or a clock that runs on through the episodes.
bool counts_rows(const Trajectories& file, std::size_t variable) {
  constexpr std::size_t kLeastRows = 12;
  const std::size_t rows = file.times.size();
  if (rows < kLeastRows) return false;
  const auto at = [&](std::size_t row) { return file.row(row)[variable]; };
  bool rises = true;
  bool is_even = true;
  bool is_whole = is_whole_number(at(0));
  for (std::size_t row = 1; row < rows && (rises || is_whole); ++row) {
    const double rise = at(row) - at(row - 1);
    rises = rises && rise > 0;
    is_even = is_even && std::abs(rise - (at(1) - at(0))) <= 1e-3 * rise;
    is_whole = is_whole && is_whole_number(at(row));
  }
  // In a single trace, a meter's reading rises too.
  if (rises) return is_even || file.episodes.size() >= kLeastUnits;
  if (!is_whole) return false;
  std::vector<double> sorted;
  for (std::size_t row = 0; row < rows; ++row) sorted.push_back(at(row));
  std::sort(sorted.begin(), sorted.end());
  return std::adjacent_find(sorted.begin(), sorted.end()) == sorted.end() &&
         sorted[rows / 2] - sorted.front() < 2.0 * static_cast<double>(rows);
}

// The values that it takes, if it never changes within an episode.
std::optional<std::set<double>> fixed_values(const Trajectories& file, std::size_t variable) {
  std::set<double> values;
  for (const Trajectories::Episode& episode : file.episodes) {
    for (const std::size_t row : episode.transitions) {
      if (file.row(row)[variable] != file.row(row + 1)[variable]) return std::nullopt;
    }
    values.insert(file.row(episode.transitions.front())[variable]);
  }
  return values;
}

// By name, the cause. Those that only may be identifiers get a note.
std::map<std::string, std::string> find_identifiers(Comparison& comparison) {
  const auto& [first, second] = comparison.files;
  std::map<std::string, std::string> found;
  for (const Trajectories& file : comparison.files) {
    for (std::size_t i = 0; i < file.variables.size(); ++i) {
      if (counts_rows(file, i)) found[file.variables[i]] = "it counts rows, or time";
    }
  }
  for (std::size_t i = 0; i < first.variables.size(); ++i) {
    const std::string& name = first.variables[i];
    const auto place = place_of_variable(second, name);
    const auto ours = fixed_values(first, i);
    const auto theirs = ours && place ? fixed_values(second, *place) : std::nullopt;
    if (!theirs || (ours == theirs && ours->size() == 1)) continue;
    std::set<double> both = *ours;
    both.insert(theirs->begin(), theirs->end());
    if (both.size() == ours->size() + theirs->size() &&
        std::all_of(both.begin(), both.end(), is_whole_number)) {
      found[name] = "it holds one whole number for each episode, and none that both files have";
    } else {
      comparison.notes.push_back(fmt::format(
          "The column {} never changes within an episode. If it is a label, leave it out with "
          "--columns, or give it as --group.",
          quote(comparison.typed_name(name))));
    }
  }
  return found;
}

}  // namespace

void drop_identifiers(Comparison& comparison, bool columns_were_chosen) {
  auto& [first, second] = comparison.files;
  std::map<std::string, std::string> found = find_identifiers(comparison);
  for (const Trajectories& file : comparison.files) {
    for (const auto& [name, cause] : file.left_out) found[name] = cause;
  }
  for (const auto& [name, cause] : found) {
    if (columns_were_chosen) {
      comparison.notes.push_back(fmt::format(
          "The column {} looks like an identifier: {}. It may tell the files apart by itself.",
          quote(comparison.typed_name(name)), cause));
      continue;
    }
    comparison.notes.push_back(fmt::format(
        "The column {} is left out as an identifier: {}. To keep it, name it in --columns.",
        quote(comparison.typed_name(name)), cause));
    comparison.left_out_columns.push_back(comparison.typed_name(name));
    for (Trajectories& file : comparison.files) file.drop_variable(name);
  }
  for (const Trajectories& file : comparison.files) {
    if (!file.variables.empty()) continue;
    throw InputError(file.file, fmt::format("every column looks like an identifier: {}; --columns "
                                            "chooses the state variables",
                                            fmt::join(comparison.left_out_columns, ", ")));
  }
  if (first.variables != second.variables) {
    throw InputError(second.file,
                     fmt::format("its state variables are {}, and those of {} are {}; --columns "
                                 "chooses some that both have",
                                 fmt::join(second.variables, ", "), first.file,
                                 fmt::join(first.variables, ", ")));
  }
}

}  // namespace tacit
