// Chooses an audit's pair of rewards, by pilot runs that are used for nothing else.
#pragma once

#include <functional>

#include "privacy/audit/reward_pairs.h"

namespace tacit {

// Trains so many policies on each reward of each pair. No two stages may share a draw.
using TrainPairs = std::function<std::vector<Releases>(std::span<const RewardPair> pairs,
                                                       int trials, const std::string& stage)>;

struct AuditDesign {
  RewardPair pair;
  std::optional<Cue> cue = {};  // Where the pair is made for one.
  int pilot_runs = 0;
};

struct DesignChoices {
  std::vector<RewardLine> near;  // One at the least, with the most promising first.
  std::optional<RewardLine> magnified;
  double distance, delta;
  int trials;

  int most_pilot_runs() const;
};

AuditDesign design_audit(const Mdp& mdp, const DesignChoices& choices, const TrainPairs& train);

}  // namespace tacit
