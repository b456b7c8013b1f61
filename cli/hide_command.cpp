// tacit hide.

#include <cmath>

#include <fmt/format.h>

#include "cli/console.h"
#include "cli/flags.h"
#include "cli/table.h"
#include "host/base/text_file.h"
#include "tacit/hide.h"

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

void show_hidden(Json answer, const HideResult& result, bool as_json) {
  answer.update(point_fields(result));
  answer["cost"] = json_number(result.cost);
  if (!as_json) {
    return print(format_fields(answer) + "\n" + format_table(detection_rows(result)) + "\n" +
                 wrapped(result.summary + "\n"));
  }
  answer.update({{"detection", detection_rows(result)}, {"summary", result.summary}});
  print_json(answer);
}

void show_frontier(Json answer, const HidingFrontier& frontier, bool as_json) {
  constexpr double kBar = 20;
  Json rows = Json::array();
  for (const HidingPoint& point : frontier.points) {
    Json& row = rows.emplace_back(point_fields(point));
    if (as_json) {
      row["detection"] = detection_rows(point);
      continue;
    }
    row[" "] = std::string(std::lround(kBar * std::fmax(point.gain_kept, 0)), '#');
    for (const Detection& own : point.detection)
      row[fmt::format("detected_{}", own.steps)] = own.detected;
  }
  if (as_json) {
    answer["frontier"] = rows;
    return print_json(answer);
  }
  print(format_fields(answer) + "\n" + format_wide_table(rows, "return") + "\n" +
        wrapped(
            "gain_kept is 0 at the reference's return and 1 at the optimum. detected_N is how "
            "often an eavesdropper who knows both policies detects the agent after N steps, where "
            "chance gives 0.05. For a row's policy, add --lambda or --budget, and --out.\n"));
}

}  // namespace

void run_hide_command(const HideFlags& flags) {
  HideRequest request{world_of(flags.world), PolicyFile{flags.reference}, flags.lambda,
                      flags.budget};
  if (!flags.steps.empty()) request.steps = flags.steps;
  request.out = flags.out;
  const Context context = context_of(flags.compute);
  if (flags.lambda || flags.budget) {
    const HideResult result = hide(request, context);
    return show_hidden(hiding_fields(request, result), result, flags.compute.json);
  }
  const HidingFrontier frontier = hiding_frontier(request, context);
  show_frontier(hiding_fields(request, frontier), frontier, flags.compute.json);
}

}  // namespace tacit
