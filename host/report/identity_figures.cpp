#include <algorithm>

#include <fmt/format.h>

#include "host/report/lines.h"
#include "host/report/section.h"

namespace tacit {
namespace {

constexpr std::size_t kMostLambdas = 10;

class IdentityCharts {
 public:
  explicit IdentityCharts(const Results& results)
      : results_(results),
        frame_(results.rows),
        reference_(frame_.where(frame_.all(), "agent", "a")),
        hiders_(hiders_in(frame_)) {}

  std::vector<Figure> all() {
    if (!hiders_.empty()) {
      add_frontier();
      add_detection();
      add_by_lambda(
          {"kl", "How much leaks at each λ",
           "As in Figure 8 of Tian et al. The histogram is their estimate, which saturates; the "
           "exact KL is the truth. The exact penalty weighs true nats, so its λ is on a smaller "
           "scale."},
          {"kl_exact", "kl_histogram"});
      add_by_lambda({"speed", "Speed at each λ", "As in Figure 7 of Tian et al."}, {"speed"});
      add_by_lambda({"crashes", "Crashes at each λ", "As in Figure 6 of Tian et al."}, {"crashes"});
    }
    add_plain_training();
    add_private_training(
        {"training-private", "Training at each λ",
         "The agent's own return per episode, exploration included, as in Figure 5 of Tian et al."},
        "return");
    add_private_training({"q-loss", "The Q net's loss", "The mean per update, over each episode."},
                         "q_loss");
    add_private_training({"discriminator-loss", "The discriminator's loss",
                          "Minus its lower bound on the KL, on the batches that it trains on."},
                         "discriminator_loss");
    return std::move(figures_);
  }

 private:
  void add(Figure figure, const Rows& rows, const std::vector<Panel>& panels, int columns,
           bool own_ranges = false) {
    if (panels.empty()) return;
    figure.tally = results_.tally(rows);
    figure.svg = draw_chart(figure, panels, columns, own_ranges);
    figures_.push_back(std::move(figure));
  }

  Panel by_penalty(const std::string& agent, const Rows& rows, const std::string& y,
                   const std::string& x = "") const {
    Panel panel{"agent " + agent, axis_for(x.empty() ? "lambda" : x), axis_for(y)};
    panel.series.push_back(
        level_of("agent a, the chance level", results_.average_of(reference_, y)));
    for (const auto& [key, own] : frame_.group(rows, {"penalty"})) {
      const std::string penalty = frame_.text(key[0]);
      panel.series.push_back({"penalty " + penalty, penalty_style(penalty),
                              points_along(results_, frame_, own, "lambda", y, x)});
    }
    return panel;
  }

  void add_by_lambda(Figure figure, std::initializer_list<const char*> measures) {
    std::vector<Panel> panels;
    for (const char* y : measures) {
      for (const auto& [key, own] : frame_.group(hiders_, {"agent"}))
        panels.push_back(by_penalty(frame_.text(key[0]), own, y));
    }
    add(std::move(figure), frame_.all(), panels, 2, true);
  }

  void add_frontier() {
    const Frame& exact = results_.frontier;
    std::vector<Panel> panels;
    for (const auto& [key, own] : frame_.group(hiders_, {"agent"})) {
      const std::string agent = frame_.text(key[0]);
      Panel& panel = panels.emplace_back(by_penalty(agent, own, "speed", "kl_exact"));
      const Rows solved = exact.where(exact.all(), "agent", agent);
      if (solved.empty()) continue;
      panel.series.insert(panel.series.begin() + 1,
                          {"exact frontier, against the optimal a",
                           {6},
                           points_along(results_, exact, solved, "lambda", "speed", "kl_exact")});
    }
    const std::size_t unsolved =
        exact.all().size() - exact.where(exact.all(), "status", "ok").size();
    add({"frontier", "What hiding costs",
         "Each line runs through its values of λ. Further left is more private. Agent b wants to "
         "be "
         "high, and b-prime low." +
             (unsolved > 0
                  ? fmt::format(" {} points of the exact frontier did not converge.", unsolved)
                  : "")},
        frame_.all(), panels, 2, true);
  }

  // A panel per agent and penalty, and a line per λ.
  std::vector<Panel> by_lambda(const Frame& frame, const std::string& x,
                               const std::string& y) const {
    const Rows hiders =
        frame.where(hiders_in(frame), [&](auto row) { return !frame.cell(row, y).is_empty(); });
    std::vector<Frame::Key> lambdas;
    for (const auto& [key, own] : frame.group(hiders, {"lambda"})) lambdas.push_back(key);
    std::vector<Panel> panels;
    for (const auto& [key, rows] : frame.group(hiders, {"agent", "penalty"})) {
      Panel& panel = panels.emplace_back(
          Panel{frame.text(key[0]) + ", " + frame.text(key[1]), axis_for(x), axis_for(y)});
      const auto groups = frame.group(rows, {"lambda"});
      const std::size_t stride = divide_up(groups.size(), kMostLambdas);
      std::size_t place = 0;
      for (const auto& [lambda, own] : groups) {
        ++place;
        if ((place - 1) % stride != 0 && place != groups.size()) continue;
        const auto index =
            std::lower_bound(lambdas.begin(), lambdas.end(), lambda) - lambdas.begin();
        panel.series.push_back({"λ = " + frame.text(lambda[0]),
                                {static_cast<int>(index)},
                                points_along(results_, frame, own, x, y)});
      }
    }
    return panels;
  }

  int penalties() const { return static_cast<int>(frame_.group(hiders_, {"penalty"}).size()); }

  void add_detection() {
    const Frame& table = results_.detection;
    std::vector<Panel> panels = by_lambda(table, "steps", "miss_rate");
    for (Panel& panel : panels) {
      panel.y.label = "share not yet recognised";
      panel.series.insert(panel.series.begin(),
                          level_of("chance: false alarms stay under 1%", 1 - 1.0 / 99));
    }
    add({"detection", "How soon the agent is recognised",
         "An eavesdropper who knows both policies sounds the alarm when its likelihood ratio "
         "passes 99."},
        hiders_, panels, std::max(penalties(), 2));
  }

  void add_plain_training() {
    const auto is_plain = [](const Frame& frame) {
      return frame.where(frame.all(), [&](auto row) { return !(frame.number(row, "lambda") > 0); });
    };
    const Frame& curves = results_.curves;
    std::vector<Panel> panels;
    for (const auto& [key, own] : curves.group(is_plain(curves), {"agent"})) {
      panels.push_back({"agent " + curves.text(key[0]),
                        axis_for("episode"),
                        axis_for("return"),
                        {{"", {0}, points_along(results_, curves, own, "episode", "return")}}});
    }
    add({"training", "Training without privacy",
         fmt::format(
             "The return per episode at λ = 0, exploration included, as in Figure 4 of Tian et "
             "al. Curves are of the first {} seeds at most.",
             kCurveSeeds)},
        is_plain(frame_), panels, 3, true);
  }

  void add_private_training(Figure figure, const std::string& y) {
    const std::vector<Panel> panels = by_lambda(results_.curves, "episode", y);
    add(std::move(figure), hiders_, panels, panels.size() % 3 == 0 ? 3 : 2, true);
  }

  const Results& results_;
  const Frame& frame_;
  Rows reference_, hiders_;
  std::vector<Figure> figures_;
};

}  // namespace

std::vector<Figure> identity_figures(const Results& results) {
  return IdentityCharts(results).all();
}

}  // namespace tacit
