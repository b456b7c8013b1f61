#include "host/input/trajectory_file.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <unordered_map>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/limits.h"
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

}  // namespace

Trajectories parse_trajectories(std::string_view text, const std::string& file) {
  CsvReader csv(text, file, {"episode"});
  const std::size_t episode_column = *csv.find("episode");
  const auto step_column = csv.find("step");
  Trajectories read{file, csv.header(), {}, {}};
  std::erase_if(read.variables, [](const std::string& name) {
    return name.empty() || name == "episode" || name == "step";
  });
  if (read.variables.empty() || read.variables.size() > kMaxVariables) {
    csv.fail(
        fmt::format("beside episode and step, it needs 1 to {} state variables", kMaxVariables));
  }
  std::sort(read.variables.begin(), read.variables.end());
  std::vector<std::size_t> columns;
  for (const std::string& name : read.variables) columns.push_back(*csv.find(name));

  std::unordered_map<std::string, std::uint32_t> numbers;
  std::vector<TrajectoryRow> rows;
  std::vector<double> values;
  std::string last_cell;
  std::uint32_t episode = 0;
  while (csv.next()) {
    if (rows.empty() || csv.text(episode_column) != last_cell) {
      last_cell = csv.text(episode_column);
      const auto [found, is_new] = numbers.try_emplace(csv.key(episode_column), numbers.size());
      if (is_new) read.episodes.push_back({found->first, {}});
      episode = found->second;
    }
    rows.push_back({episode, static_cast<std::uint32_t>(csv.line()),
                    step_column ? csv.number(*step_column) : static_cast<double>(rows.size()),
                    values.size()});
    for (const std::size_t column : columns) {
      values.push_back(csv.number(column));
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
    if (i == 0 || rows[i].episode != rows[i - 1].episode) continue;
    Trajectories::Episode& own = read.episodes[rows[i].episode];
    if (rows[i].step == rows[i - 1].step) {
      throw InputError(at_line(file, rows[i].line),
                       fmt::format("step {} of episode {} was already given on line {}",
                                   rows[i].step, quote(own.name), rows[i - 1].line));
    }
    if (rows[i].step - rows[i - 1].step <= 1.5 * stride) own.transitions.push_back(i - 1);
  }
  std::erase_if(read.episodes, [](const auto& own) { return own.transitions.empty(); });
  return read;
}

}  // namespace tacit
