#include "envs/finite/reach.h"

#include <algorithm>

namespace tacit {
namespace {

// `expand(state, reach)` calls `reach` with each of that state's neighbours.
template <class Expand>
StateSet flooded(StateSet found, Expand expand) {
  std::vector<int> waiting;
  for (int state = 0; state < std::ssize(found); ++state) {
    if (found[state]) waiting.push_back(state);
  }
  while (!waiting.empty()) {
    const int state = waiting.back();
    waiting.pop_back();
    expand(state, [&](int other) {
      if (!found[other]) waiting.push_back(other);
      found[other] = true;
    });
  }
  return found;
}

}  // namespace

StateSet terminal_states(const Mdp& mdp) {
  StateSet states;
  for (int state = 0; state < mdp.states(); ++state) states.push_back(mdp.is_terminal(state));
  return states;
}

StateSet start_states(const Mdp& mdp) {
  StateSet states;
  for (const double probability : mdp.start()) states.push_back(probability > 0);
  return states;
}

std::vector<std::vector<Arrival>> arrivals_of(const Mdp& mdp) {
  std::vector<std::vector<Arrival>> arrivals(mdp.states());
  for (const int row : mdp.offered_rows()) {
    for (const Successor& outcome : mdp.outcomes(row))
      arrivals[outcome.next].push_back({row, outcome.probability});
  }
  return arrivals;
}

StateSet reached_from(const Mdp& mdp, StateSet sources, std::span<const double> probabilities) {
  return flooded(std::move(sources), [&](int state, auto reach) {
    for (const int action : mdp.actions_in(state)) {
      if (!probabilities.empty() && probabilities[state * mdp.actions() + action] == 0) continue;
      for (const Successor& outcome : mdp.outcomes(state, action)) reach(outcome.next);
    }
  });
}

StateSet leading_to(const Mdp& mdp, StateSet targets, std::span<const double> probabilities) {
  std::vector<std::vector<int>> sources(mdp.states());
  for (const int row : mdp.offered_rows()) {
    if (!probabilities.empty() && probabilities[row] == 0) continue;
    const int state = row / mdp.actions();
    for (const Successor& outcome : mdp.outcomes(row)) {
      std::vector<int>& own = sources[outcome.next];
      if (own.empty() || own.back() != state) own.push_back(state);
    }
  }
  return flooded(std::move(targets), [&](int state, auto reach) {
    for (const int source : sources[state]) reach(source);
  });
}

Mdp with_absorbing_states_ended(const Mdp& mdp) {
  Mdp ended(mdp.actions(), mdp.discount(), mdp.start());
  for (int state = 0; state < mdp.states(); ++state) {
    const std::span<const int> actions = mdp.actions_in(state);
    const bool absorbs = std::all_of(actions.begin(), actions.end(), [&](int action) {
      const std::span<const Successor> outcomes = mdp.outcomes(state, action);
      return outcomes.size() == 1 && outcomes[0].next == state;
    });
    for (int action = 0; action < mdp.actions(); ++action) {
      const std::span<const Successor> outcomes = mdp.outcomes(state, action);
      ended.add_row({outcomes.begin(), absorbs ? outcomes.begin() : outcomes.end()});
    }
  }
  return ended;
}

}  // namespace tacit
