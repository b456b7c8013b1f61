// The findings and the figures of an offline study.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/report/lines.h"
#include "host/report/section.h"
#include "host/sweep/settings/methods.h"

namespace tacit {
namespace {

Rows scored_offline_runs(const Frame& frame) {
  return frame.where(frame.all(),
                     [&](auto row) { return !std::isnan(frame.number(row, "return")); });
}

std::string offline_label(const Frame& frame, std::uint32_t row) {
  if (frame.text(row, "method") == "cloning") return "cloning";
  return frame.text(row, "method") + (std::isinf(frame.number(row, "epsilon"))
                                          ? ", without noise"
                                          : ", ε = " + frame.text(row, "epsilon"));
}

// A line for each method and value of `by`.
Figure offline_figure(const Results& results, const Figure& figure, const Rows& rows,
                      const std::string& x, const std::string& by) {
  const Frame& frame = results.rows;
  Panel panel{frame.text(rows[0], "log"), axis_for(x), axis_for("return")};
  if (x == "epsilon") panel.x.label = "ε, per user";
  panel.series.push_back(level_of("the log", results.average_of(rows, "logged_return")));
  const std::map<Frame::Key, Style> styles = styles_by(frame, rows, {"method", by});
  for (const auto& [key, own] : frame.group(rows, {"method", by})) {
    panel.series.push_back({by == "users"
                                ? frame.text(key[0]) + ", " + frame.text(key[1]) + " users"
                                : offline_label(frame, own[0]),
                            styles.at(key), points_along(results, frame, own, x, "return")});
  }
  return drawn(figure, results, rows, {panel}, {.columns = 1});
}

}  // namespace

StudyText offline_text(const Results& results) {
  const Frame& frame = results.rows;
  StudyText text{
      {},
      "A policy is learnt from a log of what users did, and its return is the reward that it then "
      "collects in an episode. The method logs is that of a private release: the privacy budget ε "
      "bounds how much the policy can show of whether any one user is in the log. Cloning copies "
      "the "
      "logged behaviour, and protects nobody.",
      {"A run that a release would refuse has no return.",
       {"Method", "What it does", "ε", "It protects", "Users", "Return", "Runs"}}};
  for (const auto& [method, runs] : frame.group(frame.all(), {"method"})) {
    std::string name = frame.text(method[0]);
    std::string description = results.description_of(name);
    for (const Rows& of_users : some_values(frame, runs, "users", 4)) {
      for (const Rows& own : some_values(frame, of_users, "epsilon", 4)) {
        text.methods.rows.push_back(
            {std::exchange(name, ""), std::exchange(description, ""), frame.text(own[0], "epsilon"),
             unit_in_words(frame.text(own[0], "privacy_unit")), frame.text(own[0], "users"),
             results.in_words(own, "return"), results.tally(own)});
      }
    }
  }
  const Rows scored = scored_offline_runs(frame);
  for (const Rows& rows : some_values(frame, scored, "users", 3)) {
    std::vector<std::string> returns;
    for (const auto& [key, own] : frame.group(rows, {"method", "epsilon"}))
      returns.push_back(
          fmt::format("{} for {}", results.in_words(own, "return"), offline_label(frame, own[0])));
    text.findings.push_back(fmt::format(
        "From {} users of {}, whose log returned {}, the return was {}.",
        frame.text(rows[0], "users"), frame.text(rows[0], "log"),
        short_number(results.average_of(rows, "logged_return")), fmt::join(returns, "; ")));
  }
  if (scored.empty()) text.findings.emplace_back("No run has a return.");
  text.findings.push_back(closing_finding(results));
  return text;
}

std::vector<Figure> offline_figures(const Results& results) {
  const Frame& frame = results.rows;
  std::vector<Figure> figures;
  if (scored_offline_runs(frame).empty()) return figures;
  const Rows hidden = frame.where(
      frame.all(), [&](auto row) { return results.has_epsilon(frame.text(row, "method")); });
  if (!hidden.empty()) {
    figures.push_back(offline_figure(results,
                                     {"epsilon", "Return against ε",
                                      "A smaller ε hides each user better, and takes more noise. A "
                                      "policy is worth deploying only "
                                      "above the grey line, which is what the users already got."},
                                     hidden, "epsilon", "users"));
  }
  figures.push_back(offline_figure(
      results,
      {"users", "Return against the number of users",
       "More users buy back what privacy costs. List several under users to draw more points."},
      frame.all(), "users", "epsilon"));
  return figures;
}

}  // namespace tacit
