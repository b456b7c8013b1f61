#include "host/data/traces/load.h"

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/text_file.h"
#include "host/data/arrays.h"
#include "host/data/table/name_index.h"
#include "host/data/traces/groups.h"
#include "host/data/traces/identifiers.h"
#include "host/data/traces/pieces.h"

namespace tacit {
namespace {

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
    if (other.interval > 0 && file.interval > 1.2 * other.interval) {
      throw InputError(
          file.file,
          fmt::format("its rows are {:g} s apart, and those of {} are {:g} s apart. Bring "
                      "both to one interval, or give --rename step=row if a row is a "
                      "step however long it takes",
                      file.interval, other.file, other.interval));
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
  settle_groups(comparison, request.group.has_value());
  form_independent_units(comparison, request.period);
  return comparison;
}

}  // namespace tacit
