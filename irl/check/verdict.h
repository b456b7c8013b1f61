// What a check found, in one sentence.
#pragma once

#include "irl/check/attacks.h"
#include "irl/check/decoy_test.h"

namespace tacit {

const char* verdict_of(const DecoyOutcome& outcome);

// `closest` may be null.
std::string check_summary(const DecoyOutcome& outcome, const Decoys& decoys,
                          const AttackOutcome* closest);

}  // namespace tacit
