#include "tacit/check.h"

#include <fmt/format.h>

#include "api/backend.h"
#include "api/target_file.h"
#include "api/world.h"
#include "host/base/files.h"
#include "host/check/verdict.h"
#include "host/input/name_order.h"
#include "host/report/check_page.h"
#include "host/report/page.h"
#include "host/reward/leak.h"

namespace tacit {

CheckResult check(const CheckRequest& request, const Context& context) {
  if (request.decoys < 1 || request.decoys > 100'000)
    throw InputError(fmt::format("--decoys {}", request.decoys), "it must be from 1 to 100,000");
  if (request.out)
    check_target("--out", *request.out, "a report", [&] { return is_report(*request.out); });
  const Settings settings = settings_for(request.world, request.settings);
  const auto world = solve(request.world, settings);
  const Mdp& mdp = world->mdp;
  const Observation seen = policy_in(*world, request.policy, context);
  const std::vector<PlannedAttack> planned = plan_attacks(mdp, seen, request.attacks);
  check_backend(context);

  const Decoys decoys = decoys_for(mdp, order_by_name(world->names), seen);
  const DecoyOutcome outcome =
      decoy_test(mdp, world->optimum, decoys, seen, request.decoys, context);
  const std::vector<AttackOutcome> attacked =
      run_attacks(planned, mdp, decoys, seen, attack_options(settings), context);
  const AttackOutcome* closest = closest_attack(attacked);
  CheckResult result{
      .verdict = verdict_of(outcome),
      .summary = check_summary(outcome, decoys, closest),
      .p_value = outcome.p_value(),
      .blind_p_value = outcome.blind_p_value,
      .rank = outcome.rank,
      .decoys = outcome.decoys,
      .reward_per = decoys.form() == RewardForm::kPerState ? "state entered" : "state and action",
      .exact_recovery = outcome.exact_recovery,
      .missing_states = seen.missing.size(),
      .expected_return = world->return_of(seen),
      .optimal_return = world->optimal_return,
      .random_return = world->random_return};
  for (const AttackOutcome& attack : attacked) result.attacks.push_back(attack.scores);
  if (request.out) write_file(*request.out, check_page(*world, decoys, result, closest));
  return result;
}

}  // namespace tacit
