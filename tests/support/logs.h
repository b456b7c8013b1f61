// Episodes of a policy in a finite world, with a user for each.
#pragma once

#include <random>

#include "envs/finite/planning.h"
#include "tacit/release.h"

namespace tacit::test {

inline std::vector<LoggedStep> play_users(const Mdp& mdp, const std::vector<double>& chances,
                                          int users, int most_steps, std::mt19937& random) {
  const auto pick = [&](int count, auto chance_of) {
    double left = (static_cast<double>(random()) + 0.5) * 0x1p-32;
    int index = 0;
    while (index + 1 < count && (left -= chance_of(index)) > 0) ++index;
    return index;
  };
  std::vector<LoggedStep> steps;
  for (int user = 0; user < users; ++user) {
    int state = pick(mdp.states(), [&](int i) { return mdp.start()[i]; });
    for (int step = 0; step < most_steps && !mdp.is_terminal(state); ++step) {
      const int action =
          pick(mdp.actions(), [&](int i) { return chances[state * mdp.actions() + i]; });
      const auto outcomes = mdp.outcomes(state, action);
      const Successor& outcome =
          outcomes[pick(std::ssize(outcomes), [&](int i) { return outcomes[i].probability; })];
      steps.push_back({std::to_string(user), std::to_string(state), std::to_string(action),
                       outcome.reward, std::to_string(outcome.next),
                       mdp.is_terminal(outcome.next)});
      state = outcome.next;
    }
  }
  return steps;
}

}  // namespace tacit::test
