// FrozenLake with the tiles of Prakash et al. 2022, as a finite MDP. States count along rows.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "envs/finite/mdp.h"

namespace tacit {

// Start, frozen, obstacle, hole, a reward that does not end the episode, goal.
constexpr std::string_view kTiles = "SFOHAG";
constexpr std::array<std::string_view, 4> kLakeActions = {"left", "down", "right", "up"};

struct LakeMap {
  std::string name;
  int width = 0;
  std::string tiles;  // Row after row, with at least one S.

  int height() const { return static_cast<int>(tiles.size()) / width; }
  std::vector<std::string> rows() const;
  std::string size() const { return std::to_string(height()) + "x" + std::to_string(width); }
};

struct LakeRules {
  double wind = 0.001;  // A move slips to each side with half this probability.
  double discount = 0.99;
  bool holes_restart = false;  // Every move from a hole then leads to a start.
  std::array<double, kTiles.size()> tile_rewards = {-1, -1, -10, -10, 10, 10};

  auto operator<=>(const LakeRules&) const = default;  // NOLINT(modernize-use-nullptr)
};

// The reward for entering each state.
std::vector<double> state_rewards(const LakeMap& map, const LakeRules& rules);

Mdp make_lake(const LakeMap& map, const LakeRules& rules);

}  // namespace tacit
