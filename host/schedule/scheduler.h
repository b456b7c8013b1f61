// Spreads a sweep over host threads, the same way for both backends.
#pragma once

#include <functional>
#include <vector>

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

// The cores that this process may use.
int available_threads();

}  // namespace tacit
