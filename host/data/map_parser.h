// Reads lakes from text: a row of letters per line, a Python or JSON list of rows, or a dictionary
// of such lists.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "envs/finite/frozen_lake.h"
#include "host/base/limits.h"

namespace tacit {

// A lone map is given `name`. Errors name `file`.
std::vector<LakeMap> parse_maps(std::string_view text, const std::string& name,
                                const std::string& file);

}  // namespace tacit
