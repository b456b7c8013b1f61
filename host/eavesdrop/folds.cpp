#include "host/eavesdrop/folds.h"

#include <algorithm>
#include <map>

#include "core/key.h"

namespace tacit {
namespace {

using UnitsByFile = std::array<std::vector<Unit>, 2>;

// A unit that is in both files is in one fold in both.
void deal_by_name(const UnitsByFile& units, Key key, Deal& folds) {
  std::map<std::string, std::array<const Unit*, 2>> by_name;
  for (const int side : {0, 1}) {
    for (const Unit& unit : units[side]) by_name[unit.front()->unit()][side] = &unit;
  }
  // Those of both files go first, while both files are due at the same fold.
  std::multimap<std::pair<bool, std::uint32_t>, std::array<const Unit*, 2>> order;
  for (const auto& [name, both] : by_name) {
    order.emplace(std::pair(both[0] == nullptr || both[1] == nullptr,
                            KeyHasher().add_key(key).add_text(name).key().low),
                  both);
  }
  std::array<std::size_t, 2> dealt{};
  for (const auto& [place, both] : order) {
    for (const int side : {0, 1}) {
      if (both[side] != nullptr)
        folds[dealt[side]++ % folds.size()].units[side].push_back(*both[side]);
    }
  }
}

void deal_in_order(const UnitsByFile& units, Deal& folds) {
  for (const int side : {0, 1}) {
    for (std::size_t i = 0; i < units[side].size(); ++i)
      folds[i * folds.size() / units[side].size()].units[side].push_back(units[side][i]);
  }
}

// Each has a week of days or more.
std::vector<Unit> turns_of(const Episodes& run) {
  const std::size_t count = run.episodes.size();
  std::vector<Unit> turns(kFolds * std::clamp<std::size_t>(count / 7 / kFolds, 1, 24));
  for (std::size_t i = 0; i < count; ++i)
    turns[i * turns.size() / count].push_back(&run.episodes[i]);
  return turns;
}

void name_teachers(Deal& folds) {
  for (std::size_t i = 0; i < folds.size(); ++i) {
    if (folds.size() == kFolds) {
      // The even folds teach the odd ones and the reverse, so a round takes two trainings.
      folds[i].teachers = {1 - i % 2, 3 - i % 2};
      folds[i].chooser = (i + 2) % kFolds;
    } else {
      folds[i].chooser = (i + 1) % folds.size();
      folds[i].teachers = {folds[i].chooser};
    }
  }
}

}  // namespace

Deal deal_apart(const Comparison& comparison, Key key) {
  const UnitsByFile units = {units_of(comparison.files[0]), units_of(comparison.files[1])};
  Deal folds(std::min({kFolds, units[0].size(), units[1].size()}));
  if (comparison.is_chained()) {
    deal_in_order(units, folds);
  } else {
    deal_by_name(units, key, folds);
  }
  name_teachers(folds);
  return folds;
}

std::optional<Deal> deal_in_turns(const Comparison& comparison) {
  if (!comparison.is_chained()) return std::nullopt;
  Deal folds(kFolds);
  bool has_more_turns = false;
  for (const int side : {0, 1}) {
    const Episodes& file = comparison.files[side];
    if (file.episodes.size() < kFolds) return std::nullopt;
    const std::vector<Unit> units = comparison.is_run[side] ? turns_of(file) : units_of(file);
    if (units.size() < kFolds) return std::nullopt;
    has_more_turns = has_more_turns || (comparison.is_run[side] && units.size() > kFolds);
    for (std::size_t i = 0; i < units.size(); ++i)
      folds[i % kFolds].units[side].push_back(units[i]);
  }
  if (!has_more_turns) return std::nullopt;
  name_teachers(folds);
  return folds;
}

}  // namespace tacit
