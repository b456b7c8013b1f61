#include "host/report/hiding_page.h"

#include <array>

#include <fmt/format.h>

#include "host/report/chart.h"
#include "host/report/page.h"
#include "host/report/results.h"
#include "privacy/detection.h"

namespace tacit {
namespace {

std::string after_steps(int steps) {
  return fmt::format("after {} step{}", steps, steps == 1 ? "" : "s");
}

Series level(const std::string& label, const char* colour, double value) {
  return {.label = label, .style = {colour}, .points = {{{0}, {value}}}, .is_level = true};
}

Figure frontier_figure(const HidingFrontier& frontier) {
  constexpr std::array kColours = {"#56b4e9", "#009e73", "#e69f00", "#d55e00", "#cc79a7"};
  Panel returns{"What it earns", {"KL, in nats"}, {"return"}, {{"the best policy", {"#0072b2"}}}};
  Panel detected{"How often it is detected", {"KL, in nats"}, {"share detected"}};
  for (const Detection& own : frontier.points.front().detection)
    detected.series.push_back(
        {after_steps(own.steps), {kColours.at(detected.series.size() % kColours.size())}});
  for (const HidingPoint& point : frontier.points) {
    if (std::isinf(point.kl)) continue;
    returns.series[0].points.push_back({{point.kl}, {point.expected_return}});
    for (std::size_t i = 0; i < point.detection.size(); ++i)
      detected.series[i].points.push_back({{point.kl}, {point.detection[i].detected}});
  }
  returns.series.push_back(level("the optimum", "#000000", frontier.optimal_return));
  returns.series.push_back(level("the reference, or chance", "#999999", frontier.reference_return));
  detected.series.push_back(level("the reference, or chance", "#999999", kFalseAlarmLevel));
  Figure figure{"frontier", "The best return for each amount of evidence",
                "Further to the right the agent differs more from the reference, earns more and is "
                "detected sooner. No policy lies above the left-hand curve."};
  return draw_chart(figure, {returns, detected}, 2);
}

TextTable frontier_table(const HidingFrontier& frontier) {
  TextTable table{"Give a row's λ to --lambda, or its KL to --budget, for that policy.",
                  {"λ", "Return", "KL"}};
  for (const Detection& own : frontier.points.front().detection)
    table.columns.push_back("Detected " + after_steps(own.steps));
  for (const HidingPoint& point : frontier.points) {
    auto& row = table.rows.emplace_back(std::vector{fmt::format("{:g}", point.lambda),
                                                    short_number(point.expected_return),
                                                    short_number(point.kl)});
    for (const Detection& own : point.detection)
      row.push_back(fmt::format("{:.0f}%", 100 * own.detected));
  }
  return table;
}

}  // namespace

std::string hiding_page(const std::string& world, const HidingFrontier& frontier) {
  Page page("What does it cost to pass for the reference in " + world + "?");
  page.answer({fmt::format(
      "The reference earns {}, and the optimum {}. The more of that gain an agent takes, the more "
      "it shows.",
      short_number(frontier.reference_return), short_number(frontier.optimal_return))});
  page.paragraph(
      "The eavesdropper knows both policies, sees states and no actions, and may accuse the "
      "reference 5% of the time. KL is the evidence that it can expect to gather, discounted as "
      "the rewards are.");
  page.figure(frontier_figure(frontier));
  page.table(frontier_table(frontier));
  return page.finish();
}

}  // namespace tacit
