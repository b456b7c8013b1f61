#include "host/input/trajectory_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/limits.h"
#include "host/base/text.h"
#include "host/input/csv.h"

namespace tacit {
namespace {

struct TrajectoryRow {
  std::uint32_t episode, line;
  double step;
  std::size_t first_value;
};

// The usual distance between whole steps; infinite where steps are times, which have no gaps.
double stride_of(const std::vector<TrajectoryRow>& rows) {
  std::vector<double> strides;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows[i].step != std::floor(rows[i].step)) return HUGE_VAL;
    if (rows[i].episode == rows[i - 1].episode) strides.push_back(rows[i].step - rows[i - 1].step);
  }
  if (strides.empty()) return HUGE_VAL;
  const auto middle = strides.begin() + static_cast<std::ptrdiff_t>(strides.size() / 2);
  std::nth_element(strides.begin(), middle, strides.end());
  return *middle;
}

bool names_a_label(const std::string& column) {
  constexpr std::array kLabels = {"id",   "uid",  "uuid", "name",    "label",     "agent",   "run",
                                  "seed", "file", "date", "session", "timestamp", "datetime"};
  return names_a_person(column) || column.ends_with("_id") ||
         std::find(kLabels.begin(), kLabels.end(), column) != kLabels.end();
}

std::string episode_column_of(const CsvReader& csv) {
  for (const char* name : {"episode", "episode_id", "ep", "trajectory", "trajectory_id"}) {
    if (csv.find(name)) return name;
  }
  return "episode";
}

// Sets the file's variables, its labels and its group column.
void choose_columns(Trajectories& read, const CsvReader& csv, const TrajectoryColumns& asked) {
  const auto named = [&](const std::string& typed) {
    std::string name = column_key(trim(typed));
    if (name.empty() || !csv.find(name)) csv.fail(unknown("column", typed, csv.header()));
    return name;
  };
  for (std::size_t i = 0; i < csv.header().size(); ++i)
    read.typed_names[csv.header()[i]] = csv.typed_header()[i];
  if (asked.group) read.group_column = named(*asked.group);
  std::set<std::string> variables;
  for (const std::string& typed : asked.variables) variables.insert(named(typed));
  for (const std::string& name : std::set(csv.header().begin(), csv.header().end())) {
    const bool is_taken = name.empty() || name == episode_column_of(csv) || name == "step" ||
                          name == read.group_column || variables.contains(name);
    if (is_taken) continue;
    if (read.group_column.empty() && names_a_person(name)) read.group_column = name;
    if (!asked.variables.empty()) continue;
    if (names_a_label(name)) {
      read.labels.push_back(name);
    } else {
      variables.insert(name);
    }
  }
  read.variables.assign(variables.begin(), variables.end());
  if (variables.empty() || variables.size() > kMaxVariables) {
    csv.fail(fmt::format("beside episode, step and labels, it needs 1 to {} state variables",
                         kMaxVariables));
  }
}

}  // namespace

void Trajectories::add_episode(std::string name, const std::vector<double>& states) {
  Episode episode{std::move(name), {}};
  for (std::size_t step = 0; step < states.size() / variables.size(); ++step) {
    if (step > 0) episode.transitions.push_back(steps.size() - 1);
    steps.push_back(static_cast<double>(step));
  }
  values.insert(values.end(), states.begin(), states.end());
  if (!episode.transitions.empty()) episodes.push_back(std::move(episode));
}

Trajectories parse_trajectories(std::string_view text, const std::string& file,
                                const TrajectoryColumns& asked) {
  CsvReader csv = CsvReader::with_any_of(text, file, {"episode", "step"}, {asked.renames});
  csv.require_renamed({"episode", "step"});
  const auto episode_column = csv.find(episode_column_of(csv));
  const auto step_column = csv.find("step");
  Trajectories read{file, {}, {}, {}, {}};
  choose_columns(read, csv, asked);
  const auto group_column = read.group_column.empty() ? std::nullopt : csv.find(read.group_column);
  std::vector<std::size_t> columns;
  for (const std::string& name : read.variables) columns.push_back(*csv.find(name));

  // Each group may number its episodes anew.
  std::map<std::pair<std::string, std::string>, std::uint32_t> numbers;
  std::vector<TrajectoryRow> rows;
  std::vector<double> values;
  std::array<std::string, 2> last_cells;
  const auto has_changed = [&](std::optional<std::size_t> column, std::string& last) {
    return column && std::exchange(last, csv.text(*column)) != last;
  };
  std::uint32_t episode = 0;
  while (csv.next()) {
    const bool is_next_group = has_changed(group_column, last_cells[0]);
    if (has_changed(episode_column, last_cells[1]) || is_next_group || rows.empty()) {
      const auto [found, is_new] =
          numbers.try_emplace({group_column ? spelling_of(csv.name(*group_column)) : "",
                               episode_column ? spelling_of(csv.name(*episode_column)) : "0"},
                              numbers.size());
      if (is_new) read.episodes.push_back({found->first.second, {}, found->first.first});
      episode = found->second;
    }
    rows.push_back({episode, static_cast<std::uint32_t>(csv.line()),
                    step_column ? csv.number(*step_column) : 0, values.size()});
    for (const std::size_t column : columns) {
      values.push_back(csv.number(column, "; --columns chooses the state variables"));
      if (std::abs(values.back()) > kMaxVariable)
        csv.fail("a state variable is at most 1e100 in size");
    }
  }

  const auto earlier = [](const TrajectoryRow& a, const TrajectoryRow& b) {
    return std::tie(a.episode, a.step, a.line) < std::tie(b.episode, b.step, b.line);
  };
  if (!std::is_sorted(rows.begin(), rows.end(), earlier))
    std::sort(rows.begin(), rows.end(), earlier);
  const double stride = step_column ? stride_of(rows) : HUGE_VAL;
  read.values.reserve(values.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double* first = &values[rows[i].first_value];
    read.values.insert(read.values.end(), first, first + columns.size());
    Trajectories::Episode& own = read.episodes[rows[i].episode];
    const bool begins = i == 0 || rows[i].episode != rows[i - 1].episode;
    if (!step_column && !begins) rows[i].step = rows[i - 1].step + 1;
    read.steps.push_back(rows[i].step);
    if (begins) {
      own.start = rows[i].step;
      continue;
    }
    if (rows[i].step == rows[i - 1].step) {
      throw InputError(at_line(file, rows[i].line),
                       fmt::format("step {} of episode {} was already given on line {}{}",
                                   rows[i].step, quote(own.name), rows[i - 1].line,
                                   episode_column ? "" : "; no column is named episode"));
    }
    if (rows[i].step - rows[i - 1].step <= 1.5 * stride) own.transitions.push_back(i - 1);
  }
  std::erase_if(read.episodes, [](const auto& own) { return own.transitions.empty(); });
  return read;
}

}  // namespace tacit
