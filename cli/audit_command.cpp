// tacit audit.

#include "cli/console.h"
#include "cli/flags.h"

namespace tacit {

void run_audit_command(const AuditFlags& flags) {
  if (!flags.method && flags.policies.empty() && !flags.write_pair)
    throw InputError("audit", "give --method, --policies or --write-pair");
  WorldFlags where = flags.world;
  if (!where.map && !where.mdp && flags.policies.empty()) where.map = "5x5-open";
  const World world = world_of(where, flags.compute, flags.privacy);
  const PairRequest pair{world, flags.distance, flags.write_pair, {}, flags.magnify};
  const Context context = context_of(flags.compute);
  if (!flags.method && flags.policies.empty())
    return show(answer_of(pair, neighbouring_rewards(pair, context)), flags.compute.json);

  const std::optional<double> epsilon = parse_epsilon(flags.privacy.epsilon);
  if (!flags.method) {
    const PolicyAuditRequest request{
        world, {flags.policies[0], flags.policies[1]}, epsilon, {}, flags.gaussian};
    return show(answer_of(request, audit_policies(request, context)), flags.compute.json);
  }
  const AuditRequest request{pair,         *flags.method,     epsilon,
                             flags.trials, flags.noise_scale, parse_seed(flags.seed)};
  show(answer_of(request, audit(request, context)), flags.compute.json);
}

}  // namespace tacit
