// Runs a study, or a shard of it, into a result folder.
#pragma once

#include "host/sweep/run_store.h"
#include "tacit/sweep.h"

namespace tacit {

SweepOutcome run_sweep(Experiment& experiment, const Destination& destination, Backend& backend,
                       const Context& context, Shard shard = {});

// What that would take, without doing any of it.
SweepSize size_sweep(Experiment& experiment, const Backend& backend, const Context& context,
                     Shard shard);

}  // namespace tacit
