// tacit check --logs: who was in a policy's data.
#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/report/page.h"
#include "host/report/shadow_pages.h"
#include "host/studies/shadows/user_shadows.h"
#include "host/worlds/world_source.h"
#include "irl/rank_test.h"
#include "privacy/auc.h"
#include "privacy/confidence.h"
#include "privacy/membership.h"
#include "verbs/backend.h"
#include "verbs/check_shadows.h"
#include "verbs/checked_policy.h"
#include "verbs/layout.h"
#include "verbs/target_file.h"
#include "verbs/values.h"
#include "verbs/world.h"

namespace tacit {
namespace {

// Stricter than a leak's level, since this verdict takes the place of the other.
constexpr double kSetsLevel = 0.025;

Settings settings_of_log_check(const LogCheckRequest& request) {
  const std::vector<Assignment> all = as_assignments(request.settings);
  for (const Assignment& given : all) {
    if (given.key != "delta" && !given.key.starts_with("rename.") &&
        !given.key.starts_with("cloning."))
      throw InputError(given.place, given.key + " has no effect on a check of logs");
  }
  Settings settings(StudyKind::kOffline);
  apply_overrides(settings, all);
  return settings;
}

// Only tacit's own certificates are known to be of Gaussian noise.
void state_ceiling(const LogCheckRequest& request, const CheckedPolicy& policy,
                   const Settings& settings, LogCheckResult& result) {
  const Json certificate = policy.certificate();
  const bool is_certified = certificate.value("privacy_unit", Json()) == "user" &&
                            certificate.value("epsilon", Json()).is_number() &&
                            certificate.value("delta", Json()).is_number();
  if (!request.epsilon && !is_certified) return;
  const double epsilon =
      epsilon_of(request.epsilon ? *request.epsilon : to_double(certificate["epsilon"]));
  if (std::isinf(epsilon)) return;
  const double delta = is_certified && !settings.was_set("delta") ? to_double(certificate["delta"])
                                                                  : settings.real("delta");
  const bool is_gaussian =
      is_certified && certificate["epsilon"] == epsilon && certificate["delta"] == delta;
  try {
    const MembershipCeiling ceiling = membership_ceiling(epsilon, delta, is_gaussian);
    result.auc_ceiling = ceiling.auc;
    result.tpr_ceiling = ceiling.tpr_at_1_percent;
  } catch (const std::domain_error& error) {
    throw InputError(policy.place, std::string("its certificate is damaged: ") + error.what());
  }
  result.epsilon = epsilon;
  result.delta = delta;
}

Auc auc_of_users(std::span<const double> scores, std::size_t members) {
  Samples samples;
  for (std::size_t user = 0; user < scores.size(); ++user)
    samples[user < members ? 1 : 0].push_back({static_cast<float>(scores[user])});
  return area_under_curve(samples);
}

void score_users(const std::vector<double>& scores, std::size_t members, LogCheckResult& result) {
  const auto first_other = scores.begin() + static_cast<std::ptrdiff_t>(members);
  result.member_scores.assign(scores.begin(), first_other);
  result.held_out_scores.assign(first_other, scores.end());
  const Auc auc = auc_of_users(scores, members);
  result.auc = auc.value;
  result.auc_low = auc.low;
  result.auc_high = auc.high;
  result.p_value =
      normal_share_above(rank_sum_deviations(result.member_scores, result.held_out_scores));
  const std::size_t others = result.held_out_scores.size();
  const std::size_t accused = others / 100;
  result.tpr_at_1_percent = members_found(result.member_scores, result.held_out_scores, accused);
  result.chance_tpr = static_cast<double>(accused + 1) / static_cast<double>(others + 1);
}

void give_log_verdict(LogCheckResult& result) {
  const std::string found = fmt::format(
      "an attacker tells members from others with an AUC of {:.2f} (95% interval: {:.2f} to "
      "{:.2f}; "
      "chance is 0.5), and finds {:.1f}% of the members while accusing 1% of the others (chance is "
      "{:.1f}%)",
      result.auc, result.auc_low, result.auc_high, 100 * result.tpr_at_1_percent,
      100 * result.chance_tpr);
  if (result.sets_p_value <= kSetsLevel) {
    result.verdict = "sets-differ";
    result.summary = fmt::format(
        "The two sets of users differ whatever the policy (p = {:.2g}), so hold users out at "
        "random before training; with these sets {}, which proves no leak.",
        result.sets_p_value, found);
    return;
  }
  const bool leaks = result.p_value <= kLeakLevel;
  result.verdict = leaks ? "leaks" : "no-evidence";
  result.summary =
      fmt::format("{} (p = {:.2g}): {}",
                  leaks ? "The policy shows who was in its data"
                        : "There is no evidence that the policy shows who was in its data",
                  result.p_value, found);
  result.exceeds_ceiling = result.auc_low > result.auc_ceiling;
  if (!std::isnan(result.epsilon)) {
    result.summary += fmt::format("; ε = {:g} per user allows an AUC of {:.3f}, {}", result.epsilon,
                                  result.auc_ceiling,
                                  result.exceeds_ceiling ? "so that claim does not hold"
                                                         : "and this is not shown to exceed it");
  }
  result.summary += '.';
}

}  // namespace

LogCheckResult check_logs(const LogCheckRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  LogCheckResult result{.shadows = request.shadows.value_or(16)};
  if (result.shadows < 2 || result.shadows > kMostShadows || result.shadows % 2 != 0) {
    throw InputError(
        fmt::format("--shadows {}", result.shadows),
        fmt::format("they come in pairs, so give an even number from 2 to {}", kMostShadows));
  }
  if (request.out)
    check_target("--out", *request.out, "a report", [&] { return is_report(*request.out); });
  const Settings settings = settings_of_log_check(request);
  const CheckedPolicy policy = open_policy(request.policy);
  state_ceiling(request, policy, settings, result);
  std::optional<MembershipAttack> attack;
  try {
    attack.emplace(
        read_member_logs(request, request.features.empty() ? policy.columns : request.features,
                         renames_of(settings), context),
        settings, request.seed);
  } catch (const UnusableLog& error) {
    throw InputError("--logs", error.what());
  }
  const bool by_logits = policy.function.gives_logits;
  if (policy.about.contains("activation") && !by_logits && attack->space().numbers == 0)
    throw InputError(policy.place,
                     "its actions are continuous, so the logs need a column action_0");
  const std::vector<double> signals =
      attack->signals({policy.function.ask(attack->batch()), by_logits, attack->batch().rows(),
                       attack->space(), policy.place},
                      by_logits);

  const auto backend = choose_backend(
      context, {static_cast<std::size_t>(result.shadows), attack->work(result.shadows)});
  const auto [scores, sets_p_value] =
      attack->attack(signals, result.shadows, by_logits, *backend, context);
  result.sets_p_value = sets_p_value;
  result.loss_auc = auc_of_users(signals, attack->members()).value;
  score_users(scores, attack->members(), result);
  give_log_verdict(result);
  if (request.out) write_file(*request.out, log_check_page(result));
  return result;
}

Answer answer_of(const LogCheckRequest& request, const LogCheckResult& result) {
  Json fields = {{"members", result.member_scores.size()},
                 {"held_out", result.held_out_scores.size()},
                 {"shadows", result.shadows},
                 {"auc", result.auc},
                 {"auc_low", result.auc_low},
                 {"auc_high", result.auc_high},
                 {"loss_auc", result.loss_auc},
                 {"chance_auc", 0.5},
                 {"tpr_at_1_percent", result.tpr_at_1_percent},
                 {"chance_tpr", result.chance_tpr}};
  if (!std::isnan(result.epsilon)) {
    fields.update({{"epsilon", result.epsilon},
                   {"delta", result.delta},
                   {"privacy_unit", "user"},
                   {"auc_ceiling", result.auc_ceiling},
                   {"tpr_ceiling", result.tpr_ceiling},
                   {"exceeds_ceiling", result.exceeds_ceiling}});
  }
  fields.update({{"sets_p_value", result.sets_p_value},
                 {"p_value", result.p_value},
                 {"verdict", result.verdict}});
  if (request.out) fields["out"] = valid_text(*request.out);
  const std::string text = format_fields(fields) + wrapped("\n" + result.summary + "\n");
  fields["summary"] = result.summary;
  return {std::move(fields),
          text,
          {{"member_scores", result.member_scores}, {"held_out_scores", result.held_out_scores}}};
}

}  // namespace tacit
