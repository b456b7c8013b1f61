#include "host/worlds/world_contents.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "host/base/limits.h"
#include "host/base/text.h"
#include "host/data/table/spelling.h"

namespace tacit {
namespace {

void check_rewards(const WorldSource& source, const Mdp& mdp, const std::vector<double>& rewards) {
  const std::vector<int> rows = mdp.offered_rows();
  const std::size_t needed = source.map ? mdp.states() : rows.size();
  if (rewards.size() != needed) {
    throw InputError(
        "rewards",
        fmt::format("it has {} numbers, and this world needs {}: one for each {}", rewards.size(),
                    needed, source.map ? "state" : "action that each state has"));
  }
  for (std::size_t i = 0; i < needed; ++i) {
    if (std::abs(rewards[i]) <= kMaxReward) continue;
    const Names names = source.names();
    throw InputError(
        source.map ? fmt::format("rewards, state {}", i)
                   : fmt::format("rewards, state {} and action {}",
                                 quote(names.states[rows[i] / mdp.actions()]),
                                 quote(names.actions[rows[i] % mdp.actions()])),
        fmt::format("a reward is a number of at most 1e9 in size, not {}", rewards[i]));
  }
}

}  // namespace

World make_world(WorldSource source, Settings settings) {
  for (const auto& [name, weight] : settings.parameters("weights.")) {
    const auto is_it = [key = column_key(name)](const std::string& part) {
      return column_key(part) == key;
    };
    if (std::none_of(source.parts().begin(), source.parts().end(), is_it))
      settings.erase_parameter("weights." + name);
  }
  return World(std::shared_ptr<const World::Contents>(
      new World::Contents{std::move(source), std::move(settings)}));
}

World world_paying(const WorldSource& source, const Mdp& mdp, const Settings& settings,
                   const std::vector<double>& rewards) {
  check_rewards(source, mdp, rewards);
  if (source.map) return make_world({source.map, nullptr, rewards}, settings);
  MdpFile file{source.name(), RewardSpace{mdp, source.form()}.paying(rewards).with_discount(0),
               source.names()};
  file.names.parts.clear();
  file.unused_lines = source.file->unused_lines;
  for (MdpLine& line : file.unused_lines) line.parts.clear();
  file.has_rows = source.file->has_rows;
  return make_world({std::nullopt, std::make_shared<const MdpFile>(std::move(file))}, settings);
}

}  // namespace tacit
