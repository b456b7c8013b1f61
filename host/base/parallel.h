// Spreads work over host threads.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "tacit/context.h"

namespace tacit {

// Calls body(i) for each i below count. An exception keeps further calls from starting, and is
// thrown again once all threads have stopped.
void run_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& body);

// Calls make(i) for each i below count on any thread, and use(i, result) in order on this one.
// Memory holds a few results for each thread.
template <class Make, class Use>
void map_in_order(std::size_t count, int threads, Make make, Use use) {
  constexpr std::size_t kResultsPerThread = 32;
  std::vector<decltype(make(count))> results(std::min(count, kResultsPerThread * threads));
  for (std::size_t first = 0; first < count; first += results.size()) {
    const std::size_t size = std::min(results.size(), count - first);
    run_parallel(size, threads, [&](std::size_t i) { results[i] = make(first + i); });
    for (std::size_t i = 0; i < size; ++i) use(first + i, results[i]);
  }
}

// As the caller asked, or else the cores that this process may use.
int thread_count(const Context& context);

}  // namespace tacit
