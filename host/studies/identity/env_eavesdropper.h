// Sets the judge of `tacit eavesdrop` on the episodes of an agent and of A, in any world.
#pragma once

#include "host/studies/identity/view_episodes.h"
#include "host/sweep/waves.h"
#include "tacit/eavesdrop.h"

namespace tacit {

// Bounds on the floats of one agent's episodes, before any game shows how long an episode is.
struct OverheardFloats {
  double kept, written;
};
OverheardFloats most_overheard(const ControlWorld& world, const Settings& settings);

// Throws InputError.
void check_eavesdropper(const ControlWorld& world, const Settings& settings);

struct OverheardAgent {
  std::string name;            // Whose parameters the world has.
  ControlRollout::Task games;  // Says how it plays, and gives the key of its draws.
};

struct Overheard {
  std::vector<ViewEpisodes> agents;
  WorldFault fault = {};  // Then there is nothing else.
};

// Each agent plays new episodes, with draws that no other shares. Those on held-out rows are
// grouped by the block of rows that they had. `mean_steps` is of the agent whose episodes are
// longest. Throws InputError if they take too much room.
Overheard overhear(const ControlWorld& world, const Settings& settings,
                   std::span<const OverheardAgent> agents, bool on_held_out_rows, double mean_steps,
                   const Workers& workers);

// Nothing where a side has too few episodes.
std::optional<Auc> judge_episodes(const ViewEpisodes& of_a, const ViewEpisodes& of_agent,
                                  std::int64_t seed, const Workers& workers);

}  // namespace tacit
