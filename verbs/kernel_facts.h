// What each GPU kernel takes of a multiprocessor, at the default settings.
#pragma once

#include "host/base/json.h"

namespace tacit {

// From the device if there is one. Otherwise the registers are what ptxas said at the build, and
// the blocks are worked out for an H100. `source` says which.
Json kernel_facts();

}  // namespace tacit
