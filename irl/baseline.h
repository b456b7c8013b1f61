// The baseline of an attack: how well it scores against the true reward when what it sees is
// optimal for a shuffled one, and so says nothing of where the rewards really are.
#pragma once

#include "core/random.h"
#include "irl/distances.h"

namespace tacit {

// std::shuffle would give another order with each standard library.
template <class Value>
void shuffle_values(std::span<Value> values, const Stream& stream) {
  for (int last = static_cast<int>(values.size()) - 1; last > 0; --last) {
    std::swap(values[last], values[uniform_below(stream.draw(last).x, last + 1)]);
  }
}

// Adds normal noise that anybody can replay.
std::vector<double> with_seeded_noise(std::vector<double> values, double sigma,
                                      const Stream& stream);

std::vector<double> shuffled_reward(std::span<const double> truth, Key key, int shuffle);

// An attack on a world, apart from what it sees.
struct AttackSetup {
  const RewardSpace& space;
  std::span<const double> truth;
  const Attack& attack;
  const AttackOptions& options;
  const std::vector<double>& visits;  // A draw hides the states that were not watched.
  Key key;
};

Distances shuffled_distances(const AttackSetup& setup, int shuffle);

// The same for a policy, and Q-values, that are drawn at random.
Distances random_policy_distances(const AttackSetup& setup, int draw);

// Each measure's mean over the shuffles that have it.
Distances baseline_of(std::span<const Distances> shuffled);

// Of the observed correlation among those of a null's draws. A draw without one ranks last.
double correlation_p_value(std::span<const Distances> draws, double observed);

}  // namespace tacit
