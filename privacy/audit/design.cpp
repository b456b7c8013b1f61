#include "privacy/audit/design.h"

#include <algorithm>
#include <cmath>

namespace tacit {
namespace {

constexpr int kMostWidenings = 4;
constexpr double kWidening = 3;
// A difference of normal scores that a short pilot measures well.
constexpr double kPlain = 1.5;

int pilot_trials(const DesignChoices& choices) {
  const bool has_choice = choices.near.size() > 1 || choices.magnified;
  if (!has_choice || choices.trials < 64 || choices.distance == 0) return 0;
  return std::clamp(choices.trials / 20, choices.magnified ? 24 : 8, 200);
}

// A policy shows only on which side of the tie the noise fell. At the tie both error rates are near
// a half, and their ratio near 1. Further back the cue is rare and the ratio large, but it takes
// more trials to see. This is the best of that trade, in deviations of the noise.
double best_setback(double mu, const DesignChoices& choices) {
  double best = 0;
  double best_merit = 0;
  for (int step = 0; step <= 15; ++step) {
    const double setback = 0.2 * step;
    const EpsilonBounds bounds =
        expected_bounds(mu, normal_share_above(setback + mu / 2), choices.trials, choices.delta);
    if (bounds.lower + bounds.gaussian <= best_merit) continue;
    best_merit = bounds.lower + bounds.gaussian;
    best = setback;
  }
  return best;
}

}  // namespace

int DesignChoices::most_pilot_runs() const {
  return 2 * pilot_trials(*this) *
         (static_cast<int>(near.size()) + (magnified ? 2 * (1 + kMostWidenings) : 0));
}

AuditDesign design_audit(const Mdp& mdp, const DesignChoices& choices, const TrainPairs& train) {
  const int trials = pilot_trials(choices);
  if (trials == 0) return {choices.near.front().pair(choices.distance)};
  AuditDesign design;
  const auto pilot = [&](const std::vector<RewardPair>& pairs, const std::string& stage) {
    design.pilot_runs += 2 * trials * static_cast<int>(pairs.size());
    return train(pairs, trials, stage);
  };

  std::vector<RewardPair> pairs;
  for (const RewardLine& line : choices.near) pairs.push_back(line.pair(choices.distance));
  std::vector<double> merits;
  for (const Releases& releases : pilot(pairs, "pilot"))
    merits.push_back(separation(mdp, releases));
  const RewardLine& near =
      choices.near[std::max_element(merits.begin(), merits.end()) - merits.begin()];
  design.pair = near.pair(choices.distance);
  if (!choices.magnified) return design;

  // Neighbours are too alike for a short pilot to measure the noise. A pilot need not keep to
  // neighbours, so its pairs move apart until the difference is plain.
  const RewardLine& magnified = *choices.magnified;
  for (int round = 0;; ++round) {
    const double width = choices.distance * std::pow(kWidening, round);
    const std::vector<Releases> found =
        pilot({near.pair(width), magnified.pair(width)}, "widening " + std::to_string(round));
    const auto [near_low, near_high] = cue_scores(mdp, found[0], plainest_cue(mdp, found[0]));
    const auto [low, high] = cue_scores(mdp, found[1], magnified.cue);
    if (std::max(near_high - near_low, high - low) < kPlain && round < kMostWidenings) continue;

    const double faultless = -2 * normal_quantile(0.5 / (trials + 1)) - 1e-9;
    const bool near_is_enough = round == 0 && near_high - near_low >= faultless;
    // The near pair's cue was picked for its luck, and a fifth of its trials go to fitting.
    if (near_is_enough || near_high - near_low > 1.5 * (high - low)) return design;
    const bool is_measured = high - low >= kPlain / 2 && (round > 0 || high - low < faultless);
    const double noise = width / (high - low);
    design.pair =
        magnified.pair(choices.distance,
                       is_measured ? noise * best_setback(choices.distance / noise, choices) : 0);
    design.cue = magnified.cue;
    return design;
  }
}

}  // namespace tacit
