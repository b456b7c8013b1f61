// Checks a user's table of [state][action], and makes of it what an attacker sees.
#pragma once

#include <functional>

#include "host/input/mdp_builder.h"
#include "irl/attack.h"

namespace tacit {

// Where the user gave a state's row.
using StatePlace = std::function<std::string(int state)>;

// The rows of terminal states are 0. Both throw InputError.
Observation from_probabilities(std::vector<double> table, const Mdp& mdp, const Names& names,
                               const StatePlace& place);
Observation from_q_values(std::vector<double> table, const Mdp& mdp, const StatePlace& place);

}  // namespace tacit
