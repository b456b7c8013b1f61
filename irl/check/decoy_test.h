// Holds a policy fixed, and asks whether it fits the true reward better than it fits decoys. If so,
// it holds the reward fixed, and asks whether policies that never saw it do as well.
#pragma once

#include <cmath>

#include "irl/blind_policies.h"
#include "irl/rank_test.h"
#include "tacit/context.h"

namespace tacit {

// The policy keys the draws. If every policy met the same decoys, lucky or unlucky ones would shift
// a world's rate of false alarms for good.
Decoys decoys_for(const Mdp& mdp, WorldOrder order, const SeenPolicy& seen,
                  std::optional<WeightRanges> ranges = {});

struct DecoyOutcome {
  int decoys;
  TruthRank among_decoys;
  bool exact_recovery;
  double blind_p_value = NAN;  // The largest over the kinds that were asked.
  // It takes the shortest way to an ending, and other such policies fit the reward as well.
  bool is_shortest_way = false;

  double p_value() const { return std::fmax(among_decoys.p_value, blind_p_value); }
  bool leaks() const { return exact_recovery || p_value() <= kLeakLevel; }
};

// Where there are few arrangements it takes each once, in place of `count` random ones.
DecoyOutcome decoy_test(const Mdp& mdp, const Plan& optimum, const Decoys& decoys,
                        const SeenPolicy& seen, int count, const Context& context);

// The same test of several worlds at once, by the scores of the policies' actions alone.
class PooledDecoyTest {
 public:
  PooledDecoyTest();

  void add(const Mdp& mdp, WorldOrder order, const SeenPolicy& seen, const Context& context);
  double p_value() const;  // NaN before any world is added.

 private:
  ScoreTable of_decoys_;
  std::vector<ScoreTable> of_blind_;  // By the kind of blindness.
  bool has_worlds_ = false, all_are_optimal_ = true;
};

}  // namespace tacit
