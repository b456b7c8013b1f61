// Sets the classifier of `tacit eavesdrop` on the episodes of an agent and of A, in any world.
#pragma once

#include "host/control/games.h"
#include "host/identity/schedule.h"
#include "tacit/eavesdrop.h"

namespace tacit {

struct Overheard {
  Auc auc;
  WorldFault fault;  // Then there is nothing else.
  Files files;
};

// What a traced game has room for.
double floats_per_game(const ControlWorld& world);

// Of each of the two.
int eavesdropped_games(const ControlWorld& world, const Settings& settings);

// Throws InputError.
void check_eavesdropper(const ControlWorld& world, const Settings& settings);

// The tasks say who plays. Both play new episodes, with draws that the other does not share.
Overheard overhear(const ControlWorld& world, const IdentityRun& run,
                   const ControlRollout::Task& of_a, const ControlRollout::Task& of_agent,
                   const Workers& workers);

}  // namespace tacit
