// A user's own world, as a table with a row per transition.
#pragma once

#include <string_view>

#include "host/data/mdp_builder.h"
#include "host/data/table/columns.h"

namespace tacit {

class TableSource;

MdpFile read_mdp(const TableSource& source, const std::string& name, const Renames& renames = {});
// The same for CSV. Errors name `file`.
MdpFile parse_mdp(std::string_view text, const std::string& name, const std::string& file,
                  const Renames& renames = {});

// `parts` are as in MdpFile.
std::string format_mdp(const Mdp& mdp, const Names& names,
                       std::span<const std::vector<double>> parts = {});

}  // namespace tacit
