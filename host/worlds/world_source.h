// A lake or a user's MDP before it is solved, and what the settings make of it. Nothing here plans,
// and no refusal depends on the reward, so a release may use all of it.
#pragma once

#include <map>
#include <optional>

#include "envs/finite/frozen_lake.h"
#include "host/data/mdp_file.h"
#include "host/sweep/settings/settings.h"

namespace tacit {

struct WorldRules : LakeRules {
  WorldRules(const LakeRules& lake = {}) : LakeRules(lake) {}

  std::map<std::string, double> weights;  // By the key of each part's name.

  auto operator<=>(const WorldRules&) const = default;  // NOLINT(modernize-use-nullptr)
};

// All of these throw InputError.
WorldRules world_rules(const Settings& settings);
Renames renames_of(const Settings& settings);

// Either `map` or `file` is set.
struct WorldSource {
  std::optional<LakeMap> map;
  std::shared_ptr<const MdpFile> file = {};
  std::vector<double> state_rewards = {};  // For a map, in place of those of its tiles.

  const std::string& name() const { return map ? map->name : file->name; }
  std::string size() const;
  Names names() const;
  int states() const { return map ? static_cast<int>(map->tiles.size()) : file->mdp.states(); }
  int actions() const { return map ? static_cast<int>(kLakeActions.size()) : file->mdp.actions(); }

  int written_action(int state, int action) const {
    return map ? action : file->written_action(state, action);
  }

  std::span<const std::string> parts() const {
    return map ? std::span<const std::string>() : file->names.parts;
  }
  // `place` is where the user named it.
  std::size_t part_named(const std::string& name, const std::string& place) const;
  std::vector<double> weights(const WorldRules& rules) const;

  // Of the rules, an MDP file takes only the discount and the weights.
  Mdp as_written(const WorldRules& rules) const;
  // The same, but with a discount of 1 a state that no action leaves is an ending.
  Mdp mdp(const WorldRules& rules) const;
  RewardForm form() const { return map ? RewardForm::kPerState : RewardForm::kPerAction; }
  // In that form, from what mdp() gave.
  std::vector<double> rewards(const Mdp& mdp, const WorldRules& rules) const;
};

// Every part needs a weight, and every weight a part in one of the worlds.
void check_weights(std::span<const WorldSource> sources, const Settings& settings);

}  // namespace tacit
