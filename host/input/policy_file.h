// Policies and Q-values as CSV, with a row per state. Terminal states may be left out.
#pragma once

#include "host/input/mdp_file.h"
#include "irl/attack.h"

namespace tacit {

// From a column `action`, or from a probability per action. Errors name `file`.
Observation parse_policy(std::string_view text, const Mdp& mdp, const Names& names,
                         const std::string& file);
Observation parse_q_values(std::string_view text, const Mdp& mdp, const Names& names,
                           const std::string& file);

std::string format_policy(const Policy& policy, const Names& names);
std::string format_q_values(const std::vector<double>& q_values, const Names& names);

}  // namespace tacit
