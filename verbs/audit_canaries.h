// The part of `tacit audit` that plants canaries, and needs no finite world.
#pragma once

#include <algorithm>

#include "verbs/verb.h"

namespace tacit {

constexpr std::array kCanaryMethods = {"actor-critic-dp", "logs", "parameter-noise"};

inline bool takes_canaries(const Json& method) {
  return std::ranges::any_of(kCanaryMethods, [&](const char* name) { return method == name; });
}

// For one of those methods, or for --scores.
Answer run_canary_audit(Arguments& given, const Context& context);

}  // namespace tacit
