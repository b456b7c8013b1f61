// Spreads a sweep over host threads, the same way for both backends.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "tacit/context.h"

namespace tacit {

using HostWork = std::function<void()>;

// Trains items [begin, end), and returns what is left for the host, such as attacks.
using TrainWave = std::function<std::vector<HostWork>(std::size_t begin, std::size_t end)>;

// Threads that each take a wave through a device. While one plans its wave or collects it, or has
// too few blocks left to fill the card, the launches of the others do.
constexpr int kDeviceFeeders = 3;

// With a wave size of 1 every thread trains, and clears host work first, so little is ever queued.
// With more, kDeviceFeeders extra threads train, and wait when the host's work falls behind.
// Once all threads have stopped, it rethrows the first exception of any.
void run_waves(std::size_t items, int wave_size, int threads, const TrainWave& train);

// Calls body(i) for each i below count.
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
