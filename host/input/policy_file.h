// A deterministic policy for a lake, as CSV with the columns `state` and `action`.
#pragma once

#include <string>
#include <string_view>

#include "envs/mdp.h"

namespace tacit {

// Actions are numbers or names. Terminal states may be left out. Errors name `file`.
Policy parse_policy(std::string_view text, const Mdp& mdp, const std::string& file);

std::string format_policy(const Policy& policy);

}  // namespace tacit
