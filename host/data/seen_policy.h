// Checks a user's table of [state][action], and makes of it what an attacker sees.
#pragma once

#include "host/data/mdp_builder.h"
#include "irl/attack.h"
#include "privacy/episodes.h"

namespace tacit {

// Visits are counts of how often each action was seen.
enum class TableKind { kProbabilities, kLogits, kQValues, kVisits };

// Where the user gave a state's row.
using StatePlace = std::function<std::string(int state)>;

// The cause of an error.
std::string lacks_action(const Names& names, int state, int action);

// A row of NaN, or of probabilities that are all 0, is a state that is left out. The rows of
// terminal states are not read, nor the logits and Q-values of actions that a state lacks. Throws
// InputError, which names `file` where no row is to blame. Without a `place`, as for an array, it
// names a row by its number.
SeenPolicy observe(std::vector<double> table, TableKind kind, const Mdp& mdp, const Names& names,
                   const std::string& file, StatePlace place = {});

// The same from how often each action was taken in each state. The steps have the world's numbers.
SeenPolicy observe_steps(const StepSource& source, const Mdp& mdp, const Names& names,
                         const std::string& file);

}  // namespace tacit
