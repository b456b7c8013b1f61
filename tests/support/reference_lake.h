// DP-DQN the slow way, in float64: a real target net, one-hot vectors, and one whole gradient per
// example. It draws the kernel's integers and shares nothing else with it.
#pragma once

#include "kernels/tabular/dqn.h"
#include "tests/support/reference_net.h"

namespace tacit::test {

Numbers one_hot(int index, int count, double value = 1);
// An action that the state lacks gets minus infinity.
Numbers without_gaps(Numbers outputs, const Mdp& mdp, int state);
Numbers reference_normal_weights(const Mlp& net, const NormalWeights& weights, Key key,
                                 Purpose purpose);

Successor reference_outcome(std::span<const Successor> outcomes, std::uint32_t word);
int reference_start(const Mdp& mdp, std::uint32_t word);

std::vector<int> reference_poisson_batch(const Stream& stream, int records, int expected);

// The counts show which cases a test has really reached.
struct ReferenceDqn {
  Numbers initial, parameters;
  Policy policy;
  int clipped = 0;
  int unclipped = 0;
  int empty_batches = 0;
  int terminal_examples = 0;
  std::size_t largest_batch = 0;
};

ReferenceDqn reference_lake_dqn(const TabularDqn::Settings& settings, const Mdp& mdp);

}  // namespace tacit::test
