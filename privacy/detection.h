// An eavesdropper who knows both policies, and sees states but no actions. Its test is the ratio of
// the likelihoods, which no other beats (Neyman and Pearson).
#pragma once

#include "privacy/next_state_law.h"
#include "tacit/hide.h"

namespace tacit {

constexpr double kFalseAlarmLevel = 0.05;
constexpr int kDetectionTraces = 10'000;

// By simulation, from the start. When an episode ends, it watches the next. The threshold is set on
// traces of the reference, and the false alarms are counted on others. `steps` is in rising order.
std::vector<Detection> detection_rates(const Mdp& mdp, const NextStateLaw& own,
                                       const NextStateLaw& reference, std::span<const int> steps);

}  // namespace tacit
