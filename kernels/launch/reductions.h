// Sums and histograms over a job's memory, on whichever Thrust system `policy` selects.
#pragma once

#include <thrust/iterator/constant_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include "kernels/launch/kernel.h"

namespace tacit {

// The order of additions depends only on the count and the device, so the bits repeat.
template <class Policy>
double sum_with(const Policy& policy, const float* values, std::size_t count) {
  return thrust::reduce(policy, values, values + count, 0.0);
}

// Sorts, then counts runs. A dense histogram would mostly hold zeros.
// `allocate(n)` gives n integers that `policy` and `port` can both reach.
template <class Policy, class Allocate>
Histogram histogram_with(const Policy& policy, Port& port, std::int32_t* keys, std::size_t count,
                         Allocate allocate) {
  thrust::sort(policy, keys, keys + count);
  const auto bins = static_cast<std::size_t>(thrust::unique_count(policy, keys, keys + count));
  std::int32_t* distinct = allocate(2 * bins);
  std::int32_t* counts = distinct + bins;
  thrust::reduce_by_key(policy, keys, keys + count, thrust::make_constant_iterator(1), distinct,
                        counts);
  return {port.read(distinct, bins), port.read(counts, bins)};
}

}  // namespace tacit
