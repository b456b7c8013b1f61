// An order of states and actions that depends on their names alone, and not on a file's rows.
#pragma once

#include "host/data/mdp_builder.h"
#include "irl/decoys.h"

namespace tacit {

// Numbers first, by value, and then the other names by their bytes. Terminal copies come last.
WorldOrder order_by_name(const Names& names);

// Puts names into that order, and returns the place that each has got.
std::vector<int> sort_names(std::vector<std::string>& names);

// The same world with its states and actions in that order. Every order of a file's rows gives the
// same one. It has no starts of its own, since by default the first row names the start.
MdpFile sorted_by_name(const MdpFile& file);

}  // namespace tacit
