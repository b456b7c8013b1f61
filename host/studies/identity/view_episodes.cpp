#include "host/studies/identity/view_episodes.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tacit {
namespace {

// The median, and the inverse of a spread that a long tail does not widen.
std::pair<float, float> centre_and_factor(const ViewEpisodes& seen, int number) {
  std::vector<float> values;
  for (const ViewEpisode& episode : seen.episodes) {
    const std::span views = seen.after_steps(episode);
    for (std::size_t i = number; i < views.size(); i += seen.numbers) values.push_back(views[i]);
  }
  std::ranges::sort(values);
  const auto point = [&](std::size_t quarters) {
    return values[(values.size() - 1) * quarters / 4];
  };
  for (const float spread : {point(3) - point(1), point(4) - point(0), std::abs(point(2))}) {
    if (spread > 0 && std::isnormal(2 / spread)) return {point(2), 2 / spread};
  }
  return {point(2), 1};
}

}  // namespace

std::size_t ViewEpisodes::units() const {
  std::set<std::string_view> groups;
  for (const ViewEpisode& episode : episodes) {
    if (!episode.group.empty()) groups.insert(episode.group);
  }
  return groups.size() + std::ranges::count(episodes, "", &ViewEpisode::group);
}

void ViewEpisodes::add_traced(const ControlRollout::Result& games, WorldSizes sizes,
                              const std::string& group) {
  const std::size_t per_step = sizes.observations + sizes.viewed;
  const std::size_t per_game = games.observations.size() / games.traced_lengths.size();
  for (std::size_t game = 0; game < games.traced_lengths.size(); ++game) {
    std::vector<float>& views = episodes.emplace_back(ViewEpisode{{}, group}).views;
    for (int step = holds_starts ? 0 : 1; step <= games.traced_lengths[game]; ++step) {
      const float* end = games.observations.data() + game * per_game + (step + 1) * per_step;
      views.insert(views.end(), end - numbers, end);
    }
  }
}

ViewEpisodes ViewEpisodes::in_stretches(int length) const {
  ViewEpisodes cut{numbers};
  const std::size_t floats = std::size_t{1} * length * numbers;
  for (std::size_t i = 0; i < episodes.size(); ++i) {
    const std::string group = episodes[i].group.empty() ? std::to_string(i) : episodes[i].group;
    for (std::span rest = after_steps(episodes[i]); rest.size() >= floats;
         rest = rest.subspan(floats))
      cut.episodes.push_back({{rest.data(), rest.data() + floats}, group});
  }
  return cut;
}

std::string ViewEpisodes::as_csv(int count) const {
  const bool has_groups = !episodes.front().group.empty();
  std::string text = has_groups ? "block_id,episode,step" : "episode,step";
  for (int i = 0; i < numbers; ++i)
    text += fmt::format(",{}_{}", holds_starts ? "observation" : "view", i);
  text += '\n';
  for (int index = 0; index < count && std::cmp_less(index, episodes.size()); ++index) {
    const ViewEpisode& episode = episodes[index];
    for (int row = 0; row < rows(episode); ++row) {
      text += fmt::format(
          "{}{},{},{:.9g}\n", has_groups ? episode.group + "," : "", index, row,
          fmt::join(std::span(episode.views).subspan(std::size_t{1} * row * numbers, numbers),
                    ","));
    }
  }
  return text;
}

std::shared_ptr<const HistoryExamples> history_examples(const ViewEpisodes& seen, int changes,
                                                        int period, double most_floats) {
  ViewHistory history{seen.numbers, changes, period};
  double all_steps = 0;
  for (const ViewEpisode& episode : seen.episodes) {
    all_steps += seen.steps(episode);
    if (period == 0) history.period = std::max(history.period, seen.steps(episode));
  }
  std::vector<float> scales;
  for (int number = 0; number < seen.numbers; ++number) {
    const auto [centre, factor] = centre_and_factor(seen, number);
    scales.insert(scales.end(), {centre, factor});
  }
  // Multiples of the golden ratio fall evenly, and in step with no clock.
  const double share = most_floats / (all_steps * history.rows());
  double place = 0;
  std::vector<float> examples;
  for (const ViewEpisode& episode : seen.episodes) {
    std::vector<float> rows(history.rows());
    const Matrix column{rows.data(), 1, 1};
    const float* view = seen.after_steps(episode).data();
    for (int length = 1; length <= seen.steps(episode); ++length) {
      history.set_clock(column, 0, length);
      for (int number = 0; number < seen.numbers; ++number)
        history.add(column, 0, length, scales.data(), number, *view++);
      if (place < share) examples.insert(examples.end(), rows.begin(), rows.end());
      place = std::fmod(place + std::numbers::phi, 1);
    }
  }
  return std::make_shared<const HistoryExamples>(history, std::move(scales), std::move(examples));
}

}  // namespace tacit
