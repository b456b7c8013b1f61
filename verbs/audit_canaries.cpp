#include "verbs/audit_canaries.h"

#include <numbers>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/random.h"
#include "core/stop_scope.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/table/table_source.h"
#include "host/studies/audit/canary.h"
#include "privacy/audit/policy_test.h"
#include "verbs/backend.h"
#include "verbs/layout.h"
#include "verbs/parameter_noise.h"
#include "verbs/values.h"
#include "verbs/world.h"

namespace tacit {
namespace {

// Two parameters move at once, as far as the claim covers. The score is of the world that training
// would get.
CanaryRuns parameter_change(const CanaryTerms& terms) {
  constexpr double kAmount = 0.01;
  std::array<std::shared_ptr<ParameterNoise>, 2> worlds;
  for (const int side : {0, 1}) {
    const double change = side * kAmount / std::numbers::sqrt2;
    const std::pair range(-1e6, 1e6);
    worlds.at(side) = std::make_shared<ParameterNoise>(
        EnvReleaseRequest{.env = "cartpole",
                          .method = "ppo",
                          .epsilon = terms.epsilon,
                          .protect = {{"gravity", kAmount, range}, {"force", 2 * kAmount, range}},
                          .settings = {{"delta", terms.settings.real("delta")},
                                       {"env.gravity", 10 + change},
                                       {"env.force", 10 + 2 * change}}},
        Context{});
    worlds.at(side)->certificate.sigma *= terms.noise_scale;
  }
  return one_training_each([worlds](bool is_present, SecretNoise& noise) {
    const ControlRun run = worlds.at(is_present ? 1 : 0)->noisy_run(noise);
    return run.settings->real("env.gravity") + run.settings->real("env.force") / 2;
  });
}

struct AuditedMethod {
  std::string name, unit;
  StudyKind settings;
  std::vector<std::string> keys;  // The settings that bear on its noise, beside delta.
  std::vector<std::string> faults;
  std::vector<Canary> canaries;
};

std::vector<AuditedMethod> audited_methods() {
  return {{kCanaryMethods[0],
           "user",
           StudyKind::kControl,
           {"actor_critic.users", "actor_critic.batch", "actor_critic.noise_correlation"},
           {"no-clip", "no-gain"},
           actor_critic_canaries()},
          {kCanaryMethods[1],
           "user",
           StudyKind::kOffline,
           {"fit.steps", "fit.batch"},
           {"no-clip"},
           log_canaries()},
          {kCanaryMethods[2],
           "parameters",
           StudyKind::kControl,
           {},
           {},
           {{kCanaryMethods[2], "change", parameter_change, ScoreShape::kLinear}}}};
}

Settings settings_of_audit(StudyKind kind, std::vector<std::string> keys, const Overrides& given) {
  keys.emplace_back("delta");
  const std::vector<Assignment> all = as_assignments(given);
  for (const Assignment& one : all) {
    if (std::ranges::count(keys, one.key) == 0) {
      throw InputError(one.place, fmt::format("{} has no effect on this audit, which takes {}",
                                              one.key, fmt::join(keys, ", ")));
    }
  }
  Settings settings(kind);
  apply_overrides(settings, all);
  return settings;
}

void keep_canaries(std::vector<Canary>& canaries, std::string Canary::*member,
                   const std::string& wanted, const std::string& flag) {
  if (wanted.empty()) return;
  std::set<std::string> known;
  for (const Canary& canary : canaries) known.insert(canary.*member);
  if (!known.contains(wanted)) {
    throw InputError(flag + " " + valid_text(wanted),
                     fmt::format("this audit has only {}", fmt::join(known, ", ")));
  }
  std::erase_if(canaries, [&](const Canary& canary) { return canary.*member != wanted; });
}

CanaryTerms terms_of_audit(const CanaryAuditRequest& request, const AuditedMethod& method) {
  if (!request.epsilon || std::isinf(epsilon_of(request.epsilon)))
    throw InputError("--epsilon", method.name + " needs a finite one, for its noise");
  if (request.trials < kLeastTrials || request.trials > 10'000'000) {
    throw InputError(fmt::format("--trials {}", request.trials),
                     fmt::format("it must be from {} to ten million", kLeastTrials));
  }
  if (!(request.noise_scale >= 0 && request.noise_scale <= 10))
    throw InputError(fmt::format("--noise-scale {}", request.noise_scale),
                     "it must be from 0 to 10");
  if (!request.fault.empty() && std::ranges::count(method.faults, request.fault) == 0) {
    throw InputError(
        "--fault " + valid_text(request.fault),
        fmt::format("{} takes {}", method.name,
                    method.faults.empty() ? "only --noise-scale"
                                          : fmt::format("{}", fmt::join(method.faults, " or "))));
  }
  constexpr double kNoNoise = 1e-6;  // The safe sampler always draws some.
  return {settings_of_audit(method.settings, method.keys, request.settings), *request.epsilon,
          std::max(request.noise_scale, kNoNoise), request.fault == "no-clip",
          request.fault == "no-gain"};
}

CanaryResult judge_canary(const Canary& canary, const CanarySides& scores, const Claim& claim) {
  const AuditBound bound = bound_by_canary(scores, claim, canary.shape);
  const auto& [without, with] = bound.scored;
  CanaryResult result{{.epsilon = claim.epsilon,
                       .delta = claim.delta,
                       .privacy_unit = claim.unit,
                       .trials = static_cast<std::size_t>(std::min(without.trials, with.trials)),
                       .scored_runs = {without.trials, with.trials},
                       .errors = {without.errors, with.errors},
                       .epsilon_lower = bound.epsilon.lower,
                       .epsilon_gaussian = bound.epsilon.gaussian,
                       .epsilon_limit = bound.epsilon_limit,
                       .confidence = kAuditConfidence,
                       .exceeds_claim = exceeds_claim(bound, claim)},
                      canary.learner,
                      canary.name};
  result.rests_on_gaussian = result.exceeds_claim && result.epsilon_lower <= claim.epsilon;
  result.pilot_runs =
      static_cast<int>(scores[0].size() + scores[1].size()) - without.trials - with.trials;
  for (const std::vector<double>& side : scores)
    result.failed_runs += std::ranges::count_if(side, [](double one) { return std::isnan(one); });
  return result;
}

std::string canary_conclusion(const CanaryAuditResult& result) {
  if (std::isinf(result.epsilon)) return "No ε was claimed, so none is exceeded.";
  const std::string stated = fmt::format("the stated ε of {:g}", result.epsilon);
  if (result.exceeds_claim) {
    return "The leak exceeds " + stated + ": the guarantee is broken." +
           (result.rests_on_gaussian
                ? " This rests on the Gaussian bound alone, and so on the noise being Gaussian. "
                  "Sound noise is flagged in a few audits of a hundred, so if the margin is small, "
                  "repeat with another seed."
                : "");
  }
  if (result.epsilon_gaussian > result.epsilon) {
    return "The bound for any noise is within " + stated +
           ", and the Gaussian one is not. If the trainer's noise is Gaussian, which --gaussian "
           "declares, the guarantee is broken.";
  }
  return "The audit found no violation of " + stated + ", which is no proof that it holds.";
}

// The counts are those of the canary that showed most.
CanaryAuditResult summed_up(std::vector<CanaryResult> canaries, const Claim& claim,
                            ScoreShape shape, const std::string& remarks) {
  const auto plainest = std::ranges::max_element(canaries, {}, [](const CanaryResult& one) {
    return std::tuple(one.exceeds_claim, one.epsilon_gaussian, one.trials);
  });
  CanaryAuditResult result{*plainest};
  result.failed_runs = result.pilot_runs = 0;
  for (const CanaryResult& one : canaries) {
    result.trials = std::max(result.trials, one.trials);
    result.failed_runs += one.failed_runs;
    result.pilot_runs += one.pilot_runs;
    for (const auto bound :
         {&AuditResult::epsilon_lower, &AuditResult::epsilon_gaussian, &AuditResult::epsilon_limit})
      result.*bound = std::max(result.*bound, one.*bound);
  }
  result.rests_on_gaussian = result.exceeds_claim && result.epsilon_lower <= claim.epsilon;
  const EpsilonBounds reach = canary_reach(claim, static_cast<int>(result.trials), shape);
  result.epsilon_reach = reach.lower;
  result.epsilon_gaussian_reach = reach.gaussian;
  result.canaries = std::move(canaries);

  std::string& text = result.verdict = fmt::format(
      "A test tried to tell whether {}. The table has the shares of trials in which it said so, "
      "with the canary and without; a test that guesses has equal shares. ",
      claim.unit == "user" ? "one made-up user, the canary, was in the data"
                           : "the parameters had changed by as much as ε covers");
  const auto rounded_down = [](double bound) { return std::floor(100 * bound) / 100; };
  text += result.epsilon_lower == 0 && result.epsilon_gaussian == 0
              ? "That shows no ε above 0.\n"
              : fmt::format(
                    "The real ε for the {} is at least {:.2f}, and at least {:.2f} if the noise is "
                    "Gaussian. Each bound of each canary holds with 95% confidence.\n",
                    claim.unit, rounded_down(result.epsilon_lower),
                    rounded_down(result.epsilon_gaussian));
  if (!std::isnan(reach.lower)) {
    text += fmt::format(
        "Of Gaussian noise whose real ε is exactly {:g}, the best canary would show about {:.2f} "
        "and {:.2f} in so many trials.\n",
        claim.epsilon, reach.lower, reach.gaussian);
  }
  if (result.failed_runs > 0) {
    text += fmt::format(
        "{} trials failed. Each that was scored counts as an error, which weakens the bound.\n",
        result.failed_runs);
  }
  text += remarks + canary_conclusion(result);
  return result;
}

std::string planted_faults(const CanaryAuditRequest& request) {
  std::string text;
  if (request.noise_scale != 1) {
    text = fmt::format("A fault was planted: σ is {:g} times what the claim needs.\n",
                       request.noise_scale);
  }
  if (request.fault.empty()) return text;
  return text +
         (request.fault == "no-clip"
              ? "A fault was planted: what one user adds is not clipped.\n"
              : "A fault was planted: the noise lacks the gain that its correlation needs.\n");
}

std::vector<CanaryScore> read_scores(const TableSource& source) {
  const auto table = source.open({.required = {"present", "score"}});
  const std::size_t present = *table->find("present");
  const std::size_t score = *table->find("score");
  const std::optional<std::size_t> canary = table->find("canary");
  std::vector<CanaryScore> scores;
  while (table->next()) {
    if (table->text(present).empty()) table->fail("present is empty; write true or false");
    const std::string cell = lower_case(table->text(score));
    const bool has_failed = cell.empty() || cell == "nan" || cell == "na";
    scores.push_back({table->flag(present), has_failed ? kUndefined : table->number(score)});
    if (canary) scores.back().canary = table->name(*canary);
  }
  return scores;
}

// The first fifth of a sorted table is no sample of the rest, and its thresholds would show
// nothing.
void shuffle_if_sorted(std::vector<double>& scores, int side) {
  const auto has_step = [&](auto order) {
    return std::ranges::adjacent_find(scores, order) != scores.end();
  };
  if (has_step(std::less()) == has_step(std::greater())) return;
  Random random({}, side);
  for (int i = 1; i < std::ssize(scores); ++i) std::swap(scores[i], scores[random.below(i + 1)]);
}

}  // namespace

CanaryAuditResult audit_with_canaries(const CanaryAuditRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const std::vector<AuditedMethod> known = audited_methods();
  AuditedMethod method = find_named(known, request.method, "method", "--method");
  const CanaryTerms terms = terms_of_audit(request, method);
  const std::int64_t seed = seed_of(request.seed);
  keep_canaries(method.canaries, &Canary::learner, request.kind, "--kind");
  keep_canaries(method.canaries, &Canary::name, request.canary, "--canary");
  check_private_precision(context, method.name);
  check_backend(context);
  const Claim claim{terms.epsilon, terms.settings.real("delta"), method.unit, true};
  std::vector<CanaryResult> results;
  try {
    for (const Canary& canary : method.canaries) {
      const std::size_t count = with_pilot(std::min(request.trials, canary.most_trials));
      results.push_back(
          judge_canary(canary, run_canary(canary, terms, count, seed, context), claim));
    }
  } catch (const std::domain_error& error) {
    throw InputError("--epsilon", fmt::format("ε = {}: {}", claim.epsilon, error.what()));
  }
  return summed_up(std::move(results), claim, method.canaries.front().shape,
                   planted_faults(request));
}

CanaryAuditResult audit_scores(const ScoreAuditRequest& request, const Context& context) {
  constexpr std::size_t kMostCanaries = 8;  // Each adds to the chance of a false alarm.
  const StopScope stop_scope(context);
  const Settings settings = settings_of_audit(StudyKind::kOffline, {}, request.settings);
  const double claimed = epsilon_of(request.epsilon);
  const Claim claim{claimed, settings.real("delta"), "user", request.gaussian};
  check_backend(context);
  const auto* file = std::get_if<std::string>(&request.scores);
  const auto* table = std::get_if<InputTable>(&request.scores);
  const std::string place = file != nullptr ? *file : "scores";
  const std::vector<CanaryScore> rows =
      file != nullptr    ? read_scores({read_text(*file, kMaxFileBytes, context.encoding), *file})
      : table != nullptr ? read_scores(TableSource(*table))
                         : std::get<std::vector<CanaryScore>>(request.scores);
  std::map<std::string, CanarySides> by_canary;
  for (const CanaryScore& row : rows)
    by_canary[valid_text(row.canary)].at(row.present ? 1 : 0).push_back(row.score);
  if (by_canary.empty() || by_canary.size() > kMostCanaries)
    throw InputError(place, fmt::format("it needs scores of 1 to {} canaries", kMostCanaries));
  std::vector<CanaryResult> results;
  for (auto& [name, scores] : by_canary) {
    if (std::min(scores[0].size(), scores[1].size()) < kLeastTrials) {
      throw InputError(place,
                       fmt::format("the canary {} has {} scores with it and {} without; an "
                                   "audit needs {} of each, and hundreds to show much",
                                   quote(name), scores[1].size(), scores[0].size(), kLeastTrials));
    }
    for (const int side : {0, 1}) shuffle_if_sorted(scores.at(side), side);
    results.push_back(judge_canary({"", name, {}, ScoreShape::kUnknown}, scores, claim));
    if (results.back().failed_runs == scores[0].size() + scores[1].size())
      throw InputError(place, "every training failed, so there is nothing to audit");
  }
  return summed_up(std::move(results), claim, ScoreShape::kUnknown, "");
}

namespace {

// `fields` say what was audited.
Answer canary_answer(Json fields, const CanaryAuditResult& result) {
  fields.update({{"epsilon", json_number(result.epsilon)},
                 {"delta", result.delta},
                 {"privacy_unit", result.privacy_unit},
                 {"trials", result.trials},
                 {"epsilon_lower", result.epsilon_lower},
                 {"epsilon_gaussian", result.epsilon_gaussian},
                 {"exceeds_claim", result.exceeds_claim}});
  Json rows = Json::array();
  for (const CanaryResult& one : result.canaries) {
    rows.push_back({{"learner", one.learner.empty() ? Json() : Json(one.learner)},
                    {"canary", one.canary},
                    {"trials", one.trials},
                    {"found_with", 1 - 1.0 * one.errors[1] / one.scored_runs[1]},
                    {"found_without", 1.0 * one.errors[0] / one.scored_runs[0]},
                    {"epsilon_lower", one.epsilon_lower},
                    {"epsilon_gaussian", one.epsilon_gaussian},
                    {"exceeds_claim", one.exceeds_claim}});
  }
  const std::string text = format_fields(fields) + "\n" + format_wide_table(rows, "trials") + "\n" +
                           wrapped(result.verdict + "\n");
  fields.update({{"canaries", rows},
                 {"pilot_runs", result.pilot_runs},
                 {"failed_runs", result.failed_runs},
                 {"scored_runs", result.scored_runs},
                 {"errors", result.errors},
                 {"epsilon_limit", result.epsilon_limit},
                 {"epsilon_reach", json_number(result.epsilon_reach)},
                 {"epsilon_gaussian_reach", json_number(result.epsilon_gaussian_reach)},
                 {"confidence", result.confidence},
                 {"rests_on_gaussian", result.rests_on_gaussian},
                 {"verdict", result.verdict}});
  return {std::move(fields), text};
}

}  // namespace

Answer run_canary_audit(Arguments& given, const Context& context) {
  for (const std::string name : {"world", "map", "mdp", "distance", "write-pair", "policies"}) {
    if (given.has(name))
      throw InputError("--" + name, "it is for an audit of rewards; this one makes its own data");
  }
  if (given.has("scores")) {
    return canary_answer(Json::object(),
                         audit_scores(given.request<ScoreAuditRequest>(context), context));
  }
  const auto request = given.request<CanaryAuditRequest>(context);
  Json fields = {
      {"method", request.method}, {"seed", request.seed}, {"noise_scale", request.noise_scale}};
  if (!request.fault.empty()) fields["fault"] = request.fault;
  return canary_answer(std::move(fields), audit_with_canaries(request, context));
}

}  // namespace tacit
