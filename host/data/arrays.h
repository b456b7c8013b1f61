// Input that a program holds in memory. It is checked as a file's would be, and errors name
// `place`.
#pragma once

#include "host/data/mdp_builder.h"
#include "host/data/traces/trajectory_file.h"
#include "tacit/eavesdrop.h"
#include "tacit/world.h"

namespace tacit {

MdpFile mdp_from_arrays(const MdpArrays& arrays);
MdpArrays arrays_of(const MdpFile& file);

// It also takes a file or a table.
Trajectories load_trajectories(const TrajectoryInput& input, const TrajectoryColumns& columns,
                               const std::string& place, const std::string& encoding);

}  // namespace tacit
