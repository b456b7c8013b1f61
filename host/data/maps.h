// Finds the lakes that a user names.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "envs/finite/frozen_lake.h"

namespace tacit {

const std::vector<LakeMap>& built_in_maps();

// `source` is a built-in map, a built-in size, a file or a folder. A relative path is looked for
// in `base`, and then in the working directory. `place` is where the user wrote it.
std::vector<LakeMap> load_maps(const std::string& source, const std::filesystem::path& base,
                               const std::string& place, const std::string& encoding = {});

}  // namespace tacit
