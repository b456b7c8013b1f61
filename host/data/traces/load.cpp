#include "host/data/traces/load.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/table/name_index.h"
#include "host/data/table/table_source.h"
#include "host/data/traces/groups.h"
#include "host/data/traces/identifiers.h"
#include "host/data/traces/pieces.h"

namespace tacit {
namespace {

Trajectories from_episodes(const EpisodeArrays& arrays, const std::vector<std::string>& chosen,
                           const std::string& place) {
  const std::size_t width = arrays.variables.size();
  std::map<std::string, std::size_t> columns;
  for (const std::string& name : arrays.variables)
    columns.emplace(valid_text(name), columns.size());
  if (width == 0 || width > kMaxVariables || columns.size() != width) {
    throw InputError(place,
                     fmt::format("it needs 1 to {} variables, whose names differ", kMaxVariables));
  }
  if (!arrays.groups.empty() && arrays.groups.size() != arrays.episodes.size()) {
    throw InputError(place, fmt::format("it has {} groups, for {} episodes", arrays.groups.size(),
                                        arrays.episodes.size()));
  }
  for (const std::string& name : chosen) {
    if (!columns.contains(name))
      throw InputError(place, unknown("variable", name, arrays.variables));
  }
  std::erase_if(columns, [&](const auto& column) {
    return !chosen.empty() && std::count(chosen.begin(), chosen.end(), column.first) == 0;
  });
  Trajectories read{{}, place};
  if (!arrays.groups.empty()) read.group_column = "groups";
  for (const auto& [name, column] : columns) read.variables.push_back(name);
  for (std::size_t number = 0; number < arrays.episodes.size(); ++number) {
    const std::vector<double>& values = arrays.episodes[number];
    const auto fits = [](double value) { return std::abs(value) <= kMaxVariable; };
    if (values.size() % width != 0 || !std::all_of(values.begin(), values.end(), fits)) {
      throw InputError(fmt::format("{}, episode {}", place, number),
                       fmt::format("each step needs {} numbers of at most 1e100 in size", width));
    }
    std::vector<double> states;
    for (std::size_t first = 0; first < values.size(); first += width) {
      for (const auto& [name, column] : columns) states.push_back(values[first + column]);
    }
    read.add_episode(std::to_string(number), states);
    if (values.size() > width && !arrays.groups.empty())
      read.episodes.back().group = valid_text(arrays.groups[number]);
  }
  return read;
}

Trajectories load_trajectories(const TrajectoryInput& input, const TrajectoryColumns& columns,
                               const std::string& place, const std::string& encoding) {
  if (const auto* file = std::get_if<std::string>(&input))
    return read_trajectories({read_text(*file, kMaxTrajectoryBytes, encoding), *file}, columns);
  if (const auto* table = std::get_if<InputTable>(&input))
    return read_trajectories(TableSource(*table), columns);
  return from_episodes(std::get<EpisodeArrays>(input), columns.variables, place);
}

void note_alike_labels(const Trajectories& file, std::vector<std::string>& notes) {
  std::vector<std::string> episodes;
  std::vector<std::string> groups;
  for (const Trajectories::Episode& episode : file.episodes) {
    episodes.push_back(episode.name);
    groups.push_back(episode.group);
  }
  for (const auto& alike : {alike_names(groups, "groups"), alike_names(episodes, "episodes")}) {
    if (alike) notes.push_back(fmt::format("In {}, {}.", valid_text(file.file), *alike));
  }
}

// Otherwise the classifier would tell the recorders apart, and not the agents.
void require_like_clocks(const Comparison& comparison, bool has_period) {
  using enum Trajectories::Counted;
  for (const int side : {0, 1}) {
    const Trajectories& file = comparison.files[side];
    const Trajectories& other = comparison.files[1 - side];
    if (file.counted == other.counted && other.interval > 0 &&
        file.interval > 1.2 * other.interval) {
      throw InputError(
          file.file,
          fmt::format("its rows are {0:g}{3} apart, and those of {1} are {2:g}{3} apart. Bring "
                      "both to one interval, or give --rename step=row if a row is a "
                      "step however long it takes",
                      file.interval, other.file, other.interval,
                      file.counted == kIntervals ? " s" : ""));
    }
    if (!has_period) continue;
    if (file.counted == kUnevenTimes) {
      throw InputError(file.file,
                       "its times have no usual interval, so --period cannot cut it by the clock. "
                       "Resample it, or give --rename step=row to count rows");
    }
    if (file.counted != kIntervals && other.counted == kIntervals) {
      throw InputError(
          file.file,
          fmt::format("it has no clock, and {} has one, so their periods may begin at "
                      "different hours. Add its times, or give --rename step=row if both "
                      "begin at the same hour",
                      other.file));
    }
    if (other.counted == kIntervals && file.is_in_utc && !other.is_in_utc &&
        !(file.may_be_in_london && other.may_be_in_london)) {
      throw InputError(
          file.file,
          fmt::format(
              "its times are in UTC, and those of {} are not, so their periods may begin at "
              "different local hours. Give both in UTC if they are of one place, or else both in "
              "local time, without a zone",
              other.file));
    }
  }
}

// Otherwise a file that was once stored as float32 would be known by its last bits.
void match_precisions(Comparison& comparison) {
  const std::size_t width = comparison.variables();
  const auto single = [](double value) {
    return std::abs(value) < 1e38 && std::abs(value) > 1e-37 ? static_cast<float>(value) : value;
  };
  for (std::size_t variable = 0; variable < width; ++variable) {
    std::array<double, 2> errors{}, changes{};
    for (const int side : {0, 1}) {
      const std::vector<double>& values = comparison.files[side].observations;
      for (std::size_t i = variable + width; i < values.size(); i += width) {
        errors[side] += std::abs(values[i] - single(values[i]));
        changes[side] += std::abs(values[i] - values[i - width]);
      }
    }
    const auto was_single = [&](int side) { return errors[side] == 0 && changes[side] > 0; };
    if (errors[0] > 1e-3 * changes[0] || errors[1] > 1e-3 * changes[1]) {
      if (!was_single(0) && !was_single(1)) continue;
      comparison.notes.push_back(
          fmt::format("One file has {} in float32, so both are rounded to that.",
                      quote(comparison.typed_name(comparison.files[0].variables[variable]))));
    }
    for (Trajectories& file : comparison.files) {
      for (std::size_t i = variable; i < file.observations.size(); i += width)
        file.observations[i] = single(file.observations[i]);
    }
  }
}

}  // namespace

Comparison load_comparison(const EavesdropRequest& request, const Context& context) {
  if (request.period && !(*request.period > 0 && *request.period <= 1e15)) {
    throw InputError(fmt::format("--period {}", *request.period), "it must be a number above 0");
  }
  const TrajectoryColumns columns{request.columns, request.group, request.renames,
                                  request.period.has_value()};
  Comparison comparison{
      {load_trajectories(request.reference, columns, "reference", context.encoding),
       load_trajectories(request.observed, columns, "observed", context.encoding)}};
  for (const Trajectories& file : comparison.files) {
    if (file.episodes.empty())
      throw InputError(file.file, "it has no episode of two steps or more");
    for (const std::string& note : file.notes)
      comparison.notes.push_back(fmt::format("In {}, {}.", valid_text(file.file), note));
    note_alike_labels(file, comparison.notes);
  }
  require_like_clocks(comparison, request.period.has_value());
  drop_identifiers(comparison, !request.columns.empty());
  match_precisions(comparison);
  settle_groups(comparison, request.group.has_value(), !request.columns.empty());
  form_independent_units(comparison, request.period);
  return comparison;
}

}  // namespace tacit
