// The worlds of a study: from the user's files, and to and from a result folder.
#pragma once

#include "host/sweep/experiment.h"
#include "host/worlds/finite_world.h"

namespace tacit {

WorldSource load_mdp(const std::filesystem::path& file, const Reading& reading = {});

// The maps, then the MDPs. Throws InputError.
std::vector<WorldSource> load_worlds(const Study& study,
                                     const std::vector<WorldSource>& in_memory = {});

// The manifest's axes "maps" and "mdps". A map is there in full, and an MDP by its hash.
Json describe_worlds(const std::vector<WorldSource>& sources);
// A copy of each MDP, for the result folder.
Files world_files(const std::vector<WorldSource>& sources);

std::vector<WorldSource> restore_worlds(const Json& axes, const std::filesystem::path& folder);

}  // namespace tacit
