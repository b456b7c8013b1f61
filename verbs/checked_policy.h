// The policy of check --env and --logs, from a file, from memory or as a function.
#pragma once

#include "host/studies/control/policy.h"
#include "tacit/shadows.h"

namespace tacit {

struct CheckedPolicy {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  std::string place;    // For messages.
  PolicyFunction function;
  Json about = Json::object();  // The metadata of tacit's weights.
  // Only if it takes a world's observations as they are.
  std::optional<PlainNet> net = {};
  std::vector<std::string> columns = {};  // Of a policy with features.

  // Empty without one.
  Json certificate() const { return about.value("certificate", Json::object()); }
};

// Throws InputError.
CheckedPolicy open_policy(const NetPolicy& given);

}  // namespace tacit
