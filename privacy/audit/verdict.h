// What an audit does and does not show, in plain words.
#pragma once

#include <string>

#include "privacy/distinguisher.h"

namespace tacit {

struct Claim {
  double epsilon;
  double delta;
  std::string unit;
  // Only then does the Gaussian bound count. Other noise, such as Laplace's, can pass it and be
  // sound.
  bool is_gaussian;
  double share_of_sensitivity = 1;  // How far apart the two rewards are.
};

inline bool exceeds_claim(const AuditBound& result, const Claim& claim) {
  return result.epsilon.lower > claim.epsilon ||
         (claim.is_gaussian && result.epsilon.gaussian > claim.epsilon);
}

// What this design and these trials would show, typically, of a Gaussian mechanism that spends the
// whole claim on the pair. NaN where nothing is claimed, or no such noise exists.
EpsilonBounds reach_of(const AuditBound& result, const Claim& claim);

// `rewards` names the two, as in "two rewards at an L2 distance of 1". `remarks` go before the
// conclusion.
std::string audit_verdict(const AuditBound& result, const Claim& claim, const std::string& rewards,
                          const std::string& remarks);

}  // namespace tacit
