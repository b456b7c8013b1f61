#include "tacit/audit.h"

#include <cmath>

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/progress.h"
#include "host/base/text_file.h"
#include "host/data/mdp_file.h"
#include "host/data/policy_input.h"
#include "host/studies/audit/trials.h"
#include "host/studies/reward/guarantee.h"
#include "host/studies/reward/own_trainer.h"
#include "host/studies/reward/training.h"
#include "privacy/audit/verdict.h"
#include "tacit/account.h"
#include "verbs/audit_canaries.h"
#include "verbs/backend.h"
#include "verbs/layout.h"
#include "verbs/names.h"
#include "verbs/verb.h"
#include "verbs/world.h"

namespace tacit {
namespace {

double distance_of(const PairRequest& request, const Settings& settings) {
  const double sensitivity = settings.real("sensitivity");
  const double distance = request.distance.value_or(sensitivity);
  if (distance >= 0 && distance <= sensitivity) return distance;
  throw InputError(fmt::format("--distance {}", distance),
                   fmt::format("it must be from 0 to the sensitivity, {}", sensitivity));
}

std::vector<RewardLine> near_lines(const FiniteWorld& world, double distance, std::size_t count) {
  std::vector<RewardLine> lines = find_near_lines(world.space, world.rewards, distance, count);
  if (!lines.empty()) return lines;
  throw InputError(world.source.name(),
                   "no reward changes the best policy here, so there is nothing to audit");
}

RewardPair written(RewardPair pair, const RewardSpace& space, const Names& names,
                   const std::filesystem::path& folder) {
  pair = fitted_to_files(std::move(pair), space);
  pair.files = {folder / "a.csv", folder / "b.csv"};
  write_file(pair.files[0], format_mdp(space.paying(pair.first), names));
  write_file(pair.files[1], format_mdp(space.paying(pair.second), names));
  return pair;
}

// `rewards` names the two for the verdict.
AuditResult judge(const Mdp& mdp, const Releases& releases, std::optional<Cue> cue,
                  const Claim& claim, const std::string& rewards, std::string remarks) {
  const AuditBound bound = audit_releases(mdp, releases, claim.delta, cue);
  std::size_t failed = 0;
  for (const auto& side : releases) {
    for (const SeenPolicy& seen : side) failed += seen.policy.empty() ? 1 : 0;
  }
  if (failed == releases[0].size() + releases[1].size()) {
    throw std::runtime_error("every training diverged, so there is nothing to audit");
  }
  if (failed > 0) {
    remarks += fmt::format(
        "{} trainings diverged. Each that was scored counts as an error, which weakens the "
        "bound.\n",
        failed);
  }
  const EpsilonBounds reach = reach_of(bound, claim);
  const bool exceeds = exceeds_claim(bound, claim);
  return {.epsilon = claim.epsilon,
          .delta = claim.delta,
          .privacy_unit = claim.unit,
          .trials = std::min(releases[0].size(), releases[1].size()),
          .failed_runs = failed,
          .scored_runs = {bound.scored[0].trials, bound.scored[1].trials},
          .errors = {bound.scored[0].errors, bound.scored[1].errors},
          .epsilon_lower = bound.epsilon.lower,
          .epsilon_gaussian = bound.epsilon.gaussian,
          .epsilon_limit = bound.epsilon_limit,
          .epsilon_reach = reach.lower,
          .epsilon_gaussian_reach = reach.gaussian,
          .confidence = kAuditConfidence,
          .exceeds_claim = exceeds,
          .rests_on_gaussian = exceeds && bound.epsilon.lower <= claim.epsilon,
          .verdict = audit_verdict(bound, claim, rewards, remarks)};
}

void check_noise_scale(const AuditRequest& request, const Training& model) {
  const std::string scale = fmt::format("--noise-scale {}", request.noise_scale);
  if (!(request.noise_scale >= 0 && request.noise_scale <= 1e6))
    throw InputError(scale, "it must be from 0 to a million");
  if (request.noise_scale != 1 && model.sigma == 0)
    throw InputError(scale, "this run has no noise");
}

// `noise` is the size that a magnified pair must leave room for; 0 makes none.
DesignChoices choices_for(const PairRequest& request, const FiniteWorld& world,
                          const Settings& settings, int trials, double noise) {
  constexpr std::size_t kPilotPairs = 6;
  const std::string place = fmt::format("--trials {}", trials);
  if (trials < kLeastTrials || trials > 10'000'000)
    throw InputError(place, fmt::format("it must be from {} to ten million", kLeastTrials));
  if (1.0 * trials * world.mdp.states() > 1e8)
    throw InputError(place, "trials times states is at most a hundred million");
  if (request.folder) require_empty_folder("--write-pair", *request.folder);
  const double distance = distance_of(request, settings);
  return {near_lines(world, distance, kPilotPairs),
          noise > 0 ? find_magnified_line(world.space, world.rewards, std::max(noise, distance))
                    : std::nullopt,
          distance, settings.real("delta"), trials};
}

AuditResult judge_trials(const PairRequest& request, const FiniteWorld& world,
                         const AuditTrials& trials, const Claim& claim,
                         const std::string& remarks) {
  const RewardPair& pair = trials.design.pair;
  AuditResult result =
      judge(world.mdp, trials.releases, trials.design.cue, claim,
            fmt::format("two rewards at an L2 distance of {:g}", pair.distance), remarks);
  result.pilot_runs = trials.design.pilot_runs;
  result.pair = pair;
  if (request.folder)
    result.pair->files = written(pair, world.space, world.names, *request.folder).files;
  return result;
}

void warn_of_partial(const std::vector<SeenPolicy>& policies, const std::string& place,
                     const Context& context) {
  const auto partial = std::count_if(policies.begin(), policies.end(),
                                     [](const SeenPolicy& seen) { return !seen.missing.empty(); });
  if (partial > 0)
    notify(context,
           fmt::format("Warning: {}: {} policies leave states out, which count as uniform.", place,
                       partial));
}

std::vector<SeenPolicy> load_policies(const PolicySet& set, int side, const FiniteWorld& world,
                                      const Renames& renames, const Context& context) {
  const auto* folder = std::get_if<std::string>(&set);
  const std::string place = folder != nullptr ? *folder : fmt::format("policies[{}]", side);
  std::vector<SeenPolicy> all;
  const auto add = [&](const PolicyInput& policy) {
    context.stop.throw_if_requested();
    all.push_back(load_policy(policy, world.mdp, world.names,
                              fmt::format("{}[{}]", place, all.size()),
                              {renames, context.encoding}));
  };
  if (folder != nullptr) {
    for (const std::filesystem::path& file : data_files(*folder)) add(PolicyFile{file});
  } else {
    for (const PolicyInput& policy : std::get<1>(set)) add(policy);
  }
  warn_of_partial(all, place, context);
  if (all.size() >= kLeastTrials) return all;
  throw InputError(
      place,
      fmt::format(
          "this {} holds {} policies; an audit needs {} at the least, and hundreds to show much",
          folder != nullptr ? "folder" : "list", all.size(), kLeastTrials));
}

}  // namespace

RewardPair neighbouring_rewards(const PairRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const Settings settings = settings_for(request.world, request.settings);
  const auto world = solve(request.world, settings, context);
  if (request.folder) require_empty_folder("--write-pair", *request.folder);
  const double distance = distance_of(request, settings);
  // A trainer that reads the files adds its noise per state and action.
  const RewardSpace space{
      world->mdp, request.magnify && request.folder ? RewardForm::kPerAction : world->space.form};
  std::optional<RewardLine> line;
  if (request.magnify) {
    // The noise is unknown. This leaves room for that of an ε down to about 0.3.
    line = find_magnified_line(space,
                               space.form == world->space.form
                                   ? world->rewards
                                   : space.from_table(world->mdp.expected_rewards()),
                               10 * settings.real("sensitivity"));
    if (!line)
      throw InputError("--magnify", "no lone tie was found in this world; leave the flag out");
  } else {
    line = near_lines(*world, distance, 1).front();
  }
  const RewardPair pair = line->pair(distance);
  return request.folder ? written(pair, space, world->names, *request.folder) : pair;
}

AuditResult audit(const AuditRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const Settings settings = settings_for(request.pair.world, request.pair.settings);
  if (std::vector<std::string> known = names_of(methods());
      std::ranges::count(known, request.method) == 0) {
    known.insert(known.end(), kCanaryMethods.begin(), kCanaryMethods.end());
    throw InputError("--method", takes_canaries(request.method)
                                     ? "this method is audited by audit_with_canaries"
                                     : unknown("method", request.method, known));
  }
  const Method& method = find_named(methods(), request.method, "method", "--method");
  check_precision(context, method);
  // A method without noise can still be held to a claim.
  const double claimed = epsilon_of(request.epsilon, method);
  const auto world = solve(request.pair.world, settings, context);
  Training model = plan_training(world, method, settings, method.has_epsilon() ? claimed : HUGE_VAL,
                                 seed_of(request.seed), "--epsilon");
  check_noise_scale(request, model);
  model.sigma *= request.noise_scale;
  // A net would not resolve one fine tie among magnified rewards.
  const DesignChoices choices = choices_for(request.pair, *world, settings, request.trials,
                                            method.learner == Learner::kVi ? model.sigma : 0);
  const std::string unit = privacy_unit(method, settings, claimed);
  const std::size_t runs = std::size_t{2} * choices.trials;
  const auto backend = choose_backend(
      context, {runs, static_cast<double>(runs) * training_work(method, settings, world->source)});
  AuditResult result =
      judge_trials(request.pair, *world, run_trials(model, choices, *backend, context),
                   {claimed, choices.delta, unit, unit == "reward",
                    choices.distance / settings.real("sensitivity")},
                   request.noise_scale == 1
                       ? ""
                       : fmt::format("A fault was planted: σ is {:g} times what the claim needs.\n",
                                     request.noise_scale));
  result.sigma = model.sigma;
  return result;
}

AuditResult audit_trainer(const TrainerAuditRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const Settings settings = settings_for(request.pair.world, request.pair.settings);
  check_trainer(request.trainer);
  const double claimed = epsilon_of(request.epsilon);
  const std::int64_t seed = seed_of(request.seed);
  const auto world = solve(request.pair.world, settings, context);
  check_backend(context);
  // The noise is unknown, so this leaves room for what the claim needs.
  const double sensitivity = settings.real("sensitivity");
  const double noise = std::isinf(claimed)
                           ? sensitivity
                           : gaussian_noise(claimed, settings.real("delta"), sensitivity);
  const DesignChoices choices =
      choices_for(request.pair, *world, settings, request.trials, request.pair.magnify ? noise : 0);
  const AuditTrials trials = run_own_trials(request.trainer, make_world(world->source, settings),
                                            claimed, seed, choices, context);
  for (const auto& side : trials.releases) warn_of_partial(side, request.trainer.name, context);
  return judge_trials(
      request.pair, *world, trials,
      {claimed, choices.delta, std::isinf(claimed) ? "none" : request.trainer.privacy_unit,
       request.gaussian, choices.distance / sensitivity},
      "");
}

AuditResult audit_policies(const PolicyAuditRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const Settings settings = settings_for(request.world, request.settings);
  const double claimed = epsilon_of(request.epsilon);
  const auto world = solve(request.world, settings, context);
  check_backend(context);
  const Renames renames = renames_of(settings);
  const Releases releases = {load_policies(request.policies[0], 0, *world, renames, context),
                             load_policies(request.policies[1], 1, *world, renames, context)};
  return judge(
      world->mdp, releases, std::nullopt,
      {claimed, settings.real("delta"), std::isinf(claimed) ? "none" : "reward", request.gaussian},
      fmt::format("the two {}' rewards, which are taken to be neighbours,",
                  request.policies[0].index() == 0 ? "folders" : "lists"),
      "");
}

namespace {

void add_pair(Json& fields, const World& world, const RewardPair& pair) {
  fields["contested_state"] = json_name(world.states()[pair.contested_state]);
  fields["offset"] = pair.offset;
  fields["magnified"] = pair.magnified;
  fields["rewards"] = {pair.first, pair.second};
  if (!pair.files.empty()) fields["pair"] = json_paths(pair.files);
}

std::string format_without_rewards(Json fields) {
  fields.erase("rewards");
  return format_fields(fields) + "\n";
}

// `fields` say what was audited.
Answer audit_answer(Json fields, const World& world, const AuditResult& result) {
  fields["trials"] = result.trials;
  if (result.pair) {
    fields.update({{"distance", result.pair->distance}, {"pilot_runs", result.pilot_runs}});
    add_pair(fields, world, *result.pair);
  }
  fields.update({{"epsilon", json_number(result.epsilon)},
                 {"privacy_unit", result.privacy_unit},
                 {"failed_runs", result.failed_runs},
                 {"scored_runs", result.scored_runs},
                 {"errors", result.errors},
                 {"epsilon_lower", result.epsilon_lower},
                 {"epsilon_gaussian", result.epsilon_gaussian},
                 {"epsilon_limit", result.epsilon_limit},
                 {"epsilon_reach", json_number(result.epsilon_reach)},
                 {"epsilon_gaussian_reach", json_number(result.epsilon_gaussian_reach)},
                 {"confidence", result.confidence},
                 {"exceeds_claim", result.exceeds_claim},
                 {"rests_on_gaussian", result.rests_on_gaussian}});
  const std::string note =
      fields.contains("seed") ? "An audit's runs are seeded simulations, and protect nothing." : "";
  const std::string text = format_without_rewards(fields) +
                           wrapped(result.verdict + "\n" + (note.empty() ? "" : note + "\n"));
  if (!note.empty()) fields["note"] = note;
  fields["verdict"] = result.verdict;
  return {std::move(fields), text};
}

Answer answer_of(const PairRequest& request, const RewardPair& pair) {
  Json fields = {{"map", request.world.name()}, {"distance", pair.distance}};
  add_pair(fields, request.world, pair);
  return {fields, format_without_rewards(fields) +
                      wrapped(pair.files.empty()
                                  ? ""
                                  : "Train many policies on each of these MDP files, each with a "
                                    "seed of its own, into "
                                    "two folders. Then give those to `tacit audit --policies`.\n")};
}

Answer answer_of(const AuditRequest& request, const AuditResult& result) {
  const World& world = request.pair.world;
  return audit_answer({{"map", world.name()},
                       {"delta", result.delta},
                       {"method", request.method},
                       {"seed", request.seed},
                       {"sigma", result.sigma},
                       {"noise_scale", request.noise_scale}},
                      world, result);
}

Answer answer_of(const TrainerAuditRequest& request, const AuditResult& result) {
  const World& world = request.pair.world;
  return audit_answer({{"map", world.name()},
                       {"delta", result.delta},
                       {"method", valid_text(request.trainer.name)},
                       {"seed", request.seed}},
                      world, result);
}

Answer answer_of(const PolicyAuditRequest& request, const AuditResult& result) {
  return audit_answer({{"map", request.world.name()}, {"delta", result.delta}}, request.world,
                      result);
}

Answer run_audit(Arguments& given, const Context& context) {
  if (given.has("scores") || takes_canaries(given.value("method")))
    return run_canary_audit(given, context);
  for (const char* name : {"canary", "kind", "fault"}) {
    if (given.has(name))
      throw InputError(std::string("--") + name, "it is for the methods actor-critic-dp and logs");
  }
  if (given.has("policies")) {
    const auto request = given.request<PolicyAuditRequest>(context);
    return answer_of(request, audit_policies(request, context));
  }
  if (given.is_command && !given.has("method") && !given.has("write-pair"))
    throw InputError("audit", "give --method, --policies or --write-pair");
  if (!given.has("map") && !given.has("mdp")) given.add("map", {"--map", "5x5-open"});
  const auto pair = given.request<PairRequest>(context);
  if (given.has("trainer")) {
    TrainerAuditRequest request{pair, {}};
    given.fill(request);
    return answer_of(request, audit_trainer(request, context));
  }
  if (!given.has("method")) return answer_of(pair, neighbouring_rewards(pair, context));
  AuditRequest request{pair, {}};
  given.fill(request);
  return answer_of(request, audit(request, context));
}

}  // namespace

Verb audit_verb() {
  using OfTrainer = TrainerAuditRequest;
  using OfPolicies = PolicyAuditRequest;
  using OfCanaries = CanaryAuditRequest;
  using OfScores = ScoreAuditRequest;
  return {
      "audit",
      "Bound the real ε of a trainer from below",
      "--method vi-reward-noise --epsilon 1 --trials 2000",
      {world_options(),
       option("method",
              "A method of `tacit info`, by default on 5x5-open; or actor-critic-dp, logs or "
              "parameter-noise",
              &AuditRequest::method, &OfCanaries::method),
       Option{"trainer", Takes::kTrainer}.sets(&OfTrainer::trainer),
       option("epsilon", "The privacy budget, or inf", &AuditRequest::epsilon, &OfTrainer::epsilon,
              &OfPolicies::epsilon, &OfCanaries::epsilon, &OfScores::epsilon)
           .checked_by(checked_epsilon_value),
       delta_option(),
       sensitivity_option(),
       option("trials", "On each of the two neighbours", &AuditRequest::trials, &OfTrainer::trials,
              &OfCanaries::trials)
           .needs({"method", "trainer"}),
       option("noise-scale", "Plant a fault: multiply σ, keep the claim",
              &AuditRequest::noise_scale, &OfCanaries::noise_scale)
           .needs({"method"}),
       option("fault", "Plant another fault in a learner that protects users", &OfCanaries::fault)
           .shaped("no-clip|no-gain")
           .needs({"method"}),
       option("canary", "Run only this canary", &OfCanaries::canary)
           .shaped("gradient|episode|counts")
           .needs({"method"}),
       option("kind", "Audit only the learner for this kind of log", &OfCanaries::kind)
           .shaped("finite|bandit|sequential")
           .needs({"method"}),
       option("distance", "Between the two rewards; 0 tests the audit", &PairRequest::distance)
           .by_default("the sensitivity"),
       option("seed", "Of all the trainings", &AuditRequest::seed, &OfTrainer::seed,
              &OfCanaries::seed)
           .checked_by(checked_seed_value),
       option("write-pair", "Write the two rewards into this new folder, as MDP files",
              &PairRequest::folder),
       Option{"policies", Takes::kPolicySets, "Audit two folders of policies trained elsewhere",
              "DIR"}
           .sets(&OfPolicies::policies)
           .excludes({"method", "write-pair", "distance"}),
       option("scores", "Audit a trainer of users that ran elsewhere: CSV with present,score",
              &OfScores::scores)
           .excludes({"method", "policies"}),
       option("magnify", "Write a pair that is far sharper for a trainer that plans exactly",
              &PairRequest::magnify)
           .needs({"write-pair", "world"})
           .excludes({"method"}),
       option("gaussian", "The trainer's noise is Gaussian, so epsilon_gaussian counts against it",
              &OfPolicies::gaussian, &OfTrainer::gaussian, &OfScores::gaussian)
           .needs({"policies", "trainer", "scores"}),
       encoding_option(),
       compute_options()},
      run_audit};
}

}  // namespace tacit
