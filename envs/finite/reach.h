// Where a world's moves can lead, whatever their probabilities.
#pragma once

#include "envs/finite/mdp.h"

namespace tacit {

using StateSet = std::vector<bool>;

StateSet terminal_states(const Mdp& mdp);
StateSet start_states(const Mdp& mdp);

// For each state, the rows that can lead to it, as state * actions + action.
struct Arrival {
  int row;
  double probability;
};
std::vector<std::vector<Arrival>> arrivals_of(const Mdp& mdp);

// Both include the given states. They follow the actions that have a probability above 0 in
// `probabilities`, which is [state][action], or all actions if it is empty.
StateSet reached_from(const Mdp& mdp, StateSet sources, std::span<const double> probabilities = {});
StateSet leading_to(const Mdp& mdp, StateSet targets, std::span<const double> probabilities = {});

// A state that no action leaves becomes terminal. Many published worlds write an ending so.
Mdp with_absorbing_states_ended(const Mdp& mdp);

}  // namespace tacit
