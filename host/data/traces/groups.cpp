#include "host/data/traces/groups.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"

namespace tacit {
namespace {

struct Grouping {
  std::string column;
  std::vector<std::string> of_episode = {};
  std::set<std::string> values = {};
  bool is_own = true;  // The other file has few of its values, so they could tell the files apart.
};

Grouping grouping_by(const Trajectories& file, const std::string& column) {
  Grouping grouping{column};
  const auto tag = std::find_if(file.tags.begin(), file.tags.end(),
                                [&](const Trajectories::Tag& one) { return one.column == column; });
  if (tag == file.tags.end() && column != file.group_column) return grouping;
  for (const Trajectories::Episode& episode : file.episodes) {
    grouping.of_episode.push_back(tag == file.tags.end() ? episode.group
                                                         : episode.tags[tag - file.tags.begin()]);
    // An episode without a value stands alone.
    if (grouping.of_episode.back().empty()) grouping.of_episode.back() = "episode " + episode.name;
    grouping.values.insert(grouping.of_episode.back());
  }
  return grouping;
}

bool lies_within(const Grouping& fine, const Grouping& coarse) {
  std::set<std::pair<std::string_view, std::string_view>> pairs;
  for (std::size_t i = 0; i < fine.of_episode.size(); ++i)
    pairs.emplace(fine.of_episode[i], coarse.of_episode[i]);
  return pairs.size() == fine.values.size();
}

// People count in any case. Another id counts where its values are the file's own, or where nothing
// better is there. A column of any other name counts only if the files share none of its values.
std::vector<Grouping> groupings_of(const Trajectories& file, const Trajectories& other) {
  std::vector<Grouping> found;
  if (!file.group_column.empty()) found.push_back(grouping_by(file, file.group_column));
  for (const Trajectories::Tag& tag : file.tags) {
    if (std::count(file.variables.begin(), file.variables.end(), tag.column) > 0) continue;
    Grouping grouping = grouping_by(file, tag.column);
    const std::set<std::string> theirs = grouping_by(other, tag.column).values;
    const std::size_t shared =
        std::count_if(grouping.values.begin(), grouping.values.end(),
                      [&](const std::string& value) { return theirs.contains(value); });
    grouping.is_own = 2 * shared < grouping.values.size();
    const bool repeats = grouping.values.size() < file.episodes.size();
    if (repeats && (tag.is_id || (shared == 0 && !theirs.empty())))
      found.push_back(std::move(grouping));
  }
  std::erase_if(found,
                [](const Grouping& grouping) { return grouping.values.size() < kLeastUnits; });
  if (std::any_of(found.begin(), found.end(), std::mem_fn(&Grouping::is_own)))
    std::erase_if(found, [](const Grouping& grouping) { return !grouping.is_own; });
  return found;
}

// The one with the largest groups, which must hold those of every other.
std::optional<Grouping> choose_grouping(const Comparison& comparison, int side) {
  const Trajectories& file = comparison.files[side];
  const std::vector<Grouping> found = groupings_of(file, comparison.files[1 - side]);
  if (found.empty()) return std::nullopt;
  const Grouping& coarsest = *std::min_element(
      found.begin(), found.end(),
      [](const auto& a, const auto& b) { return a.values.size() < b.values.size(); });
  for (const Grouping& rival : found) {
    if (lies_within(rival, coarsest)) continue;
    throw InputError(file.file,
                     fmt::format("both {} and {} repeat across its episodes, and group them in "
                                 "different ways. Choose one with --group COLUMN",
                                 quote(comparison.typed_name(coarsest.column)),
                                 quote(comparison.typed_name(rival.column))));
  }
  return coarsest;
}

}  // namespace

void settle_groups(Comparison& comparison, bool were_asked_for) {
  if (were_asked_for) {
    for (const Trajectories& file : comparison.files) {
      const std::size_t groups = units_of(file).size();
      if (file.group_column.empty() || groups >= kLeastUnits) continue;
      throw InputError(file.file,
                       fmt::format("{} has {} groups here, and needs {}: the classifier is scored "
                                   "on groups that it did not train on",
                                   quote(file.group_column), groups, kLeastUnits));
    }
    return;
  }
  const std::array chosen = {choose_grouping(comparison, 0), choose_grouping(comparison, 1)};
  for (const int side : {0, 1}) {
    Trajectories& file = comparison.files[side];
    const std::optional<Grouping>& grouping = chosen[side];
    // A file of one or two people is of the agent in question, and its episodes stand alone.
    const bool has_several = grouping_by(file, file.group_column).values.size() > 1;
    for (std::size_t i = 0; i < file.episodes.size(); ++i) {
      Trajectories::Episode& episode = file.episodes[i];
      if (!grouping && has_several) episode.name += " of " + episode.group;
      episode.group = grouping ? grouping->of_episode[i] : "";
    }
    file.group_column = grouping ? grouping->column : "";
    if (!grouping) continue;
    comparison.notes.push_back(fmt::format("In {}, episodes are grouped by {}.",
                                           valid_text(file.file),
                                           quote(comparison.typed_name(grouping->column))));
  }
}

}  // namespace tacit
