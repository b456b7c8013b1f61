#include "privacy/audit/verdict.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>

#include "privacy/gaussian.h"

namespace tacit {
namespace {

double rounded_down(double bound) { return std::floor(100 * bound) / 100; }

std::string against_claim(const AuditBound& result, const Claim& claim) {
  if (std::isinf(claim.epsilon)) return "No ε was claimed, so none is exceeded.";
  const std::string stated = fmt::format("the stated ε of {:g}", claim.epsilon);
  if (!exceeds_claim(result, claim) && claim.unit != "reward") {
    return "The audit found no more than " + stated + ", which has the unit " + claim.unit +
           " and promises nothing of the reward in any case.";
  }
  if (!exceeds_claim(result, claim) && result.epsilon.gaussian > claim.epsilon) {
    return "The bound for any noise is within " + stated +
           ", and the Gaussian one is not. If the trainer's noise is Gaussian, which --gaussian "
           "declares, the guarantee is broken.";
  }
  if (!exceeds_claim(result, claim))
    return "The audit found no violation of " + stated + ", which is no proof that it holds.";
  if (claim.unit == "reward") {
    return "The leak exceeds " + stated + ": the guarantee is broken." +
           (result.epsilon.lower > claim.epsilon
                ? ""
                : " This rests on the Gaussian bound alone, and so on the noise being Gaussian.");
  }
  return "The leak exceeds " + stated + ", but its unit is " + claim.unit +
         (claim.unit == "none" ? ": it only sets the noise." : ".") +
         " It is the wrong guarantee for rewards; the audit says nothing against it in its own "
         "unit.";
}

std::string limits_in_words(const AuditBound& result, const Claim& claim) {
  std::string limit = fmt::format(
      "These are lower bounds: other rewards, a better test or the weights may show more. Even "
      "without an error, so many trials show {:.2f} at most.",
      result.epsilon_limit);
  const EpsilonBounds reach = reach_of(result, claim);
  if (std::isnan(reach.lower)) return limit;
  return limit +
         fmt::format(
             " Of Gaussian noise whose real ε is exactly {:g}, this design would show about "
             "{:.2f}, and {:.2f} by the Gaussian bound.",
             claim.epsilon, reach.lower, reach.gaussian);
}

}  // namespace

// Such a mechanism's cue would be about as common as the one that was seen.
EpsilonBounds reach_of(const AuditBound& result, const Claim& claim) {
  if (std::isinf(claim.epsilon)) return {NAN, NAN};
  double mu = 0;
  try {
    mu = claim.share_of_sensitivity / gaussian_sigma(claim.epsilon, claim.delta);
  } catch (const std::domain_error&) {
    return {NAN, NAN};
  }
  const auto& [first, second] = result.scored;
  const double named_second =
      (first.errors + second.trials - second.errors + 0.5) / (first.trials + second.trials + 1);
  const double alarms = normal_share_above(mu / 2 - normal_quantile(named_second));
  return expected_bounds(mu, std::clamp(alarms, 1e-12, 1 - 1e-12),
                         std::min(first.trials, second.trials), claim.delta);
}

std::string audit_verdict(const AuditBound& result, const Claim& claim, const std::string& rewards,
                          const std::string& remarks) {
  const auto& [first, second] = result.scored;
  std::string text = fmt::format(
      "A test tried to tell {} apart from the policy alone. It named the second reward for {} of "
      "{} policies trained on it, and for {} of {} trained on the first; a test that guesses has "
      "equal shares. ",
      rewards, second.trials - second.errors, second.trials, first.errors, first.trials);
  text += result.epsilon.lower > 0
              ? fmt::format(
                    "With 95% confidence, the real ε for the reward is at least {:.2f}, and "
                    "at least {:.2f} if the noise is Gaussian.",
                    rounded_down(result.epsilon.lower), rounded_down(result.epsilon.gaussian))
              : "That shows no ε above 0.";
  return text + "\n" + limits_in_words(result, claim) + "\n" + remarks +
         against_claim(result, claim);
}

}  // namespace tacit
