// How well a policy fits a reward, by several scores. It is made once and asked about many rewards.
#pragma once

#include <memory>

#include "irl/attack.h"

namespace tacit {

constexpr std::size_t kActionScores = 3;

// It refers to the MDP, and never reads its rewards. Any number of threads may ask at once.
class PolicyFit {
 public:
  PolicyFit(const Mdp& mdp, const SeenPolicy& seen);
  ~PolicyFit();

  // For a table of expected rewards. Higher is a better fit. Three scores are of the actions, and
  // ignore a reward's scale and shaping. One more is of the order among all actions, where a
  // policy shows it. With Q-values the last is the correlation with the rewards that they imply.
  std::vector<double> scores(std::span<const double> table) const;

 private:
  struct Parts;
  std::unique_ptr<const Parts> parts_;
};

}  // namespace tacit
