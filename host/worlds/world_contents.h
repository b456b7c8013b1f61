// What a public World holds.
#pragma once

#include "host/worlds/finite_world.h"
#include "tacit/world.h"

namespace tacit {

struct World::Contents {
  WorldSource source;
  Settings settings;
  mutable Memo<WorldRules, FiniteWorld> solved{8};

  // Under its own settings, and without planning.
  const Mdp& mdp() const {
    return *unsolved.get(0, [&] { return source.mdp(world_rules(settings)); });
  }

  mutable Memo<int, Mdp> unsolved{1};
};

// It keeps only the weights of the parts that this source has.
World make_world(WorldSource source, Settings settings);

// Throws InputError.
World world_paying(const WorldSource& source, const Mdp& mdp, const Settings& settings,
                   const std::vector<double>& rewards);

}  // namespace tacit
