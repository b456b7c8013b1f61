// A user's own world, as CSV with a row per transition.
#pragma once

#include <string_view>

#include "host/input/mdp_builder.h"
#include "tacit/value.h"

namespace tacit {

// Errors name `file`.
MdpFile parse_mdp(std::string_view text, const std::string& name, const std::string& file,
                  const Renames& renames = {});

// `parts` are as in MdpFile.
std::string format_mdp(const Mdp& mdp, const Names& names,
                       std::span<const std::vector<double>> parts = {});

}  // namespace tacit
