// tacit audit.

#include "cli/console.h"
#include "cli/flags.h"
#include "cli/names.h"
#include "cli/table.h"
#include "tacit/audit.h"

namespace tacit {
namespace {

void add_pair(Json& answer, const World& world, const RewardPair& pair, bool with_rewards) {
  answer["contested_state"] = json_name(world.states()[pair.contested_state]);
  answer["offset"] = pair.offset;
  answer["magnified"] = pair.magnified;
  if (with_rewards) answer["rewards"] = {pair.first, pair.second};
  if (!pair.files.empty()) answer["pair"] = json_paths(pair.files);
}

void show_pair(const PairRequest& request, const AuditFlags& flags) {
  const RewardPair pair = neighbouring_rewards(request, context_of(flags.compute));
  Json answer = {{"map", request.world.name()}, {"distance", pair.distance}};
  add_pair(answer, request.world, pair, flags.compute.json);
  if (flags.compute.json) return print_json(answer);
  print(format_fields(answer) + "\n" +
        wrapped("Train many policies on each of these MDP files, each with a seed of its own, into "
                "two folders. Then give those to `tacit audit --policies`.\n"));
}

void show_audit(Json answer, const AuditResult& result, bool as_json) {
  answer.update({{"epsilon", json_number(result.epsilon)},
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
  if (!as_json) return print(format_fields(answer) + "\n" + wrapped(result.verdict + "\n"));
  answer["verdict"] = result.verdict;
  print_json(answer);
}

}  // namespace

void run_audit_command(const AuditFlags& flags) {
  if (!flags.method && flags.policies.empty() && !flags.write_pair)
    throw InputError("audit", "give --method, --policies or --write-pair");
  WorldFlags where = flags.world;
  if (!where.map && !where.mdp && flags.policies.empty()) where.map = "5x5-open";
  const World world = world_of(where, flags.privacy);
  const PairRequest pair{world, flags.distance, flags.write_pair, {}, flags.magnify};
  if (!flags.method && flags.policies.empty()) return show_pair(pair, flags);

  const std::optional<double> epsilon = parse_epsilon(flags.privacy.epsilon);
  const Context context = context_of(flags.compute);
  if (!flags.method) {
    const AuditResult result = audit_policies(
        {world, {flags.policies[0], flags.policies[1]}, epsilon, {}, flags.gaussian}, context);
    return show_audit({{"map", world.name()}, {"delta", result.delta}, {"trials", result.trials}},
                      result, flags.compute.json);
  }
  const std::int64_t seed = parse_seed(flags.seed);
  const AuditResult result =
      audit({pair, *flags.method, epsilon, flags.trials, flags.noise_scale, seed}, context);
  Json answer = {{"map", world.name()},
                 {"delta", result.delta},
                 {"method", *flags.method},
                 {"seed", seed},
                 {"sigma", result.sigma},
                 {"noise_scale", flags.noise_scale},
                 {"trials", result.trials},
                 {"distance", result.pair->distance},
                 {"pilot_runs", result.pilot_runs}};
  add_pair(answer, world, *result.pair, flags.compute.json);
  show_audit(answer, result, flags.compute.json);
}

}  // namespace tacit
