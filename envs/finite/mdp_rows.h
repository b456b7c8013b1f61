// A finite MDP as a planning kernel reads it: a compressed sparse row per state and action.
#pragma once

#include <cstdint>
#include <vector>

#include "envs/finite/mdp.h"

namespace tacit {

struct MdpRows {
  std::vector<std::int32_t> row_starts, next;
  std::vector<double> probabilities;
  std::vector<double> rewards;  // Expected, per row.

  explicit MdpRows(const Mdp& mdp);

  // The spectral norm of the rows' matrix, from above: how far the expected rewards can move when
  // the rewards per state move by 1.
  double spectral_norm(int states) const;
};

}  // namespace tacit
