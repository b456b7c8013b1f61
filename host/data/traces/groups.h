// Episodes of one person or device are alike, so they must count as one.
#pragma once

#include "host/data/traces/comparison.h"

namespace tacit {

// Groups each file's episodes by whoever repeats across them, unless a column was asked for. Throws
// InputError if that column has too few groups, or if two columns group the episodes in two ways.
void settle_groups(Comparison& comparison, bool were_asked_for, bool columns_were_chosen);

}  // namespace tacit
