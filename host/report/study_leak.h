// The decoy test of tacit check, over the policies of a whole study.
#pragma once

#include "host/report/results.h"
#include "irl/rank_test.h"

namespace tacit {

// A report's other claims rest on one end of a 95% interval, so this one has the same level.
constexpr double kStudyLeakLevel = kLeakLevel / 2;

// The probability that policies made without the rewards would fit as well as these rows' policies.
// NaN if none of the rows has a policy. Throws InputError.
double study_leak_p_value(const Results& results, const Rows& rows);

}  // namespace tacit
