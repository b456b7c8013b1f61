#include "host/studies/identity/recorded_reference.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/progress.h"
#include "host/base/text.h"
#include "host/data/traces/trajectory_file.h"

namespace tacit {
namespace {

// The reader sorts its variables by name, and a world's numbers are in the file's order.
std::vector<std::size_t> in_file_order(const TableSource& source, const Trajectories& read,
                                       const ControlWorld& world) {
  std::vector<std::size_t> places;
  std::vector<std::string> names;
  const auto reader = source.open({.required = read.variables});
  for (const std::string& column : reader->header()) {
    const auto found = std::ranges::find(read.variables, column);
    if (found == read.variables.end()) continue;
    places.push_back(found - read.variables.begin());
    names.push_back(column);
  }
  if (std::cmp_equal(places.size(), world.sizes().overheard())) return places;
  std::string others;
  for (const auto& [column, cause] : read.left_out)
    others += fmt::format(" The column {} is left out, since {}.", quote(column), cause);
  throw InputError(read.file, fmt::format("an eavesdropper sees {} numbers of {}, and this "
                                          "recording has {}: {}.{}",
                                          world.sizes().overheard(), world.name(), places.size(),
                                          fmt::join(names, ", "), others));
}

// Without a column of people, an id such as a meter's says which episodes belong together.
void group_by_id(Trajectories& read) {
  for (std::size_t tag = 0; tag < read.tags.size() && read.group_column.empty(); ++tag) {
    const auto differs = [&](const Trajectories::Episode& episode) {
      return episode.tags[tag] != read.episodes.front().tags[tag];
    };
    if (!read.tags[tag].is_id || std::ranges::none_of(read.episodes, differs)) continue;
    read.group_column = read.tags[tag].column;
    for (Trajectories::Episode& episode : read.episodes) episode.group = episode.tags[tag];
  }
}

bool has_gap(const Trajectories::Episode& episode) {
  return episode.transitions.back() - episode.transitions.front() + 1 != episode.transitions.size();
}

ViewEpisodes whole_episodes(const Trajectories& read, std::span<const std::size_t> places,
                            const ControlWorld& world, const Context& context) {
  ViewEpisodes all = ViewEpisodes::none_yet(world.sizes());
  const std::size_t longest = world.sizes().max_steps;
  const auto fills_the_limit = [&](const Trajectories::Episode& episode) {
    return episode.transitions.size() == longest;
  };
  // A row more than there are steps can only be the start.
  const bool drops_starts =
      !all.holds_starts && std::ranges::any_of(read.episodes, fills_the_limit);
  for (const Trajectories::Episode& episode : read.episodes) {
    if (episode.transitions.size() > longest) {
      throw InputError(
          read.file,
          fmt::format("episode {} has {} rows, and one of {} has {} steps at most. "
                      "Say where each episode begins, in a column named episode",
                      quote(episode.name), episode.transitions.size() + 1, world.name(), longest));
    }
    if (has_gap(episode)) continue;
    std::vector<float>& views = all.episodes.emplace_back(ViewEpisode{{}, episode.group}).views;
    for (std::size_t row = episode.transitions.front() + (drops_starts ? 1 : 0);
         row <= episode.transitions.back() + 1; ++row) {
      for (const std::size_t place : places)
        views.push_back(static_cast<float>(read.row(row)[place]));
    }
    if (!all_finite(views))
      throw InputError(read.file, "episode " + quote(episode.name) +
                                      " has a number that is too large for a float");
  }
  if (const std::size_t broken = read.episodes.size() - all.episodes.size(); broken > 0)
    notify(context,
           fmt::format("note: {} episodes of {} have gaps, and are left out.", broken, read.file));
  return all;
}

// Neighbours in a recording resemble each other, so they stay together: a person's episodes, or
// else a block, by default of up to seven.
RecordedReference in_halves(ViewEpisodes all, const Settings& settings) {
  RecordedReference halves{{all.numbers, all.holds_starts}, {all.numbers, all.holds_starts}};
  const std::size_t block = settings.all().value(
      "hold_out.reference", std::clamp<std::size_t>(all.episodes.size() / 48, 1, 7));
  settings.require(block > 0, {"hold_out.reference"},
                   "half of a recording is always held out, so hold_out.reference is at least 1");
  std::map<std::string, std::size_t> people;
  for (const ViewEpisode& episode : all.episodes) people.try_emplace(episode.group, people.size());
  for (std::size_t i = 0; i < all.episodes.size(); ++i) {
    ViewEpisode& episode = all.episodes[i];
    const std::size_t unit = people.size() > 1 ? people.at(episode.group) : i / block;
    episode.group = std::to_string(unit / 2);
    (unit % 2 == 0 ? halves.training : halves.held_out).episodes.push_back(std::move(episode));
  }
  return halves;
}

}  // namespace

RecordedReference read_reference(const Study& study, ControlWorld& world, const Context& context) {
  const Assignment given{"reference", study.settings.at("reference"),
                         study.settings.place({"reference"})};
  const std::filesystem::path path = file_of(given, study.base);
  const std::string text = read_text(path, kMaxTableBytes, context.encoding);
  const TableSource source(text, valid_text(path));
  Trajectories read = read_trajectories(source);
  group_by_id(read);
  ViewEpisodes all = whole_episodes(read, in_file_order(source, read, world), world, context);

  std::vector<float> numbers;
  for (const ViewEpisode& episode : all.episodes) {
    numbers.push_back(to_real(all.rows(episode)));
    numbers.insert(numbers.end(), episode.views.begin(), episode.views.end());
  }
  world.record_file(
      to_text(given.value),
      describe_numbers(std::as_bytes(std::span(numbers)),
                       (numbers.size() - all.episodes.size()) / all.numbers, all.numbers));
  RecordedReference halves = in_halves(std::move(all), study.settings);
  if (std::cmp_less(halves.held_out.units(), kLeastJudgedBlocks)) {
    throw InputError(read.file,
                     fmt::format("half of a recording is held out, so it needs {} whole "
                                 "blocks of episodes, or as many people if it names several",
                                 2 * kLeastJudgedBlocks));
  }
  return halves;
}

}  // namespace tacit
