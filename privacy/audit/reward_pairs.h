// Pairs of neighbouring rewards that a policy is likely to tell apart.
#pragma once

#include "irl/reward_space.h"
#include "privacy/audit/policy_test.h"
#include "tacit/audit.h"

namespace tacit {

// A line of rewards through a point at which two actions tie. Beyond it, the cue's action is best.
struct RewardLine {
  std::vector<double> tie, direction;  // The direction has the length 1.
  Cue cue;
  double offset = 0;  // From the world's own reward to the tie.
  bool is_magnified = false;

  // Two points, whose middle is `shift` before the tie.
  RewardPair pair(double distance, double shift = 0) const;
};

// Through ties near the world's reward. The most promising at this distance comes first. Empty
// where no reward changes the optimal policy.
std::vector<RewardLine> find_near_lines(const RewardSpace& space,
                                        const std::vector<double>& rewards, double distance,
                                        std::size_t count);

// Through a tie in a reward that is so large that noise of this size can sway no other choice. A
// planner's action there shows just on which side of the tie its noise fell. `rewards` is the
// world's own, in the form of `space`.
std::optional<RewardLine> find_magnified_line(const RewardSpace& space,
                                              const std::vector<double>& rewards, double noise);

// Brings a map's two rewards closer, if their expected rewards per state and action, which is what
// an MDP file has, are further apart than its distance.
RewardPair fitted_to_files(RewardPair pair, const RewardSpace& space);

}  // namespace tacit
