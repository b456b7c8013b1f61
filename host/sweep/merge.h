// Joins the shards of a sweep into the folder that one sweep would have made.
#pragma once

#include "host/sweep/run_store.h"

namespace tacit {

// The shards are only read. Like a sweep, it resumes. Throws InputError, naming each shard that is
// missing, repeated or unfinished, or the difference between two.
SweepOutcome merge_shards(const Experiment& experiment,
                          const std::vector<std::filesystem::path>& shards,
                          const Destination& destination, const Context& context);

}  // namespace tacit
