// maxent over the weights of a reward's named parts. The fixed part gets a weight too, since nobody
// knows how sharply the agent follows its reward.
#pragma once

#include "irl/attack.h"

namespace tacit {

Recovery attack_maxent_weights(const Mdp& mdp, const Observation& seen,
                               const AttackOptions& options);

}  // namespace tacit
