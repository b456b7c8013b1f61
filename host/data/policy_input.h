// A policy in any of its forms: CSV, a .npy file, or a table or arrays in memory.
#pragma once

#include "host/data/npy.h"
#include "host/data/seen_policy.h"
#include "host/data/table/columns.h"
#include "tacit/world.h"

namespace tacit {

TableKind kind_of(const PolicyInput& input);

// Both throw InputError, which names the file, or else `place`.
SeenPolicy load_policy(const PolicyInput& input, const Mdp& mdp, const Names& names,
                       const std::string& place, const Reading& reading = {});
SeenPolicy from_npy(const NpyArray& array, TableKind kind, const Mdp& mdp, const Names& names,
                    const std::string& file);

}  // namespace tacit
