// A lake with all that is known about it exactly, shared by every run on it.
#pragma once

#include <tuple>

#include "envs/frozen_lake.h"
#include "envs/mdp_tables.h"
#include "envs/planning.h"
#include "host/schedule/memo.h"
#include "host/study/settings.h"
#include "irl/attack.h"

namespace tacit {

LakeRules lake_rules(const Settings& settings);

struct World {
  World(const LakeMap& map, const LakeRules& rules);

  LakeMap map;
  std::vector<double> rewards;
  Mdp mdp;
  PackedMdp packed;
  Key key;  // A hash of the transitions, rewards and starts, and not of the name.
  Plan optimum;
  double optimal_return;
  double random_return;

  // `return`, `normalized_return` and `optimal_actions`, all exact.
  Json utility(const Policy& policy, double tolerance) const;

  // The attack's correlation for each of some shuffled rewards; see irl/chance.h.
  std::vector<double> shuffled_scores(const Attack& attack, const AttackOptions& options,
                                      int shuffles, int threads) const;

 private:
  mutable Memo<std::tuple<std::string_view, AttackOptions, int>, double> scores_{4096};
};

// `degenerate` and the distances. A failed or degenerate attack has no distances.
Json leak_cells(const World& world, const Recovery& recovery);

}  // namespace tacit
