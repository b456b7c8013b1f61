#include "host/audit/verdict.h"

#include <cmath>

#include <fmt/format.h>

namespace tacit {
namespace {

std::string against_claim(const AuditBound& result, const Claim& claim) {
  if (std::isinf(claim.epsilon)) return "No ε was claimed, so none is exceeded.";
  const std::string stated = fmt::format("the stated ε of {:g}", claim.epsilon);
  if (!exceeds_claim(result, claim)) {
    return "That does not pass " + stated +
           (claim.unit == "reward" ? "."
                                   : ", which has the unit " + claim.unit +
                                         " and promises nothing of the reward in any case.") +
           (result.epsilon_limit <= claim.epsilon ? " With so few trials it could not have." : "");
  }
  if (claim.unit == "reward") {
    return "That passes " + stated + ", which is for rewards: the guarantee is broken.";
  }
  return "That passes " + stated + ", but its unit is " + claim.unit +
         (claim.unit == "none" ? ": it only sets the noise." : ".") +
         " It is the wrong guarantee for rewards; the audit says nothing against it in its own "
         "unit.";
}

}  // namespace

std::string audit_verdict(const AuditBound& result, const Claim& claim,
                          const std::string& rewards) {
  const auto& [first, second] = result.scored;
  std::string text = fmt::format(
      "A test tried to tell {} apart from the policy alone. It erred on {} of {} and {} of {} runs "
      "that it had not seen; guessing errs on half. ",
      rewards, first.errors, first.trials, second.errors, second.trials);
  text += result.epsilon_lower > 0
              ? fmt::format("With 95% confidence, the real ε for the reward is at least {:.2f}. ",
                            std::floor(100 * result.epsilon_lower) / 100)
              : "That shows no ε above 0. ";
  return text + against_claim(result, claim) +
         fmt::format(
             "\nThis is a lower bound, and never a proof of privacy: another pair of rewards, a "
             "better test or the weights may show more, and this many trials can show {:.2f} at "
             "most.",
             result.epsilon_limit);
}

}  // namespace tacit
