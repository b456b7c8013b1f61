// The page of tacit check: the verdict, and the true reward beside the recovered one.
#pragma once

#include "host/check/attacks.h"
#include "host/reward/world.h"

namespace tacit {

// `closest` may be null.
std::string check_page(const FiniteWorld& world, const Decoys& decoys, const CheckResult& result,
                       const AttackOutcome* closest);

}  // namespace tacit
