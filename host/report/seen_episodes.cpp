// Draws what the eavesdropper sees of an episode, where the runs have kept one.
#include <fmt/format.h>

#include "host/base/error.h"
#include "host/report/identity_ends.h"
#include "host/report/lines.h"
#include "host/report/section.h"

namespace tacit {
namespace {

// By the number of the view. Empty if the run has kept none.
std::map<int, std::vector<Series::Point>> views_of(const Results& results, std::uint32_t row,
                                                   double steps) {
  const Json record = results.record_of(row);
  std::map<int, std::vector<Series::Point>> views;
  if (!record.contains("views")) return views;
  try {
    const Json& table = record["views"];
    for (std::size_t i = 0; i < table.at("step").size(); ++i) {
      if (const double step = to_double(table["step"].at(i)); step < steps)
        views[table.at("number").at(i)].push_back({{step}, {to_double(table.at("view").at(i))}});
    }
  } catch (const Json::exception&) {
    throw InputError(results.folder / "runs.jsonl", results.record_name(row) + " is damaged");
  }
  return views;
}

}  // namespace

std::optional<Figure> seen_episodes(const Results& results) {
  const std::optional<DrawnRuns> runs = runs_to_draw(results, "auc");
  if (!runs) return {};
  const double steps = results.settings_of(runs->of_a).real_or("eavesdropper.steps", HUGE_VAL);
  auto agents = runs->hiders;
  agents.emplace(agents.begin(), "The ordinary one, a", runs->of_a);
  std::map<int, std::vector<Panel>> by_number;
  for (const auto& [title, row] : agents) {
    const auto views = views_of(results, row, steps);
    if (views.empty()) return {};
    for (const auto& [number, points] : views) {
      const Series line{.label = "",
                        .style = {row == runs->of_a ? "#666666" : "#d55e00"},
                        .points = points,
                        .path_width = 1.6};
      by_number[number].push_back(
          {title,
           {"step"},
           {views.size() == 1 ? "what is seen" : fmt::format("number {} of the view", number)},
           {line}});
    }
  }
  std::vector<Panel> panels;
  for (const auto& [number, own] : by_number) panels.insert(panels.end(), own.begin(), own.end());
  return drawn({"views", "What the eavesdropper sees",
                fmt::format("The start of one episode of each, for seed {}. They are different "
                            "episodes, so a hidden agent's line should be of the same kind as the "
                            "ordinary one's, and not the same line.",
                            results.rows.text(runs->of_a, "seed"))},
               results, runs->rows(), panels, {static_cast<int>(agents.size()), false});
}

}  // namespace tacit
