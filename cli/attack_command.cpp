// tacit attack.

#include "cli/console.h"
#include "cli/flags.h"

namespace tacit {

void run_attack_command(const AttackFlags& flags) {
  const PolicyInput policy = policy_of(flags.policy, "attack");
  AttackRequest request{
      world_of(flags.world, flags.compute), policy, flags.attack, {}, flags.force};
  add_override(request.settings, "attack.l1_weight", "--l1-weight", flags.l1_weight);
  add_override(request.settings, "attack.shuffles", "--shuffles", flags.shuffles);
  show(answer_of(request, attack(request, context_of(flags.compute))), flags.compute.json);
}

}  // namespace tacit
