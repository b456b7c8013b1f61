// What a user should know of how an MDP's file was read.
#pragma once

#include "host/data/mdp_builder.h"

namespace tacit {

// Of names that look alike, and of endings that look like slips. `marks_endings` is whether the
// file has the column terminal.
std::vector<std::string> near_misses(const std::vector<MdpLine>& lines, const Names& names,
                                     bool marks_endings, const Origin& origin);

// Its states, endings and actions, in a sentence.
std::string summary_of(const MdpFile& file);

}  // namespace tacit
