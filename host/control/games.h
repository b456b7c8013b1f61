// Whole episodes of a finished policy or of random play, and the scales that random play shows.
#pragma once

#include "host/control/world.h"

namespace tacit {

using Games = ControlRollout::Result;

// A net that takes a world's observations as they are.
struct PlainNet {
  Mlp net;
  std::vector<float> parameters;
};

// Greedy episodes. The task refers to `policy`.
ControlRollout::Task games_of(const ControlWorld& world, const ControlEnv& env,
                              const PlainNet& policy, Key key, int games);

// All runs of one seed get the same ones.
ControlRollout::Task random_games(const ControlWorld& world, const ControlEnv& env,
                                  std::int64_t seed);

// Some of those games again, with their observations kept.
ControlRollout::Task traced_again(ControlRollout::Task random, double mean_steps);

// It centres the observations and brings them, and a typical reward, near 1.
Scaling measured_scaling(const Games& random, const Games& traced, int observations);

// Folds the scaling into the first layer.
PlainNet unscaled(const Mlp& net, std::span<const float> parameters, const Scaling& scaling);

// `return`, and each of the world's measures.
Json played_cells(const ControlWorld& world, const Games& games);

}  // namespace tacit
