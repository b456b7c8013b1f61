// Spreads the teams of one job over threads, where no step may begin until the one before has
// ended.
#pragma once

#include <functional>

namespace tacit {

// Calls advance(thread, step, team) for each step in [begin, end) and each team. Thread 0 is the
// caller's. An exception keeps further calls from starting, and is thrown again once all have
// ended.
void run_in_lockstep(int begin, int end, int teams, int threads,
                     const std::function<void(int thread, int step, int team)>& advance);

}  // namespace tacit
