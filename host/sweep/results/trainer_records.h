// What a result folder knows of a user's trainers: their entries in the manifest, and what each run
// gave.
#pragma once

#include "host/base/json.h"

namespace tacit {

// The member of a trainer's entry, if its author gave one.
constexpr const char* kDeclaredVersion = "declared_version";
// The member of a record that covers all that the trainer gave.
constexpr const char* kTrainedChecksum = "trained_crc32";

Json trainers_of(const Json& manifest);

// Empty if there is none.
std::string declared_version(const Json& trainer);
// Whether the two entries vouch for each other, so that no run need be repeated.
bool share_a_version(const Json& stored, const Json& asked);

// In words, the first stored trainer that `asked` lacks or describes otherwise. Empty if none.
std::string trainer_difference(const Json& stored_manifest, const Json& asked_manifest);

// Of two records of one run. Attacks are left aside, since they may differ with the build.
bool trained_alike(const Json& record, const Json& other);

}  // namespace tacit
