#include "tacit/hide.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/files.h"
#include "host/base/text_file.h"
#include "host/data/policy_file.h"
#include "host/report/hiding_page.h"
#include "host/report/page.h"
#include "irl/preference.h"
#include "privacy/hide/search.h"
#include "verbs/backend.h"
#include "verbs/layout.h"
#include "verbs/target_file.h"
#include "verbs/verb.h"
#include "verbs/world.h"

namespace tacit {
namespace {

std::vector<int> watched_steps(std::vector<int> steps) {
  std::sort(steps.begin(), steps.end());
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  if (steps.empty() || steps.size() > 20 || steps.front() < 1 || steps.back() > 10'000)
    throw InputError("--steps", "give 1 to 20 numbers, each from 1 to 10,000");
  return steps;
}

// What both verbs make of a request.
struct HidingTask {
  HidingTask(const HideRequest& request, const Context& context)
      : steps(watched_steps(request.steps)),
        settings(settings_for(request.world, request.settings)),
        world(solve(request.world, settings, context)),
        search(world->mdp, world->optimum, world->rewards,
               action_probabilities(world->mdp,
                                    policy_in(*world, request.reference, settings, context)),
               context) {
    check_backend(context);
  }

  std::vector<int> steps;
  Settings settings;
  std::shared_ptr<const FiniteWorld> world;
  HidingSearch search;
};

void check_hide_request(const HideRequest& request) {
  if (request.lambda.has_value() == request.budget.has_value())
    throw InputError("hide", "give either --lambda or --budget");
  const double given = request.lambda.value_or(request.budget.value_or(0));
  if (given != 0 && !(given >= 1e-9 && given <= 1e12)) {
    throw InputError(fmt::format("{} {}", request.lambda ? "--lambda" : "--budget", given),
                     "it must be 0, or from 1e-9 to 1e12");
  }
  if (!request.out) return;
  check_policy_target(*request.out);
  const auto* reference = std::get_if<PolicyFile>(&request.reference);
  std::error_code ignored;
  if (reference != nullptr && std::filesystem::equivalent(reference->path, *request.out, ignored))
    throw InputError("--out " + *request.out, "this is the reference; name another file");
}

std::string hiding_summary(const HideResult& result) {
  const Detection& last = result.detection.back();
  const std::string cost = std::isnan(result.gain_kept)
                               ? "The reference is optimal, so hiding costs nothing."
                               : fmt::format(
                                     "Hiding costs {:.4g} of return: the agent keeps {:.0f}% of "
                                     "the gain from the reference to the optimum.",
                                     result.cost, 100 * result.gain_kept);
  return fmt::format(
      "{} After {} steps, an eavesdropper who knows both policies detects it {:.0f}% of the time, "
      "where chance gives 5%.",
      cost, last.steps, 100 * last.detected);
}

}  // namespace

HideResult hide(const HideRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  check_hide_request(request);
  const HidingTask task(request, context);
  const Names& names = task.world->names;
  HiddenPolicy found =
      request.lambda ? task.search.at(*request.lambda) : task.search.within(*request.budget);
  HideResult result{task.search.measured(found, task.steps), task.world->optimal_return,
                    task.search.reference_return(), std::move(found.probabilities)};
  result.probabilities.resize(names.states.size() * names.actions.size());
  result.cost = std::max(result.optimal_return - result.expected_return, 0.0);
  result.summary = hiding_summary(result);
  if (request.out) write_file(*request.out, format_mixed_policy(result.probabilities, names));
  return result;
}

HidingFrontier hiding_frontier(const HideRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  if (request.lambda || request.budget)
    throw InputError("hide", "a frontier takes neither --lambda nor --budget");
  if (request.out) {
    if (!request.out->ends_with(".html")) {
      throw InputError(
          "--out " + *request.out,
          "a policy needs --lambda or --budget; the frontier is a page, whose name ends in .html");
    }
    check_target("--out", *request.out, "a report", [&] { return is_report(*request.out); });
  }
  const HidingTask task(request, context);
  HidingFrontier frontier{task.world->optimal_return, task.search.reference_return(),
                          task.search.frontier(task.steps)};
  if (request.out) write_file(*request.out, hiding_page(request.world.name(), frontier));
  return frontier;
}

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

Answer answer_of(const HideRequest& request, const HideResult& result) {
  Json fields = hiding_fields(request, result);
  fields.update(point_fields(result));
  fields["cost"] = json_number(result.cost);
  const std::string text = format_fields(fields) + "\n" + format_table(detection_rows(result)) +
                           "\n" + wrapped(result.summary + "\n");
  fields.update({{"detection", detection_rows(result)}, {"summary", result.summary}});
  return {std::move(fields), text, {{"policy", result.probabilities}}};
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

Answer run_hide(Arguments& given, const Context& context) {
  const auto request = given.request<HideRequest>(context);
  return request.lambda || request.budget ? answer_of(request, hide(request, context))
                                          : answer_of(request, hiding_frontier(request, context));
}

}  // namespace

Verb hide_verb() {
  using Request = HideRequest;
  return {
      "hide",
      "Find the best policy that looks like a reference one, and what that costs",
      "--mdp world.csv --reference usual.csv --budget 0.5 --out policy.csv",
      {world_options(),
       option("reference", "The policy to pass for, as CSV or .npy", &Request::reference)
           .required(),
       option("lambda", "The return that one nat of KL is worth", &Request::lambda),
       option("budget",
              "The most KL, in nats. Without this or --lambda, it draws the whole frontier",
              &Request::budget)
           .excludes({"lambda"}),
       option("steps", "How long the eavesdropper watches", &Request::steps).shaped("N,..."),
       option("out", "Write the policy to this CSV file; for the frontier, a page", &Request::out),
       encoding_option(), compute_options()},
      run_hide};
}

}  // namespace tacit
