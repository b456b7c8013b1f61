#include "host/eavesdrop/load.h"

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/text_file.h"
#include "host/eavesdrop/identifiers.h"
#include "host/eavesdrop/pieces.h"
#include "host/input/arrays.h"
#include "host/input/name_index.h"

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

}  // namespace

Comparison load_comparison(const EavesdropRequest& request) {
  if (request.period && !(*request.period > 0 && *request.period <= 1e15)) {
    throw InputError(fmt::format("--period {}", *request.period), "it must be a number above 0");
  }
  const TrajectoryColumns columns{request.columns, request.group, request.renames};
  Comparison comparison{{load_trajectories(request.reference, columns, "reference"),
                         load_trajectories(request.observed, columns, "observed")}};
  for (const Trajectories& file : comparison.files) {
    if (file.episodes.empty())
      throw InputError(file.file, "it has no episode of two steps or more");
    note_alike_labels(file, comparison.notes);
  }
  settle_groups(comparison, request.group.has_value());
  drop_identifiers(comparison, !request.columns.empty());
  form_independent_units(comparison, request.period);
  return comparison;
}

}  // namespace tacit
