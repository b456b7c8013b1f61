// Policies, logits and Q-values as CSV, with a row per state. Any state may be left out.
#pragma once

#include "host/input/mdp_file.h"
#include "host/input/observation.h"

namespace tacit {

// From a number per action, or for a policy from a column `action`. Errors name `file`.
Observation parse_table(std::string_view text, TableKind kind, const Mdp& mdp, const Names& names,
                        const std::string& file);

std::string format_policy(const Policy& policy, const Names& names);
std::string format_q_values(const std::vector<double>& q_values, const Names& names);

}  // namespace tacit
