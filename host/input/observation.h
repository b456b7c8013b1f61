// Checks a user's table of [state][action], and makes of it what an attacker sees.
#pragma once

#include <functional>

#include "host/input/mdp_builder.h"
#include "irl/attack.h"

namespace tacit {

enum class TableKind { kProbabilities, kLogits, kQValues };

// Where the user gave a state's row.
using StatePlace = std::function<std::string(int state)>;

// A row of NaN is a state that is left out. The rows of terminal states are not read. Throws
// InputError, which names `file` where no row is to blame.
Observation observe(std::vector<double> table, TableKind kind, const Mdp& mdp, const Names& names,
                    const std::string& file, const StatePlace& place);

}  // namespace tacit
