// The page of tacit check: the verdict, and the true reward beside the recovered one.
#pragma once

#include "host/worlds/finite_world.h"
#include "irl/check/attacks.h"

namespace tacit {

// `closest` may be null.
std::string check_page(const FiniteWorld& world, const Decoys& decoys, const CheckResult& result,
                       const AttackOutcome* closest);

}  // namespace tacit
