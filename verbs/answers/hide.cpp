#include <cmath>

#include <fmt/format.h>

#include "host/base/text_file.h"
#include "verbs/answers/answers.h"
#include "verbs/answers/table.h"

namespace tacit {
namespace {

Json point_fields(const HidingPoint& point) {
  return {{"lambda", point.lambda},
          {"return", json_number(point.expected_return)},
          {"kl", json_number(point.kl)},
          {"gain_kept", json_number(point.gain_kept)}};
}

Json detection_rows(const HidingPoint& point) {
  Json rows = Json::array();
  for (const Detection& own : point.detection)
    rows.push_back(
        {{"steps", own.steps}, {"detected", own.detected}, {"false_alarms", own.false_alarms}});
  return rows;
}

template <class Result>
Json hiding_fields(const HideRequest& request, const Result& result) {
  Json answer = {{"map", request.world.name()},
                 {"optimal_return", result.optimal_return},
                 {"reference_return", result.reference_return}};
  if (request.out) answer["out"] = valid_text(*request.out);
  return answer;
}

}  // namespace

Answer answer_of(const HideRequest& request, const HideResult& result) {
  Json fields = hiding_fields(request, result);
  fields.update(point_fields(result));
  fields["cost"] = json_number(result.cost);
  const std::string text = format_fields(fields) + "\n" + format_table(detection_rows(result)) +
                           "\n" + wrapped(result.summary + "\n");
  fields.update({{"detection", detection_rows(result)}, {"summary", result.summary}});
  return {std::move(fields), text};
}

Answer answer_of(const HideRequest& request, const HidingFrontier& frontier) {
  constexpr double kBar = 20;
  Json points = Json::array();
  Json rows = Json::array();
  for (const HidingPoint& point : frontier.points) {
    points.emplace_back(point_fields(point))["detection"] = detection_rows(point);
    Json& row = rows.emplace_back(point_fields(point));
    row[" "] = std::string(std::lround(kBar * std::fmax(point.gain_kept, 0)), '#');
    for (const Detection& own : point.detection)
      row[fmt::format("detected_{}", own.steps)] = own.detected;
  }
  Json fields = hiding_fields(request, frontier);
  const std::string text =
      format_fields(fields) + "\n" + format_wide_table(rows, "return") + "\n" +
      wrapped(
          "gain_kept is 0 at the reference's return and 1 at the optimum. detected_N is how "
          "often an eavesdropper who knows both policies detects the agent after N steps, where "
          "chance gives 0.05. For a row's policy, add --lambda or --budget, and --out.\n");
  fields["frontier"] = points;
  return {std::move(fields), text};
}

}  // namespace tacit
