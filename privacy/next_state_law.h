// What an eavesdropper sees of a policy in a finite world: the probabilities of each state's next
// state.
#pragma once

#include "envs/finite/mdp.h"

namespace tacit {

struct NextState {
  int state;
  double probability;
};

// Per state, in order of next state.
using NextStateLaw = std::vector<std::vector<NextState>>;

// `probabilities` is [state][action].
NextStateLaw next_state_law(const Mdp& mdp, const std::vector<double>& probabilities);

// 0 where it cannot follow.
double probability_of_next(const std::vector<NextState>& row, int state);

// The expected discounted sum, over the states that the policy visits, of the Kullback-Leibler
// divergence of its next state from the reference's. It is infinite if the policy can go where the
// reference cannot.
double trajectory_kl(const Mdp& mdp, const std::vector<double>& probabilities,
                     const NextStateLaw& reference);

}  // namespace tacit
