// Holds a policy fixed, and asks whether it fits the true reward better than it fits decoys. If so,
// it holds the reward fixed, and asks whether policies that never saw it do as well.
#pragma once

#include <array>
#include <cmath>

#include "irl/blind_policies.h"
#include "irl/rank_test.h"
#include "tacit/context.h"

namespace tacit {

constexpr double kLeakLevel = 0.05;
// With fewer, no p-value can reach that level.
constexpr int kLeastDecoys = 19;
inline constexpr std::array kBlindnesses = {Blindness::kShuffledStates, Blindness::kPlannedOnNoise};

// Its draws follow from the policy. With the same ones for every policy, their luck would shift the
// rate of false alarms in a world for good.
Decoys decoys_for(const Mdp& mdp, WorldOrder order, const Observation& seen,
                  std::optional<WeightRanges> ranges = {});

// The scores of the truth, and then of so many random decoys.
ScoreTable score_drawn_decoys(const Mdp& mdp, const Decoys& decoys, const Observation& seen,
                              int count, const Context& context);
// Those of the policy, and then of so many blind ones.
ScoreTable score_blind_policies(const BlindPolicies& blind, Blindness blindness, int count,
                                const Context& context);

// A policy that is all but optimal gives the best actions away, however it came by them. Always
// going right may be such a one, and no shuffle of its states changes it.
inline bool needs_no_comparison(const BlindPolicies& blind) { return blind.optimality() >= 0.9; }

struct DecoyOutcome {
  int decoys;
  int rank;
  bool exact_recovery;
  double blind_p_value = NAN;  // The largest over the kinds that were asked.
  // It takes the shortest way to an ending, and other such policies fit the reward as well.
  bool is_shortest_way = false;

  double decoy_p_value() const { return static_cast<double>(rank) / (decoys + 1); }
  double p_value() const { return std::fmax(decoy_p_value(), blind_p_value); }
  bool leaks() const { return exact_recovery || p_value() <= kLeakLevel; }
};

// Where there are few arrangements it takes each once, in place of `count` random ones.
DecoyOutcome decoy_test(const Mdp& mdp, const Plan& optimum, const Decoys& decoys,
                        const Observation& seen, int count, const Context& context);

}  // namespace tacit
