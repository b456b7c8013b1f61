// Marks an array in a job's lasting memory that is swept whole at every update. A GPU then keeps it
// out of the L1 cache, where it would push out the small tables that a run looks up.
#pragma once

#include "core/annotations.h"

namespace tacit {

template <class Float>
struct Streamed {
  Float* data;

  TACIT_INLINE Streamed operator+(int offset) const { return {data + offset}; }
};

}  // namespace tacit
