#include "envs/finite/frozen_lake.h"

#include <algorithm>

namespace tacit {
namespace {

constexpr int kDirections = kLakeActions.size();

int neighbour(const LakeMap& map, int state, int direction) {
  constexpr std::array kRowStep = {0, 1, 0, -1};
  constexpr std::array kColumnStep = {-1, 0, 1, 0};
  const int row = std::clamp(state / map.width + kRowStep[direction], 0, map.height() - 1);
  const int column = std::clamp(state % map.width + kColumnStep[direction], 0, map.width - 1);
  return row * map.width + column;
}

}  // namespace

std::vector<std::string> LakeMap::rows() const {
  std::vector<std::string> all;
  for (std::size_t first = 0; first < tiles.size(); first += width)
    all.push_back(tiles.substr(first, width));
  return all;
}

std::vector<double> state_rewards(const LakeMap& map, const LakeRules& rules) {
  std::vector<double> rewards;
  for (const char tile : map.tiles) rewards.push_back(rules.tile_rewards.at(kTiles.find(tile)));
  return rewards;
}

Mdp make_lake(const LakeMap& map, const LakeRules& rules) {
  const std::vector<double> rewards = state_rewards(map, rules);
  const int states = static_cast<int>(map.tiles.size());
  const auto starts = static_cast<double>(std::count(map.tiles.begin(), map.tiles.end(), 'S'));
  std::vector<double> start(states, 0.0);
  std::vector<Successor> restart;
  for (int state = 0; state < states; ++state) {
    if (map.tiles[state] != 'S') continue;
    start[state] = 1 / starts;
    restart.push_back({state, start[state], rewards[state]});
  }

  Mdp mdp(kDirections, rules.discount, start);
  for (int state = 0; state < states; ++state) {
    const char tile = map.tiles[state];
    const auto move = [&](int direction, double probability) {
      const int next = neighbour(map, state, direction % kDirections);
      return Successor{next, probability, rewards[next]};
    };
    for (int action = 0; action < kDirections; ++action) {
      if (tile == 'H' && rules.holes_restart) {
        mdp.add_row(restart);
      } else if (tile == 'H' || tile == 'G') {
        mdp.add_row({});
      } else {
        mdp.add_row({move(action, 1 - rules.wind), move(action + 1, rules.wind / 2),
                     move(action + 3, rules.wind / 2)});
      }
    }
  }
  return mdp;
}

}  // namespace tacit
