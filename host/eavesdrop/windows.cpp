#include "host/eavesdrop/windows.h"

#include <algorithm>

#include "core/random.h"

namespace tacit {

Windows windows_of(std::span<const Unit> units, int length, std::size_t limit) {
  const auto length_in = [&](const Trajectories::Episode* episode) -> std::size_t {
    return length == kWholeEpisodes ? episode->transitions.size() : length;
  };
  std::size_t total = 0;
  for (const Unit& unit : units) {
    for (const auto* episode : unit) total += episode->transitions.size() / length_in(episode);
  }
  const std::size_t wanted = std::min(total, limit);
  // At random within its share, since a fixed stride could meet the same hour of every day.
  const auto number_of = [&](std::size_t pick) -> std::size_t {
    if (wanted == total) return pick;
    const std::size_t low = pick * total / wanted;
    const Stream stream{{}, Purpose::kShuffle, 0};
    return low + stream.draw(static_cast<int>(pick)).x % ((pick + 1) * total / wanted - low);
  };
  Windows windows;
  windows.reserve(wanted);
  std::size_t passed = 0;
  for (std::uint32_t unit = 0; unit < units.size(); ++unit) {
    for (const auto* episode : units[unit]) {
      const std::size_t size = length_in(episode);
      const std::size_t count = episode->transitions.size() / size;
      while (windows.size() < wanted) {
        const std::size_t place = number_of(windows.size()) - passed;
        if (place >= count) break;
        windows.push_back({episode, static_cast<std::uint32_t>(place * size),
                           static_cast<std::uint32_t>(size), unit});
      }
      passed += count;
    }
  }
  return windows;
}

}  // namespace tacit
