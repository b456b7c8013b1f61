// tacit hide.

#include "cli/console.h"
#include "cli/flags.h"

namespace tacit {

void run_hide_command(const HideFlags& flags) {
  HideRequest request{world_of(flags.world, flags.compute), PolicyFile{flags.reference},
                      flags.lambda, flags.budget};
  if (!flags.steps.empty()) request.steps = flags.steps;
  request.out = flags.out;
  const Context context = context_of(flags.compute);
  show(flags.lambda || flags.budget ? answer_of(request, hide(request, context))
                                    : answer_of(request, hiding_frontier(request, context)),
       flags.compute.json);
}

}  // namespace tacit
