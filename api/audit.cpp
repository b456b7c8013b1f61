#include "tacit/audit.h"

#include <cmath>

#include <fmt/format.h>

#include "api/backend.h"
#include "api/world.h"
#include "host/audit/trials.h"
#include "host/audit/verdict.h"
#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/text_file.h"
#include "host/input/arrays.h"
#include "host/input/mdp_file.h"
#include "host/reward/guarantee.h"
#include "host/reward/training.h"

namespace tacit {
namespace {

std::vector<RewardPair> candidate_pairs(const FiniteWorld& world, const PairRequest& request,
                                        const Settings& settings, std::size_t count,
                                        const Context& context) {
  if (request.folder) require_empty_folder("--write-pair", *request.folder);
  const double sensitivity = settings.real("sensitivity");
  const double distance = request.distance.value_or(sensitivity);
  if (!(distance >= 0 && distance <= sensitivity)) {
    throw InputError(fmt::format("--distance {}", distance),
                     fmt::format("it must be from 0 to the sensitivity, {}", sensitivity));
  }
  std::vector<RewardPair> pairs =
      find_reward_pairs(world, distance, distance > 0 ? count : 1, context.stop);
  if (pairs.empty()) {
    throw InputError(world.source.name(),
                     "no reward changes the best policy here, so there is nothing to audit");
  }
  return pairs;
}

RewardPair written(RewardPair pair, const FiniteWorld& world, const PairRequest& request) {
  if (!request.folder) return pair;
  const std::filesystem::path folder = *request.folder;
  pair.files = {folder / "a.csv", folder / "b.csv"};
  write_file(pair.files[0], format_mdp(world.space.paying(pair.first), world.names));
  write_file(pair.files[1], format_mdp(world.space.paying(pair.second), world.names));
  return pair;
}

// `rewards` names the two for the verdict.
AuditResult judge(const Mdp& mdp, const Releases& releases, const Claim& claim, double delta,
                  const std::string& rewards) {
  const AuditBound bound = audit_releases(mdp, releases, delta);
  std::size_t failed = 0;
  for (const auto& side : releases) {
    for (const Observation& seen : side) failed += seen.policy.empty() ? 1 : 0;
  }
  if (failed == releases[0].size() + releases[1].size()) {
    throw std::runtime_error("every training diverged, so there is nothing to audit");
  }
  std::string verdict = audit_verdict(bound, claim, rewards);
  if (failed > 0) {
    verdict += fmt::format(
        "\n{} trainings diverged. Each that was scored counts as an error, which weakens the "
        "bound.",
        failed);
  }
  return {.epsilon = claim.epsilon,
          .delta = delta,
          .privacy_unit = claim.unit,
          .trials = std::min(releases[0].size(), releases[1].size()),
          .failed_runs = failed,
          .scored_runs = {bound.scored[0].trials, bound.scored[1].trials},
          .errors = {bound.scored[0].errors, bound.scored[1].errors},
          .epsilon_lower = bound.epsilon_lower,
          .epsilon_limit = bound.epsilon_limit,
          .confidence = kAuditConfidence,
          .exceeds_claim = exceeds_claim(bound, claim),
          .verdict = verdict};
}

void check_trials(const AuditRequest& request, const Training& model) {
  const std::string scale = fmt::format("--noise-scale {}", request.noise_scale);
  if (!(request.noise_scale >= 0 && request.noise_scale <= 1e6))
    throw InputError(scale, "it must be from 0 to a million");
  if (request.noise_scale != 1 && model.sigma == 0)
    throw InputError(scale, "this run has no noise");
  const std::string trials = fmt::format("--trials {}", request.trials);
  if (request.trials < kLeastTrials || request.trials > 10'000'000) {
    throw InputError(trials, fmt::format("it must be from {} to ten million", kLeastTrials));
  }
  if (1.0 * request.trials * model.world->mdp.states() > 1e8)
    throw InputError(trials, "trials times states is at most a hundred million");
}

std::vector<Observation> load_policies(const PolicySet& set, int side, const FiniteWorld& world,
                                       const Context& context) {
  const auto* folder = std::get_if<std::string>(&set);
  const std::string place = folder != nullptr ? *folder : fmt::format("policies[{}]", side);
  std::vector<Observation> all;
  const auto add = [&](const PolicyInput& policy) {
    context.stop.throw_if_requested();
    all.push_back(
        load_policy(policy, world.mdp, world.names, fmt::format("{}[{}]", place, all.size())));
  };
  if (folder != nullptr) {
    for (const std::filesystem::path& file : data_files(*folder)) add(PolicyFile{file});
  } else {
    for (const PolicyInput& policy : std::get<1>(set)) add(policy);
  }
  if (all.size() >= kLeastTrials) return all;
  throw InputError(
      place,
      fmt::format(
          "this {} holds {} policies; an audit needs {} at the least, and hundreds to show much",
          folder != nullptr ? "folder" : "list", all.size(), kLeastTrials));
}

}  // namespace

RewardPair neighbouring_rewards(const PairRequest& request, const Context& context) {
  const Settings settings = settings_for(request.world, request.settings);
  const auto world = solve(request.world, settings);
  return written(candidate_pairs(*world, request, settings, 1, context).front(), *world, request);
}

AuditResult audit(const AuditRequest& request, const Context& context) {
  constexpr std::size_t kPilotPairs = 6;
  const Settings settings = settings_for(request.pair.world, request.pair.settings);
  const Method& method = find_named(methods(), request.method, "method", "--method");
  // A method without noise can still be held to a claim.
  const double claimed = epsilon_of(request.epsilon, method);
  const auto world = solve(request.pair.world, settings);
  Training model = plan_training(world, method, settings, method.has_epsilon() ? claimed : HUGE_VAL,
                                 seed_of(request.seed), "--epsilon");
  check_trials(request, model);
  model.sigma *= request.noise_scale;

  const auto pairs = candidate_pairs(*world, request.pair, settings, kPilotPairs, context);
  const AuditTrials trials =
      run_trials(model, pairs, request.trials, *choose_backend(context), context);
  const RewardPair pair = written(trials.pair, *world, request.pair);
  AuditResult result = judge(
      world->mdp, trials.releases, {claimed, privacy_unit(method, settings, claimed)},
      settings.real("delta"), fmt::format("two rewards at an L2 distance of {:g}", pair.distance));
  if (request.noise_scale != 1) {
    result.verdict += fmt::format("\nA fault was planted: σ is {:g} times what the claim needs.",
                                  request.noise_scale);
  }
  result.sigma = model.sigma;
  result.pilot_runs = trials.pilot_runs;
  result.pair = pair;
  return result;
}

AuditResult audit_policies(const PolicyAuditRequest& request, const Context& context) {
  const Settings settings = settings_for(request.world, request.settings);
  const double claimed = epsilon_of(request.epsilon);
  const auto world = solve(request.world, settings);
  check_backend(context);
  const Releases releases = {load_policies(request.policies[0], 0, *world, context),
                             load_policies(request.policies[1], 1, *world, context)};
  return judge(world->mdp, releases, {claimed, std::isinf(claimed) ? "none" : "reward"},
               settings.real("delta"),
               fmt::format("the two {}' rewards, which are taken to be neighbours,",
                           request.policies[0].index() == 0 ? "folders" : "lists"));
}

}  // namespace tacit
