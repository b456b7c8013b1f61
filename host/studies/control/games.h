// Whole episodes of a finished policy or of random play, and the scales that random play shows.
#pragma once

#include <optional>

#include "host/studies/control/policy.h"
#include "host/worlds/control_world.h"

namespace tacit {

using Games = ControlRollout::Result;

// Greedy episodes, unless the policy is meant to draw its actions. The task refers to `policy`.
ControlRollout::Task games_of(const ControlWorld& world, const ControlEnv& env,
                              const PlainNet& policy, Key key, int games);

// All runs of one seed get the same games.
ControlRollout::Task random_games(const ControlWorld& world, const ControlEnv& env,
                                  std::int64_t seed);

// Some of those games again, with their observations kept.
ControlRollout::Task traced_again(ControlRollout::Task random, double mean_steps);

// The scaling that centres the observations, and brings them and a typical reward near 1.
Scaling measured_scaling(const Games& random, const Games& traced, int numbers);

// The mean reward of random play, where that mean hides the rest of the reward and all games ended
// alike. Where games ended differently, a constant is the price of an ending, and must stay in.
RewardConstant hiding_constant(const Games& random);

// Takes that constant off the reward, and brings the rest near 1. Nothing if there is no rest.
// `centred` are the random games again, without the constant.
std::optional<Scaling> centred_scaling(Scaling measured, RewardConstant constant,
                                       const Games& centred);

// `return`, and each of the world's measures.
Json played_cells(const ControlWorld& world, const Games& games);

}  // namespace tacit
