// The findings and the figures of an identity study in a world of the user's choice.
#include <fmt/format.h>

#include "host/report/lines.h"
#include "host/report/section.h"

namespace tacit {
namespace {

std::string cost_and_auc(const Results& results, const Rows& rows) {
  return fmt::format("returned {}, and the eavesdropper's AUC was {}",
                     results.in_words(rows, "return"), results.in_words(rows, "auc"));
}

// A panel per agent, and a line per penalty that runs through its values of λ.
std::vector<Panel> panels_by_agent(const Results& results, const std::string& x,
                                   const std::string& y) {
  const Frame& frame = results.rows;
  std::vector<Panel> panels;
  for (const auto& [agent, rows] : frame.group(hiders_in(frame), {"agent"})) {
    Panel& panel =
        panels.emplace_back(Panel{"agent " + frame.text(agent[0]), axis_for(x), axis_for(y)});
    panel.series.push_back(
        y == "auc"
            ? level_of("chance: agent a against itself", results.average_of(rows, "chance_auc"))
            : level_of("random play", results.average_of(rows, "random_return")));
    for (const auto& [key, own] : frame.group(rows, {"penalty"})) {
      const std::string penalty = frame.text(key[0]);
      panel.series.push_back(
          {"penalty " + penalty, style_of(penalty),
           points_along(results, frame, own, "lambda", y, x == "lambda" ? "" : x)});
    }
  }
  return panels;
}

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

std::vector<std::string> env_identity_findings(const Results& results) {
  const Frame& frame = results.rows;
  std::vector<std::string> findings;
  for (const auto& [key, rows] :
       frame.group(frame.where(hiders_in(frame), "status", "ok"), {"agent", "penalty"})) {
    const auto by_lambda = frame.group(rows, {"lambda"});
    const auto& [least, loosest] = *by_lambda.begin();
    const auto& [most, strictest] = *by_lambda.rbegin();
    findings.push_back(fmt::format("Under the penalty {} at λ = {}, {} {}.", frame.text(key[1]),
                                   frame.text(least[0]), frame.text(key[0]),
                                   cost_and_auc(results, loosest)));
    if (by_lambda.size() > 1)
      findings.back() +=
          fmt::format(" At λ = {} it {}.", frame.text(most[0]), cost_and_auc(results, strictest));
  }
  if (const Rows of_a = frame.where(frame.where(frame.all(), "agent", "a"), "status", "ok");
      !of_a.empty()) {
    findings.push_back(
        fmt::format("The chance level is an AUC of 0.5, and agent a's own fresh episodes got {}. A "
                    "low AUC shows only that this eavesdropper failed.",
                    results.in_words(of_a, "auc")));
  }
  findings.push_back(closing_finding(results));
  return findings;
}

}  // namespace

StudyText env_identity_text(const Results& results) {
  const Frame& frame = results.rows;
  StudyText text{
      env_identity_findings(results),
      fmt::format(
          "In the world {}, agent a is the ordinary one, and the others try to pass for it. An "
          "eavesdropper learns from their episodes. Its AUC is 1 if it always tells an agent's "
          "episode from one of a's, and 0.5 if it guesses. An agent gives up λ of its reward for "
          "each nat, a unit of evidence, by which it differs from a, so a larger λ hides it better "
          "and costs it more. The return is the reward that it collects in an episode.",
          frame.text(0, "env")),
      {kPenaltiesInWords, {"Agent", "Penalty", "λ", "Return", "Random play", "AUC", "Chance"}}};
  for (const auto& [key, rows] :
       frame.group(frame.where(frame.all(), "status", "ok"), {"agent", "penalty"})) {
    for (const Rows& own : some_values(frame, rows, "lambda", 4)) {
      text.methods.rows.push_back(
          {frame.text(key[0]), frame.text(key[1]), frame.text(own[0], "lambda"),
           results.in_words(own, "return"), short_number(results.average_of(own, "random_return")),
           results.in_words(own, "auc"), short_number(results.average_of(own, "chance_auc"))});
    }
  }
  return text;
}

std::vector<Figure> env_identity_figures(const Results& results) {
  std::vector<Figure> figures;
  const auto add = [&](const Figure& figure, const std::vector<Panel>& panels) {
    if (!panels.empty()) figures.push_back(drawn(figure, results, results.rows.all(), panels));
  };
  add({"frontier", "What hiding costs",
       "Each line runs through its values of λ. Further left is better hidden, down to 0.5, and "
       "higher is a better return."},
      panels_by_agent(results, "auc", "return"));
  add({"auc", "How well the agent is recognised at each λ",
       "An agent that reaches the grey line is no easier to tell from agent a than a itself is."},
      panels_by_agent(results, "lambda", "auc"));
  add({"return", "Return at each λ",
       "The fall from λ = 0 is the price of hiding, in the agent's own reward."},
      panels_by_agent(results, "lambda", "return"));
  add({"training", "Learning curves",
       "The agent's own return, exploration included. A curve that has not levelled off needs more "
       "dqn.updates."},
      training_panels(results));
  return figures;
}

}  // namespace tacit
