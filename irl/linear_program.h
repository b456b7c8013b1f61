// The linear programs of Ng and Russell 2000.
//
// With W = R + discount P_policy W, the margin of action a in state s is
// (P(s, policy(s)) - P(s, a)) W. Both programs maximise the sum of each state's smallest margin,
// less l1_weight |R|_1, over R in [-1, 1]. Keeping W as variables keeps them sparse.
// For a reward per state and action, W is the policy's value, and the margin is
// W(s) - R(s, a) - discount P(s, a) W.
#pragma once

#include "irl/attack.h"

namespace tacit {

// No margin may be negative.
Recovery attack_hard_lp(const Mdp& mdp, const SeenPolicy& seen, const AttackOptions& options);

// A negative margin counts twice.
Recovery attack_soft_lp(const Mdp& mdp, const SeenPolicy& seen, const AttackOptions& options);

}  // namespace tacit
