#include "host/worlds/world_source.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "envs/finite/reach.h"
#include "host/base/error.h"
#include "host/base/text.h"
#include "host/data/table/columns.h"
#include "host/data/table/spelling.h"
#include "irl/reward_space.h"

namespace tacit {
namespace {

Names lake_names(const LakeMap& map) {
  Names names{{}, {"0", "1", "2", "3"}, {kLakeActions.begin(), kLakeActions.end()}};
  for (std::size_t state = 0; state < map.tiles.size(); ++state) {
    names.states.push_back(std::to_string(state));
  }
  return names;
}

std::string unknown_part(const std::string& name, const std::vector<std::string>& parts) {
  return parts.empty() ? "this reward has no named parts, which are columns such as reward:price"
                       : unknown("part", name, parts);
}

}  // namespace

WorldRules world_rules(const Settings& settings) {
  WorldRules rules({settings.real("lake.wind"), settings.real("discount"),
                    settings.is("lake.holes", "restart")});
  settings.require(rules.discount <= 0.99999 || rules.discount == 1, {"discount"},
                   "a discount is at most 0.99999, or else 1");
  for (std::size_t tile = 0; tile < kTiles.size(); ++tile) {
    rules.tile_rewards.at(tile) = settings.real(std::string("lake.rewards.") + kTiles[tile]);
  }
  for (const auto& [name, weight] : settings.parameters("weights.")) {
    settings.require(rules.weights.emplace(column_key(name), to_double(weight)).second,
                     {"weights." + name}, quote(name) + " has two weights");
  }
  return rules;
}

Renames renames_of(const Settings& settings) {
  Renames renames;
  for (const auto& [ours, theirs] : settings.parameters("rename.")) {
    settings.require(
        is_table_column(column_key(ours)), {"rename." + ours},
        "tacit reads no column " + quote(ours) + "; its own name goes first, as in state=from");
    renames[column_key(ours)] = to_text(theirs);
  }
  return renames;
}

std::string WorldSource::size() const {
  return map ? map->size() : std::to_string(file->names.states.size()) + " states";
}

Names WorldSource::names() const { return map ? lake_names(*map) : file->names; }

std::size_t WorldSource::part_named(const std::string& name, const std::string& place) const {
  for (std::size_t part = 0; part < parts().size(); ++part) {
    if (column_key(parts()[part]) == column_key(name)) return part;
  }
  throw InputError(place, unknown_part(name, {parts().begin(), parts().end()}));
}

std::vector<double> WorldSource::weights(const WorldRules& rules) const {
  std::vector<double> weights;
  for (const std::string& part : parts()) {
    const auto found = rules.weights.find(column_key(part));
    if (found == rules.weights.end()) {
      throw InputError(name(),
                       fmt::format("the reward's part {} has no weight; give --weights {}=NUMBER",
                                   quote(part), fmt::join(parts(), "=NUMBER,")));
    }
    weights.push_back(found->second);
  }
  return weights;
}

Mdp WorldSource::as_written(const WorldRules& rules) const {
  if (map && state_rewards.empty()) return make_lake(*map, rules);
  if (map) return make_lake(*map, rules).with_state_rewards(state_rewards);
  if (parts().empty()) return file->mdp.with_discount(rules.discount);
  return file->weighted(weights(rules)).with_discount(rules.discount);
}

Mdp WorldSource::mdp(const WorldRules& rules) const {
  if (rules.discount < 1) return as_written(rules);
  Mdp ended = with_absorbing_states_ended(as_written(rules));
  const StateSet can_end = leading_to(ended, terminal_states(ended));
  const auto stuck = std::find(can_end.begin(), can_end.end(), false);
  if (stuck == can_end.end()) return ended;
  throw InputError(name(), fmt::format("a discount of 1 is for worlds that end, and no ending can "
                                       "be reached from state {}; give a discount below 1",
                                       quote(names().states[stuck - can_end.begin()])));
}

std::vector<double> WorldSource::rewards(const Mdp& mdp, const WorldRules& rules) const {
  if (map) return state_rewards.empty() ? tacit::state_rewards(*map, rules) : state_rewards;
  return RewardSpace{mdp, form()}.from_table(mdp.expected_rewards());
}

void check_weights(std::span<const WorldSource> sources, const Settings& settings) {
  std::vector<std::string> parts;
  std::set<std::string> keys;
  for (const WorldSource& source : sources) {
    for (const std::string& part : source.parts()) {
      if (keys.insert(column_key(part)).second) parts.push_back(part);
    }
  }
  for (const auto& [name, weight] : settings.parameters("weights.")) {
    if (!keys.contains(column_key(name)))
      throw InputError(settings.place({"weights." + name}), unknown_part(name, parts));
  }
  const WorldRules rules = world_rules(settings);
  for (const WorldSource& source : sources) source.weights(rules);
}

}  // namespace tacit
