// Episodes as an eavesdropper sees them: an agent's games, or a user's recording of agent A.
#pragma once

#include "host/worlds/control_world.h"

namespace tacit {

struct ViewEpisode {
  std::vector<float> views;  // [step][number]
  std::string group = {};    // Episodes of one group are not independent. Empty if it stands alone.
};

// A world's own view is seen after each step. Observations are also seen at the start.
struct ViewEpisodes {
  int numbers = 1;
  bool holds_starts = false;
  std::vector<ViewEpisode> episodes = {};

  static ViewEpisodes none_yet(WorldSizes sizes) { return {sizes.overheard(), sizes.viewed == 0}; }

  int rows(const ViewEpisode& episode) const {
    return static_cast<int>(episode.views.size()) / numbers;
  }
  int steps(const ViewEpisode& episode) const { return rows(episode) - (holds_starts ? 1 : 0); }
  std::span<const float> after_steps(const ViewEpisode& episode) const {
    return std::span(episode.views).subspan(holds_starts ? numbers : 0);
  }

  // How many groups there are, and episodes that stand alone.
  std::size_t units() const;

  void add_traced(const ControlRollout::Result& games, WorldSizes sizes, const std::string& group);
  // Each whole stretch of so many steps is an episode, in the group of the one that it came from.
  ViewEpisodes in_stretches(int length) const;
  // As `tacit eavesdrop` and the setting `reference` read them.
  std::string as_csv(int count) const;
};

// What a discriminator learns agent A from.
struct HistoryExamples {
  ViewHistory history;
  std::vector<float> view_scales;
  SharedFloats rows;  // [example][row]

  HistoryExamples(ViewHistory given, std::vector<float> scales, std::vector<float> examples)
      : history(given), view_scales(std::move(scales)), rows(std::move(examples)) {}
  int count() const { return static_cast<int>(rows.values().size()) / history.rows(); }
};

// `period` is 0 for the longest episode's length. Steps are left out evenly beyond `most_floats`.
std::shared_ptr<const HistoryExamples> history_examples(const ViewEpisodes& seen, int changes,
                                                        int period, double most_floats);

}  // namespace tacit
