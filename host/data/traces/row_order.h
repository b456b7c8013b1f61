// Chooses the clock that orders a recording.
#pragma once

#include "host/data/traces/traces.h"

namespace tacit {

// A date and a time of day first become one clock. Where the traces are to be `cut_by_clock`, a
// calendar outranks `step`. Throws InputError where the order has two readings, or none.
Traces ordered_traces(Recording& recording, bool cut_by_clock);

}  // namespace tacit
