#include "host/eavesdrop/classify.h"

#include <algorithm>
#include <map>

#include "core/key.h"
#include "host/eavesdrop/features.h"
#include "kernels/dense/classifier.h"

namespace tacit {
namespace {

// The most that goes to the backend at once.
constexpr std::size_t kMaxFloats = std::size_t{1} << 23U;

struct Split {
  std::array<std::vector<Unit>, 2> training, held_out;
};

// By a hash of the name. A unit that is in both files is on one side of the split in both.
Split split_units(const Comparison& comparison, Key key) {
  const std::array units = {units_of(comparison.files[0]), units_of(comparison.files[1])};
  std::map<std::string, std::array<const Unit*, 2>> by_name;
  for (const int side : {0, 1}) {
    for (const Unit& unit : units[side]) by_name[unit.front()->unit()][side] = &unit;
  }
  // Those of both files go first, while both still have room.
  std::multimap<std::pair<bool, std::uint32_t>, std::array<const Unit*, 2>> order;
  for (const auto& [name, both] : by_name) {
    order.emplace(std::pair(both[0] == nullptr || both[1] == nullptr,
                            KeyHasher().add_key(key).add_text(name).key().low),
                  both);
  }
  Split split;
  for (const auto& [place, both] : order) {
    bool trains = true;
    for (const int side : {0, 1})
      trains =
          trains && (both[side] == nullptr || split.training[side].size() < units[side].size() / 3);
    for (const int side : {0, 1}) {
      if (both[side] != nullptr)
        (trains ? split.training : split.held_out)[side].push_back(*both[side]);
    }
  }
  return split;
}

Split split_in_order(const Comparison& comparison) {
  Split split;
  for (const int side : {0, 1}) {
    const std::vector<Unit> units = units_of(comparison.files[side]);
    const auto third = units.begin() + std::ssize(units) / 3;
    split.training[side] = {units.begin(), third};
    split.held_out[side] = {third, units.end()};
  }
  return split;
}

// Of many, an even spread of at most `limit`.
Sightings sightings_of(const std::vector<Unit>& units, std::size_t limit) {
  Sightings all;
  for (const Unit& unit : units) {
    for (const Trajectories::Episode* episode : unit) {
      for (std::size_t place = 0; place < episode->transitions.size(); ++place)
        all.push_back({episode, place});
    }
  }
  if (all.size() <= limit) return all;
  Sightings some(limit);
  for (std::size_t i = 0; i < limit; ++i) some[i] = all[i * all.size() / limit];
  return some;
}

}  // namespace

std::array<GroupScores, 2> held_out_scores(const Comparison& comparison, std::int64_t seed,
                                           Backend& backend, const OnProgress& check) {
  const std::size_t at_once = kMaxFloats / Features::size_for(comparison);
  const Split split =
      comparison.is_chained ? split_in_order(comparison) : split_units(comparison, key_of(seed));
  const std::array training = {sightings_of(split.training[0], at_once),
                               sightings_of(split.training[1], at_once)};
  const Features features(comparison, training);
  std::vector<float> examples;
  for (const int side : {0, 1}) features.append(side, training[side], examples);

  Classifier::Settings settings;
  settings.key = key_of(seed);
  settings.net = Mlp(static_cast<int>(features.size()), Classifier::kHidden, 1, Activation::kRelu);
  settings.first_class = static_cast<int>(training[0].size());
  settings.second_class = static_cast<int>(training[1].size());
  // About twenty passes over the data, which is seldom enough to learn it by heart.
  settings.updates = std::clamp((settings.first_class + settings.second_class) / 3, 600, 40'000);
  // At a higher rate, files that hardly differ leave every unit dead and rare signs unlearnt.
  settings.optimizer = {Optimizer::Rule::kAdam, 5e-4F, settings.updates};
  const std::vector<float> parameters = backend.run<Classifier>({{settings, examples}}, check)[0];
  if (!all_finite(parameters)) throw std::runtime_error("the classifier's training diverged");

  std::array<GroupScores, 2> samples;
  for (const int side : {0, 1}) {
    const Sightings rows = sightings_of(split.held_out[side], SIZE_MAX);
    std::vector<float> scores;
    for (std::size_t first = 0; first < rows.size(); first += at_once) {
      const auto part = std::span(rows).subspan(first, std::min(at_once, rows.size() - first));
      examples.clear();
      features.append(side, part, examples);
      const std::vector<float> logits = backend.run<ClassifierScores>(
          {{{settings.net, static_cast<int>(part.size())}, parameters, examples}}, check)[0];
      scores.insert(scores.end(), logits.begin(), logits.end());
    }
    auto next = scores.begin();
    for (const Unit& unit : split.held_out[side]) {
      EpisodeScores& own = samples[side].emplace_back();
      for (const Trajectories::Episode* episode : unit) {
        own.emplace_back(next, next + std::ssize(episode->transitions));
        next += std::ssize(episode->transitions);
      }
    }
  }
  return samples;
}

}  // namespace tacit
