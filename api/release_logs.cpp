#include <algorithm>

#include <fmt/format.h>

#include "api/backend.h"
#include "api/certificate.h"
#include "api/json_forms.h"
#include "api/values.h"
#include "core/stop_scope.h"
#include "host/base/limits.h"
#include "host/base/progress.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/input/log_file.h"
#include "host/input/name_index.h"
#include "host/input/policy_file.h"
#include "host/input/release_folder.h"
#include "host/logs/cautious_policy.h"
#include "host/reward/world_source.h"

namespace tacit {
namespace {

Settings log_settings(const Overrides& overrides) {
  const std::vector<Assignment> all = as_assignments(overrides);
  Settings settings(StudyKind::kReward);
  apply_overrides(settings, all);
  for (const Assignment& given : all) {
    if (given.key != "delta" && given.key != "discount" && !given.key.starts_with("rename."))
      throw InputError(given.place, given.key + " has no effect on a release from logs");
  }
  return settings;
}

Certificate certify_logs(const LogReleaseRequest& request, const Settings& settings) {
  // So that the largest reward is a whole number of steps that a double holds.
  constexpr double kFinestStep = 1e-6;
  Certificate certificate = begin_certificate(request.epsilon, settings);
  if (!(request.reward_step >= kFinestStep && request.reward_step <= kMaxReward))
    throw InputError(fmt::format("--reward-step {}", request.reward_step),
                     "it must be from 1e-6 to 1e9");
  certificate.privacy_unit = "user";
  certificate.sensitivity = 1;
  certificate.public_parts = "the names of the columns, the reward step and the discount";
  certificate.mechanism = "sparse-histogram";
  certificate.sigma = unit_sigma(certificate.epsilon, certificate.delta / 2);
  certificate.threshold = release_threshold(certificate.sigma, certificate.delta);
  certificate.reward_step = request.reward_step;
  return certificate;
}

std::string log_coverage(const Certificate& certificate, const CountedLog& log) {
  return fmt::format(
      "ε = {:g} covers all the rows of one user, added or removed. {}\nA transition is used only "
      "if its weighted count of users, with noise, is above {:.3g}. So no state or action that few "
      "users have is written.{}\nReleases add up: each one from these users spends its ε and δ "
      "again, and so does one that you look at and discard.",
      certificate.epsilon,
      log.users_are_episodes
          ? "No column names a user, so each episode counts as one, and a person with several is "
            "protected less. If a column does, give --rename user=NAME."
          : fmt::format("A user is a value of the column {}.", quote(log.user_column)),
      certificate.threshold,
      log.marks_endings ? ""
                        : "\nThe log has no column terminal, so a state in which too few users "
                          "acted is taken for an ending.");
}

}  // namespace

LogReleaseResult release_from_logs(const LogReleaseRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const Settings settings = log_settings(request.settings);
  LogReleaseResult result{certify_logs(request, settings)};
  Certificate& certificate = result.certificate;
  if (request.out) require_room_for_release(*request.out);
  check_backend(context);

  const auto* file = std::get_if<std::string>(&request.logs);
  CountedLog log = file != nullptr
                       ? count_log(*file, renames_of(settings), request.reward_step, context)
                       : count_log(std::get<1>(request.logs), request.reward_step);
  certificate.neighbours = fmt::format(
      "logs with and without all the rows of one value of the column {}", quote(log.user_column));
  notify(context, log_coverage(certificate, log));
  const std::vector<ReleasedCell> cells =
      release_cells(std::move(log.histogram), certificate.sigma, certificate.threshold);
  context.stop.throw_if_requested();

  // From here on, only the released cells are read.
  LoggedPolicy planned = cautious_policy(
      cells, {request.reward_step, certificate.discount, certificate.threshold, log.marks_endings});
  for (std::vector<std::string>* names : {&planned.names.states, &planned.names.actions}) {
    for (std::string& name : *names) name = valid_text(name);
    if (const auto alike = alike_names(*names, "names"))
      notify(context, "Warning: " + *alike + ".");
  }
  if (cells.empty()) {
    notify(context,
           "Warning: no transition passed the threshold, so the policy is empty. It takes more "
           "users, fewer states, a coarser --reward-step or a larger ε.");
  }
  const auto pays = [](const ReleasedCell& cell) { return cell.reward_steps != 0; };
  if (!cells.empty() && std::none_of(cells.begin(), cells.end(), pays)) {
    notify(
        context,
        "Warning: no transition with a reward passed the threshold, so the policy only does what "
        "most users did. Either few users were paid, or --reward-step rounds their rewards to 0.");
  }
  result.states = planned.names.states;
  for (const int action : planned.policy) result.actions.push_back(planned.names.actions[action]);
  certify_policy(certificate, format_policy(planned.policy, planned.names), request.out);
  return result;
}

}  // namespace tacit
