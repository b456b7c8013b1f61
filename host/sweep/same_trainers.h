// Keeps the rows of two trainers that share a name out of one table. A trainer is known by its
// declared version, or else by what it gives for a sample of runs.
#pragma once

#include "host/sweep/run_store.h"

namespace tacit {

// Trains a sample of each trainer's stored runs again. Throws InputError if one differs.
void require_same_trainers(Experiment& experiment, RunStore& store, Backend& backend,
                           const Context& context);

// A merge cannot call a trainer, so every shard trains one sample of the whole study. This is a
// checksum of that sample for each trainer without a version, to keep in the shard's manifest.
Json sample_trainers(Experiment& experiment, const Json& manifest, Backend& backend,
                     const Context& context);
constexpr const char* kTrainerSamples = "trainer_samples";

// In words, a trainer that is not the same in the manifests of two shards. Empty if there is none.
std::string shards_trainer_difference(const Json& first, const Json& other);

// Throws InputError if the store already has a trainer's run of the shard, with another result.
void require_same_trainers(const std::filesystem::path& shard, RunStore& store);

}  // namespace tacit
