// Joins the shards of a sweep into the folder that one sweep would have made.
#pragma once

#include "host/schedule/run_store.h"

namespace tacit {

// The manifest of the whole. Throws InputError, naming each shard that is missing, repeated or
// unfinished, or the difference between two.
Json merged_manifest(const std::vector<std::filesystem::path>& shards);

// The shards are only read. Like a sweep, it resumes.
SweepOutcome merge_shards(const Experiment& experiment,
                          const std::vector<std::filesystem::path>& shards,
                          const std::filesystem::path& out, int threads,
                          const LastStep& last_step = {});

}  // namespace tacit
