// tacit eavesdrop.

#include "cli/console.h"
#include "cli/flags.h"

namespace tacit {

void run_eavesdrop_command(const EavesdropFlags& flags) {
  const EavesdropResult result =
      eavesdrop({flags.reference, flags.observed, parse_seed(flags.seed), flags.columns,
                 flags.group, flags.period, parse_renames(flags.renames)},
                context_of(flags.compute));
  show(answer_of(result), flags.compute.json);
}

}  // namespace tacit
