// Lakes for tests: those of tests/reference/, and random ones.
#pragma once

#include <numeric>
#include <random>

#include "envs/finite/frozen_lake.h"
#include "host/base/json.h"
#include "irl/decoys.h"
#include "tests/support/reference_files.h"

namespace tacit::test {

struct ReferenceLake {
  Json expected;
  LakeMap map;
  LakeRules rules;
};

inline std::vector<ReferenceLake> reference_lakes() {
  std::vector<ReferenceLake> lakes;
  for (const std::string& line : reference_lines("lakes.jsonl")) {
    const Json lake = Json::parse(line);
    LakeMap map{"reference", static_cast<int>(lake["map"][0].get<std::string>().size()), ""};
    for (const Json& row : lake["map"]) map.tiles += row.get<std::string>();
    lakes.push_back({lake, map, {lake["wind"].get<double>(), lake["discount"].get<double>()}});
  }
  return lakes;
}

inline LakeMap random_map(std::mt19937& random, unsigned longest_side) {
  LakeMap map{"random", static_cast<int>(1 + random() % longest_side), ""};
  const auto tiles = map.width * (1 + random() % longest_side);
  while (map.tiles.size() < tiles) map.tiles += std::string_view("SFFFFFFOOHAG").at(random() % 12);
  map.tiles[random() % tiles] = 'S';
  return map;
}

inline Policy random_policy(std::mt19937& random, const Mdp& mdp) {
  Policy policy(mdp.states());
  for (int state = 0; state < mdp.states(); ++state) {
    const std::span<const int> actions = mdp.actions_in(state);
    const auto draw = random();
    policy[state] =
        actions.empty() ? static_cast<int>(draw % mdp.actions()) : actions[draw % actions.size()];
  }
  return policy;
}

inline WorldOrder plain_order(const Mdp& mdp) {
  WorldOrder order{std::vector<int>(mdp.states()), std::vector<int>(mdp.actions())};
  std::iota(order.states.begin(), order.states.end(), 0);
  std::iota(order.actions.begin(), order.actions.end(), 0);
  return order;
}

}  // namespace tacit::test
