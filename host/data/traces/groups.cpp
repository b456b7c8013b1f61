#include "host/data/traces/groups.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/traces/piece_means.h"
#include "irl/distances.h"
#include "irl/vectors.h"
#include "privacy/confidence.h"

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

using LevelsByGroup = std::map<std::string, std::vector<double>>;

LevelsByGroup levels_by_group(const Trajectories& file, const Grouping& grouping,
                              std::size_t variable) {
  const std::vector<double> levels = piece_means(file, variable).levels;
  LevelsByGroup by_group;
  for (std::size_t i = 0; i < grouping.of_episode.size(); ++i)
    by_group[grouping.of_episode[i]].push_back(levels[i]);
  return by_group;
}

// How much more alike the episodes of a group are than any two: the F ratio, as a normal score
// (Paulson 1942).
double likeness_within(const LevelsByGroup& by_group) {
  const auto squares = [](const std::vector<double>& values) {
    return autocovariance(values, series_mean(values), 0) * static_cast<double>(values.size());
  };
  std::vector<double> all;
  double within = 0;
  for (const auto& [name, own] : by_group) {
    within += squares(own);
    all.insert(all.end(), own.begin(), own.end());
  }
  // A variable that the column fixes is another form of that column.
  if (within <= 1e-12 * squares(all)) return 0;
  const auto groups = static_cast<double>(by_group.size());
  const double rest = static_cast<double>(all.size()) - groups;
  const double root = std::cbrt((squares(all) / within - 1) * rest / (groups - 1));
  const double above = 2 / (9 * (groups - 1));
  const double below = 2 / (9 * rest);
  return ((1 - below) * root - 1 + above) / std::sqrt(above + below * root * root);
}

// As a goal or a setpoint does, and as the numbers of two sets of people do not.
bool acts_alike(const LevelsByGroup& ours, const LevelsByGroup& theirs) {
  std::array<std::vector<double>, 2> means;
  for (const auto& [name, own] : ours) {
    if (!theirs.contains(name)) continue;
    means[0].push_back(series_mean(own));
    means[1].push_back(series_mean(theirs.at(name)));
  }
  // By Fisher's score, which unrelated means pass once in 200 times.
  const double spare = static_cast<double>(means[0].size()) - 3;
  return spare > 0 && correlation_or_zero(means[0], means[1]) > std::tanh(2.6 / std::sqrt(spare));
}

// Each file may number its people from 0, under any name. Such a column shows by its episodes being
// alike. Fewer groups than these could never tell the files apart.
std::optional<Grouping> grouping_by_likeness(const Comparison& comparison, int side,
                                             bool columns_were_chosen) {
  constexpr std::size_t kLeastGroups = 6;
  const Trajectories& file = comparison.files[side];
  const Trajectories& other = comparison.files[1 - side];
  std::optional<Grouping> best;
  double likeness = normal_quantile(1 - 1e-4 / static_cast<double>(file.variables.size()));
  for (const Trajectories::Tag& tag : file.tags) {
    Grouping grouping = grouping_by(file, tag.column);
    const bool is_variable = std::ranges::count(file.variables, tag.column) > 0;
    if ((is_variable && columns_were_chosen) || grouping.values.size() < kLeastGroups ||
        2 * grouping.values.size() > file.episodes.size())
      continue;
    if (contains_any(tag.column, {"return", "reward", "score", "length"})) continue;
    const Grouping theirs = grouping_by(other, tag.column);
    double own = 0;
    bool is_condition = false;
    for (std::size_t variable = 0; variable < file.variables.size(); ++variable) {
      const LevelsByGroup levels = levels_by_group(file, grouping, variable);
      const double shown = likeness_within(levels);
      if (shown <= likeness) continue;
      own = std::max(own, shown);
      is_condition = is_condition || acts_alike(levels, levels_by_group(other, theirs, variable));
    }
    if (own == 0 || is_condition) continue;
    likeness = own;
    best = std::move(grouping);
  }
  if (!best || std::ranges::count(file.variables, best->column) == 0) return best;
  const std::string typed = comparison.typed_name(best->column);
  throw InputError(file.file,
                   fmt::format("{} may say whose an episode is, or be part of the state. Give "
                               "--group {} for the first, or name it in --columns for the second",
                               quote(typed), typed));
}

// The one with the largest groups, which must hold those of every other.
std::optional<Grouping> choose_grouping(const Comparison& comparison, int side,
                                        bool columns_were_chosen) {
  const Trajectories& file = comparison.files[side];
  const std::vector<Grouping> found = groupings_of(file, comparison.files[1 - side]);
  if (found.empty()) return grouping_by_likeness(comparison, side, columns_were_chosen);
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

void settle_groups(Comparison& comparison, bool were_asked_for, bool columns_were_chosen) {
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
  const std::array chosen = {choose_grouping(comparison, 0, columns_were_chosen),
                             choose_grouping(comparison, 1, columns_were_chosen)};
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
