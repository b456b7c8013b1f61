// The figures of an identity study. The car has more measures, and so more figures.
#include <algorithm>

#include <fmt/format.h>

#include "host/report/lines.h"
#include "host/report/section.h"

namespace tacit {
namespace {

constexpr std::size_t kMostLambdas = 10;

std::vector<Panel> training_panels(const Results& results) {
  const Frame& curves = results.curves;
  const std::map<Frame::Key, Style> styles = styles_by(curves, curves.all(), {"lambda"});
  std::vector<Panel> panels;
  for (const auto& [key, rows] : curves.group(curves.all(), {"agent", "penalty"})) {
    Panel& panel = panels.emplace_back(curve_panel(
        "agent " + curves.text(key[0]) + (key[1].is_empty() ? "" : ", " + curves.text(key[1]))));
    for (const auto& [lambda, own] : curves.group(rows, {"lambda"})) {
      panel.series.push_back({lambda[0].is_empty() ? "agent a" : "λ = " + curves.text(lambda[0]),
                              styles.at(lambda), curve_points(results, own)});
    }
  }
  return panels;
}

class IdentityCharts {
 public:
  explicit IdentityCharts(const Results& results)
      : results_(results),
        frame_(results.rows),
        reference_(frame_.where(frame_.all(), "agent", "a")),
        hiders_(hiders_in(frame_)) {}

  std::vector<Figure> in_any_world() {
    if (std::optional<Figure> seen = seen_episodes(results_)) figures_.push_back(std::move(*seen));
    add_by_lambda({"frontier", "What hiding costs",
                   "Along each line, an agent tries ever harder to hide. Higher, it earns more "
                   "reward. Further "
                   "left, the eavesdropper tells it apart less often, down to 0.5 for a guess."},
                  {"return"}, "auc");
    add_by_lambda(
        {"auc", "How well the agent is recognised at each λ",
         "An agent that reaches the grey line is no easier to tell from agent a than a itself is."},
        {"auc"});
    add_by_lambda({"return", "Return at each λ",
                   "The fall from λ = 0 is the price of hiding, in the agent's own reward."},
                  {"return"});
    add({"training", "Learning curves",
         "The agent's own return, exploration included. A curve that has not levelled off needs "
         "more training."},
        frame_.all(), training_panels(results_));
    return std::move(figures_);
  }

  std::vector<Figure> in_car() {
    if (std::optional<Figure> paths = car_paths(results_)) figures_.push_back(std::move(*paths));
    add_frontier();
    add_detection();
    add_by_lambda({"kl", "How much leaks at each λ",
                   "A line that falls to the grey one hides the agent fully. The upper panels are "
                   "the true leak. The lower ones are an estimate from counts, which levels off "
                   "far below it. Each penalty has its own scale of λ."},
                  {"kl_exact", "kl_histogram"});
    add_by_lambda({"speed", "Speed at each λ",
                   "The more an agent hides, the nearer its speed comes to that of agent a, the "
                   "grey line. For b a fall is the cost, and for b-prime a rise."},
                  {"speed"});
    add_by_lambda(
        {"crashes", "Crashes at each λ",
         "Agent a avoids the walls, so an agent that still crashes is easy to recognise."},
        {"crashes"});
    add_plain_training();
    add_private_training({"training-private", "Training at each λ",
                          "The agent's own return per episode, exploration included. Where a line "
                          "settles below that of λ = 0, the gap is what hiding costs."},
                         "return");
    add_private_training(
        {"q-loss", "The Q net's loss",
         "The error of the agent's net in each episode. A line that keeps rising is "
         "a sign of unstable training."},
        "q_loss");
    add_private_training({"discriminator-loss", "The discriminator's loss",
                          "The discriminator is the net that tries to tell the agent from a during "
                          "training. Near 0 it cannot; the lower a line, the better it can."},
                         "discriminator_loss");
    return std::move(figures_);
  }

 private:
  void add(Figure figure, const Rows& rows, const std::vector<Panel>& panels, PanelGrid grid = {}) {
    if (!panels.empty()) figures_.push_back(drawn(std::move(figure), results_, rows, panels, grid));
  }

