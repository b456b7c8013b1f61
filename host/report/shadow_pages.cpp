#include "host/report/shadow_pages.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/report/chart.h"
#include "host/report/page.h"
#include "host/report/results.h"
#include "privacy/membership.h"

namespace tacit {
namespace {

Series straight_path(const std::string& label, const char* colour, Series::Point from,
                     Series::Point to) {
  return {.label = label,
          .style = {colour},
          .points = {std::move(from), std::move(to)},
          .path_width = 1.5};
}

Panel estimates_panel(const CheckedParameter& checked) {
  constexpr std::size_t kMostDots = 1000;
  const auto& [name, low, high] = checked.range;
  Series shadows{.label = "a shadow", .style = {"#0072b260"}, .is_scatter = true};
  for (std::size_t i = 0; i < std::min(checked.shadow_truths.size(), kMostDots); ++i)
    shadows.points.push_back({{checked.shadow_truths[i]}, {checked.shadow_estimates[i]}});
  const double middle = (low + high) / 2;
  return {fmt::format("{}: R² = {:.2f}", name, checked.explained),
          {"true " + name},
          {"estimated " + name},
          {straight_path("a perfect guess", "#000000", {{low}, {low}}, {{high}, {high}}),
           straight_path("chance", "#999999", {{low}, {middle}}, {{high}, {middle}}),
           shadows,
           {.label = "this policy",
            .style = {"#d55e00", 1},
            .points = {{{checked.truth}, {checked.estimate}}},
            .is_scatter = true}}};
}

}  // namespace

std::string env_check_page(const EnvCheckResult& result) {
  Page page("What does this policy say of " + result.env + "?");
  page.answer({result.summary});
  page.paragraph(fmt::format(
      "The attacker trained {} shadow policies, of which {} failed, each in a world whose secret "
      "parameters it drew from their ranges. They come from {}. It then learnt to read the "
      "parameters off a policy.",
      result.shadows, result.failed_shadows,
      result.is_own_trainer ? "the policy's own trainer"
                            : "other trainers than the policy's, so there is no interval"));
  std::vector<Panel> panels;
  TextTable table{"R² is the share of the variance that the attacker explains. Chance is 0.",
                  {"Parameter", "Range", "Truth", "Estimate", "95% interval", "R²", "p"}};
  const auto span_of = [](double low, double high) {
    return std::isnan(low) ? "none" : fmt::format("{:.4g} to {:.4g}", low, high);
  };
  for (const CheckedParameter& checked : result.parameters) {
    panels.push_back(estimates_panel(checked));
    table.rows.push_back({checked.range.name, span_of(checked.range.low, checked.range.high),
                          fmt::format("{:.4g}", checked.truth),
                          fmt::format("{:.4g}", checked.estimate),
                          span_of(checked.interval_low, checked.interval_high),
                          short_number(checked.explained), short_number(checked.p_value)});
  }
  page.figure(draw_chart({"estimates", "The estimates against the truth",
                          "Each shadow is estimated by an attacker who had not seen it. Dots along "
                          "the diagonal show a leak."},
                         panels, std::min(static_cast<int>(panels.size()), 2), true));
  page.table(table);
  page.note("This page shows the true parameters, so it is as private as they are.");
  return page.finish();
}

std::string log_check_page(const LogCheckResult& result) {
  constexpr std::size_t kMostSteps = 200;
  Page page("Does this policy show who was in its data?");
  page.answer({result.summary});
  page.paragraph(fmt::format(
      "A user's score says how much better the policy fits that user than shadows without the "
      "user do. There are {} members, {} others and {} shadows.",
      result.member_scores.size(), result.held_out_scores.size(), result.shadows));
  const std::size_t others = result.held_out_scores.size();
  const std::size_t steps = std::min(others, kMostSteps);
  Series curve{.label = "the attack", .style = {"#0072b2"}, .path_width = 2};
  for (std::size_t step = 0; step <= steps; ++step) {
    const std::size_t accused = step * others / steps;
    curve.points.push_back(
        {{static_cast<double>(accused) / static_cast<double>(others)},
         {members_found(result.member_scores, result.held_out_scores, accused)}});
  }
  page.figure(draw_chart(
      {"curve", "Members found against others accused", "The area under the curve is the AUC."},
      {{"",
        {"share of the others accused"},
        {"share of the members found"},
        {curve, straight_path("chance", "#999999", {{0}, {0}}, {{1}, {1}})}}},
      1));
  page.table({"The ceiling is the most that a stated ε per user allows.",
              {"Measure", "Found", "Chance", "Ceiling"},
              {{"AUC", with_interval({result.auc, result.auc_low, result.auc_high}), "0.5",
                short_number(result.auc_ceiling)},
               {"Members found at 1% of the others", short_number(result.tpr_at_1_percent),
                short_number(result.chance_tpr), short_number(result.tpr_ceiling)}}});
  return page.finish();
}

}  // namespace tacit
