// What an audit does and does not show, in plain words.
#pragma once

#include <string>

#include "privacy/distinguisher.h"

namespace tacit {

struct Claim {
  double epsilon;
  std::string unit;
};

inline bool exceeds_claim(const AuditBound& result, const Claim& claim) {
  return result.epsilon_lower > claim.epsilon;
}

// `rewards` names the two, as in "two rewards at an L2 distance of 1".
std::string audit_verdict(const AuditBound& result, const Claim& claim, const std::string& rewards);

}  // namespace tacit
