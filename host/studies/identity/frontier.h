// The exact frontier: the best that each agent can do at each KL from the optimal A.
// Like the games that score it, it is undiscounted, and so is its A.
#pragma once

#include "host/studies/identity/planner.h"
#include "host/sweep/experiment.h"

namespace tacit {

// What it leaves in a result folder; nothing if the study asks for no frontier.
std::vector<std::string> frontier_files(const Experiment& experiment);

// Solves the points that the folder does not hold yet, and writes frontier.csv.
void solve_frontier(const Experiment& experiment, OptimalReferences& references,
                    const std::filesystem::path& folder, Backend& backend, const Context& context);

}  // namespace tacit