  // The grey line behind an agent's rows.
  Series baseline(const Rows& rows, const std::string& y) const {
    if (y == "auc")
      return level_of("chance: agent a against itself", results_.average_of(rows, "chance_auc"));
    if (y == "return") return level_of("random play", results_.average_of(rows, "random_return"));
    return level_of("agent a, the chance level", results_.average_of(reference_, y));
  }

  // A panel per measure and agent, and a line per penalty that runs through its values of λ. With
  // an `x`, the panel also shows the exact frontier, where that was solved.
  void add_by_lambda(Figure figure, std::initializer_list<const char*> measures,
                     const std::string& x = "") {
    const Frame& exact = results_.frontier;
    std::vector<Panel> panels;
    for (const char* y : measures) {
      for (const auto& [key, rows] : frame_.group(hiders_, {"agent"})) {
        const std::string agent = frame_.text(key[0]);
        Panel& panel = panels.emplace_back(
            Panel{"agent " + agent, axis_for(x.empty() ? "lambda" : x), axis_for(y)});
        panel.series.push_back(baseline(rows, y));
        if (const Rows solved = exact.where(exact.all(), "agent", agent);
            !x.empty() && !solved.empty()) {
          panel.series.push_back({"exact frontier, against the optimal a",
                                  {"#000000"},
                                  points_along(results_, exact, solved, "lambda", y, x)});
        }
        for (const auto& [penalty, own] : frame_.group(rows, {"penalty"})) {
          const std::string name = frame_.text(penalty[0]);
          panel.series.push_back({"penalty " + name, style_of(name),
                                  points_along(results_, frame_, own, "lambda", y, x)});
        }
      }
    }
    add(std::move(figure), frame_.all(), panels);
  }

  void add_frontier() {
    const Frame& exact = results_.frontier;
    const std::size_t unsolved =
        exact.all().size() - exact.where(exact.all(), "status", "ok").size();
    add_by_lambda(
        {"frontier", "What hiding costs",
         "Along each line, an agent tries ever harder to hide, and further left it gives away "
         "less. "
         "Agent b wants speed and b-prime wants none, so the slope is the price of hiding." +
             (unsolved > 0
                  ? fmt::format(" {} points of the exact frontier did not converge.", unsolved)
                  : "")},
        {"speed"}, "kl_exact");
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
                                ordered_style(index, lambdas.size()),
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
         "An eavesdropper who knows both policies sounds the alarm at odds of 99 to 1. The longer "
         "a line stays high, the longer the agent goes unrecognised."},
        hiders_, panels, {std::max(penalties(), 2), false});
  }

  void add_plain_training() {
    const auto is_plain = [](const Frame& frame) {
      return frame.where(frame.all(), [&](auto row) { return !(frame.number(row, "lambda") > 0); });
    };
    const Frame& curves = results_.curves;
    std::vector<Panel> panels;
    for (const auto& [key, own] : curves.group(is_plain(curves), {"agent"})) {
      panels.push_back(
          {"agent " + curves.text(key[0]),
           axis_for("episode"),
           axis_for("return"),
           {{"", ordered_style(0, 1), points_along(results_, curves, own, "episode", "return")}}});
    }
    add({"training", "Training without privacy",
         fmt::format(
             "The return per episode at λ = 0, exploration included. A curve that has not levelled "
             "off needs more dqn.updates. Curves are of the first {} seeds at most.",
             kCurveSeeds)},
        is_plain(frame_), panels, {3});
  }

  void add_private_training(Figure figure, const std::string& y) {
    add(std::move(figure), hiders_, by_lambda(results_.curves, "episode", y));
  }

  const Results& results_;
  const Frame& frame_;
  Rows reference_, hiders_;
  std::vector<Figure> figures_;
};

}  // namespace

std::vector<Figure> identity_figures(const Results& results) {
  IdentityCharts charts(results);
  return results.is_in_car() ? charts.in_car() : charts.in_any_world();
}

}  // namespace tacit
