#include "host/data/traces/comparison.h"

#include <unordered_map>

namespace tacit {

std::string Comparison::typed_name(const std::string& column) const {
  for (const Trajectories& file : files) {
    if (file.typed_names.contains(column)) return file.typed_names.at(column);
  }
  return column;
}

std::vector<Unit> units_of(const Episodes& file) {
  std::unordered_map<std::string_view, std::size_t> places;
  std::vector<Unit> units;
  for (const Trajectories::Episode& episode : file.episodes) {
    const auto [found, is_new] = places.try_emplace(episode.unit(), units.size());
    if (is_new) units.emplace_back();
    units[found->second].push_back(&episode);
  }
  return units;
}

}  // namespace tacit
