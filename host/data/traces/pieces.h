// Long traces, and episodes that are pieces of one.
#pragma once

#include "host/data/traces/comparison.h"

namespace tacit {

// Cuts traces at each period, or where a file has too few episodes. Then it joins the pieces of a
// run into groups that are about independent. Throws InputError if a file is too short.
void form_independent_units(Comparison& comparison, std::optional<double> period);

}  // namespace tacit
