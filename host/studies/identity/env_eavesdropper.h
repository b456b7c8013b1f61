// Sets the judge of `tacit eavesdrop` on the episodes of an agent and of A, in any world.
#pragma once

#include "host/studies/identity/world.h"
#include "tacit/eavesdrop.h"

namespace tacit {

struct Overheard {
  Auc auc;
  WorldFault fault;  // Then there is nothing else.
  Files files;
};

// Bounds on the floats of one agent's episodes, before any game shows how long an episode is.
struct OverheardFloats {
  double kept, written;
};
OverheardFloats most_overheard(const ControlWorld& world, const Settings& settings);

// Throws InputError.
void check_eavesdropper(const ControlWorld& world, const Settings& settings);

// The tasks say who plays. Both play new episodes, with draws that the other does not share.
// `mean_steps` is of the one whose episodes are longer. Throws InputError if they take too much
// room.
Overheard overhear(const ControlWorld& world, const IdentityRun& run,
                   const ControlRollout::Task& of_a, const ControlRollout::Task& of_agent,
                   double mean_steps, const Workers& workers);

}  // namespace tacit
