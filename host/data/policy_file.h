// Policies, logits and Q-values as tables, with a row per state. Any state may be left out.
#pragma once

#include "host/data/mdp_file.h"
#include "host/data/seen_policy.h"

namespace tacit {

// From a number per action, or for a policy from a column `action`. Visits are counted
// from a row per step.
SeenPolicy read_policy(const TableSource& source, TableKind kind, const Mdp& mdp,
                       const Names& names, const Renames& renames = {});

std::string format_policy(const Policy& policy, const Names& names);
// A row for each action that has a probability above 0.
std::string format_mixed_policy(const std::vector<double>& probabilities, const Names& names);
std::string format_q_values(const std::vector<double>& q_values, const Names& names);

}  // namespace tacit
