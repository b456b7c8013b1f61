// An MDP that a program holds in memory. It is checked as a file's would be.
#pragma once

#include "host/data/mdp_builder.h"
#include "tacit/world.h"

namespace tacit {

MdpFile mdp_from_arrays(const MdpArrays& arrays);
MdpArrays arrays_of(const MdpFile& file);

}  // namespace tacit
