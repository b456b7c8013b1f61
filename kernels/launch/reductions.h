// A histogram, on whichever Thrust system `policy` selects.
#pragma once

#include <thrust/iterator/constant_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include "kernels/kernel.h"

namespace tacit {

// Sorts, then counts runs. A dense histogram would mostly hold zeros.
// `allocate(n)` gives n integers that `policy` can reach, and `fetch(first, n)` brings them to
// the host.
template <class Policy, class Allocate, class Fetch>
Histogram histogram_with(const Policy& policy, std::int32_t* keys, std::size_t count,
                         const Allocate& allocate, const Fetch& fetch) {
  thrust::sort(policy, keys, keys + count);
  const auto bins = static_cast<std::size_t>(thrust::unique_count(policy, keys, keys + count));
  std::int32_t* distinct = allocate(2 * bins);
  std::int32_t* counts = distinct + bins;
  thrust::reduce_by_key(policy, keys, keys + count, thrust::make_constant_iterator(1), distinct,
                        counts);
  return {fetch(distinct, bins), fetch(counts, bins)};
}

}  // namespace tacit
