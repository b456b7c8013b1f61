#include "irl/check/verdict.h"

#include <cmath>

#include <fmt/format.h>

namespace tacit {

const char* verdict_of(const DecoyOutcome& outcome) {
  if (outcome.leaks()) return "leaks";
  return outcome.decoys < kLeastDraws ? "too-few-decoys" : "no-evidence";
}

std::string check_summary(const DecoyOutcome& outcome, const Decoys& decoys,
                          const AttackOutcome* closest) {
  const std::string rank = fmt::format(
      "the true reward ranks {} of {} among its decoys{} (p = {:.2g})", outcome.among_decoys.rank,
      outcome.decoys + 1,
      std::isnan(outcome.blind_p_value) ? "" : ", and policies that never saw it seldom do as well",
      outcome.p_value());
  if (decoys.draws_weights() && !outcome.exact_recovery && outcome.decoys >= kLeastDraws) {
    return fmt::format(
        "{}: by their fit to this policy, the true weights rank {} of {} among weights from the "
        "ranges (p = {:.2g}).{}",
        outcome.leaks() ? "The weights leak"
                        : "There is no evidence of a leak, which is no proof of privacy",
        outcome.among_decoys.rank, outcome.decoys + 1, outcome.p_value(),
        outcome.leaks() ? "" : " It may still rule out a part of the ranges.");
  }
  if (outcome.exact_recovery) {
    return "The reward leaks: these Q-values give it back all but exactly" +
           (outcome.p_value() <= kLeakLevel ? ", and " + rank : "") + ".";
  }
  if (outcome.leaks()) {
    std::string rebuilt;
    if (closest != nullptr && closest->scores.correlation > closest->scores.chance_correlation) {
      rebuilt = fmt::format(
          "; the attack {} rebuilds it with a correlation of {:.2f}, where chance gives {:.2f}",
          closest->scores.attack, closest->scores.correlation,
          std::round(100 * closest->scores.chance_correlation) / 100 + 0.0);
    }
    return "The reward leaks: by its fit to this policy, " + rank + rebuilt + ".";
  }
  if (outcome.is_shortest_way) {
    return fmt::format(
        "There is no evidence of a leak, which is no proof of privacy: this policy fits the true "
        "reward better than it fits decoys, but it takes the shortest way to an ending, which "
        "can be found without the reward (p = {:.2g}).",
        outcome.p_value());
  }
  if (outcome.blind_p_value > kLeakLevel) {
    return fmt::format(
        "There is no evidence of a leak, which is no proof of privacy: this policy fits the true "
        "reward better than it fits decoys, but so do policies that never saw it (p = {:.2g}).",
        outcome.p_value());
  }
  if (outcome.decoys >= kLeastDraws) {
    return "There is no evidence of a leak, which is no proof of privacy: by its fit to this "
           "policy, " +
           rank + ".";
  }
  if (outcome.decoys == 0) {
    return "There are too few decoys for a verdict: this reward is the same however it is "
           "shuffled, so only its values could be secret.";
  }
  return fmt::format(
      "There are too few decoys for a verdict: by its fit to this policy, {}, and a p-value of "
      "{} takes {}, {}.",
      rank, kLeakLevel, kLeastDraws + 1,
      decoys.arrangements() > kLeastDraws ? "so raise --decoys"
                                          : "which is more ways than this reward can be shuffled");
}

}  // namespace tacit
