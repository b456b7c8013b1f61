// tacit audit.
#include <cmath>

#include <fmt/format.h>

#include "host/audit/trials.h"
#include "host/audit/verdict.h"
#include "host/cli/common.h"
#include "host/input/error.h"
#include "host/input/limits.h"
#include "host/input/policy_file.h"
#include "host/results/files.h"
#include "host/results/table.h"
#include "host/reward/guarantee.h"
#include "host/reward/training.h"

namespace tacit {
namespace {

constexpr std::size_t kPilotPairs = 6;
constexpr double kMaxStoredActions = 2e8;

std::vector<RewardPair> pairs_for(const World& world, const AuditFlags& flags,
                                  const Settings& settings, Json& answer) {
  const double sensitivity = settings.real("sensitivity");
  const double distance = flags.distance.value_or(sensitivity);
  if (!(distance >= 0 && distance <= sensitivity)) {
    throw InputError(fmt::format("--distance {}", distance),
                     fmt::format("it must be from 0 to the sensitivity, {}", sensitivity));
  }
  answer["distance"] = distance;
  std::vector<RewardPair> pairs =
      find_reward_pairs(world, distance, flags.method && distance > 0 ? kPilotPairs : 1);
  if (pairs.empty()) {
    throw InputError(world.source.name(),
                     "no reward changes the best policy here, so there is nothing to audit");
  }
  return pairs;
}

void report_pair(const World& world, const RewardPair& pair, const AuditFlags& flags,
                 Json& answer) {
  answer["contested_state"] = json_name(world.names.states[pair.state]);
  answer["offset"] = pair.offset;
  if (flags.compute.json) answer["rewards"] = {pair.first, pair.second};
  if (!flags.write_pair) return;
  const std::filesystem::path folder = *flags.write_pair;
  write_file(folder / "a.csv", format_mdp(world.space.paying(pair.first), world.names));
  write_file(folder / "b.csv", format_mdp(world.space.paying(pair.second), world.names));
  answer["pair"] = Json::array({(folder / "a.csv").string(), (folder / "b.csv").string()});
}

int report_audit(const World& world, const Releases& releases, const Claim& claim,
                 const std::string& rewards, const AuditFlags& flags, Json answer) {
  const AuditResult result = audit_releases(world.mdp, releases, to_double(answer["delta"]));
  std::size_t failed = 0;
  for (const auto& side : releases) {
    for (const Observation& seen : side) failed += seen.policy.empty() ? 1 : 0;
  }
  if (failed == releases[0].size() + releases[1].size()) {
    throw std::runtime_error("every training diverged, so there is nothing to audit");
  }
  answer.update({{"epsilon", json_number(claim.epsilon)},
                 {"privacy_unit", claim.unit},
                 {"failed_runs", failed},
                 {"scored_runs", {result.scored[0].trials, result.scored[1].trials}},
                 {"errors", {result.scored[0].errors, result.scored[1].errors}},
                 {"epsilon_lower", result.epsilon_lower},
                 {"epsilon_limit", result.epsilon_limit},
                 {"confidence", kAuditConfidence},
                 {"exceeds_claim", exceeds_claim(result, claim)}});
  std::string verdict = audit_verdict(result, claim, rewards);
  if (failed > 0) {
    verdict += fmt::format(
        "\n{} trainings diverged. Each that was scored counts as an error, which "
        "weakens the bound.",
        failed);
  }
  if (flags.noise_scale != 1) {
    verdict += fmt::format("\nA fault was planted: σ is {:g} times what the claim needs.",
                           flags.noise_scale);
  }
  if (!flags.compute.json) {
    print(format_fields(answer) + "\n" + wrapped(verdict + "\n"));
    return 0;
  }
  answer["verdict"] = verdict;
  print_json(answer);
  return 0;
}

int audit_method(const std::shared_ptr<const World>& world, const Settings& settings,
                 const AuditFlags& flags, Json answer) {
  const Method& method = find_named(methods(), *flags.method, "method", "--method");
  // A method without noise can still be held to a claim.
  const double claimed = epsilon_for(method, flags.privacy);
  Training model = plan_training(world, method, settings, method.has_epsilon() ? claimed : HUGE_VAL,
                                 parse_seed(flags.seed), "--epsilon");
  const std::string scale = fmt::format("--noise-scale {}", flags.noise_scale);
  if (!(flags.noise_scale >= 0 && flags.noise_scale <= 1e6)) {
    throw InputError(scale, "it must be from 0 to a million");
  }
  if (flags.noise_scale != 1 && model.sigma == 0) throw InputError(scale, "this run has no noise");
  model.sigma *= flags.noise_scale;
  if (2.0 * flags.trials * world->mdp.states() > kMaxStoredActions) {
    throw InputError(fmt::format("--trials {}", flags.trials),
                     "trials times states is at most a hundred million");
  }
  answer.update({{"method", method.name},
                 {"seed", parse_seed(flags.seed)},
                 {"sigma", model.sigma},
                 {"noise_scale", flags.noise_scale},
                 {"trials", flags.trials}});
  const std::vector<RewardPair> pairs = pairs_for(*world, flags, settings, answer);
  const AuditTrials trials = run_trials(model, pairs, flags.trials, *choose_backend(flags.compute),
                                        thread_count(flags.compute));
  answer["pilot_runs"] = trials.pilot_runs;
  report_pair(*world, trials.pair, flags, answer);
  return report_audit(
      *world, trials.releases, {claimed, privacy_unit(method, settings, claimed)},
      fmt::format("two rewards at an L2 distance of {:g}", to_double(answer["distance"])), flags,
      answer);
}

int audit_folders(const World& world, const AuditFlags& flags, Json answer) {
  const double claimed = parse_epsilon(flags.privacy.epsilon.value_or("inf"));
  check_host_backend(flags.compute);
  Releases releases;
  for (const int side : {0, 1}) {
    for (const std::filesystem::path& file : data_files(flags.policies[side])) {
      throw_if_interrupted();
      releases[side].push_back(
          parse_policy(read_text(file, kMaxTableBytes), world.mdp, world.names, file));
    }
    if (releases[side].size() >= kLeastTrials) continue;
    throw InputError(flags.policies[side],
                     fmt::format("this folder holds {} policies; an audit needs {} at the least, "
                                 "and hundreds to show much",
                                 releases[side].size(), kLeastTrials));
  }
  answer["trials"] = std::min(releases[0].size(), releases[1].size());
  return report_audit(world, releases, {claimed, std::isinf(claimed) ? "none" : "reward"},
                      "the two folders' rewards, which are taken to be neighbours,", flags, answer);
}

}  // namespace

int run_audit_command(const AuditFlags& flags) {
  if (!flags.method && flags.policies.empty() && !flags.write_pair) {
    throw InputError("audit", "give --method, --policies or --write-pair");
  }
  const Settings settings = world_settings(flags.world, flags.privacy);
  WorldFlags where = flags.world;
  if (!where.map && !where.mdp && flags.policies.empty()) where.map = "5x5-open";
  const auto world = load_world(where, settings);
  if (flags.write_pair) require_empty_folder("--write-pair", *flags.write_pair);
  Json answer = {{"map", world->source.name()}, {"delta", settings.at("delta")}};
  if (flags.method) return audit_method(world, settings, flags, answer);
  if (!flags.policies.empty()) return audit_folders(*world, flags, answer);

  answer.erase("delta");
  report_pair(*world, pairs_for(*world, flags, settings, answer).front(), flags, answer);
  if (flags.compute.json) {
    print_json(answer);
    return 0;
  }
  print(format_fields(answer) + "\n" +
        wrapped("Train many policies on each of these MDP files, each with a seed of its own, into "
                "two folders. Then give those to `tacit audit --policies`.\n"));
  return 0;
}

}  // namespace tacit
