#include "host/eavesdrop/classify.h"

#include <algorithm>
#include <cmath>

#include "core/key.h"
#include "kernels/dense/classifier.h"

namespace tacit {
namespace {

// The most that goes to the backend at once.
constexpr std::size_t kMaxFloats = std::size_t{1} << 23U;

using Episodes = std::vector<const Trajectories::Episode*>;

// By a hash of the name, so that an episode that is in both files is on one side of the split.
Episodes shuffled_episodes(const Trajectories& file, Key key) {
  std::vector<std::pair<std::uint32_t, const Trajectories::Episode*>> keyed;
  for (const Trajectories::Episode& episode : file.episodes) {
    keyed.emplace_back(KeyHasher().add_key(key).add_text(episode.name).key().low, &episode);
  }
  std::sort(keyed.begin(), keyed.end(), [](const auto& a, const auto& b) {
    return std::tie(a.first, a.second->name) < std::tie(b.first, b.second->name);
  });
  Episodes episodes;
  for (const auto& entry : keyed) episodes.push_back(entry.second);
  return episodes;
}

// Of many, an even spread of at most `limit`.
std::vector<std::size_t> transitions_of(const Episodes& episodes, std::size_t limit) {
  std::vector<std::size_t> all;
  for (const auto* episode : episodes) {
    all.insert(all.end(), episode->transitions.begin(), episode->transitions.end());
  }
  if (all.size() <= limit) return all;
  std::vector<std::size_t> some(limit);
  for (std::size_t i = 0; i < limit; ++i) some[i] = all[i * all.size() / limit];
  return some;
}

// A transition as the net sees it: the state and its change, each scaled by the training data.
class Features {
 public:
  Features(const TwoFiles& files, const std::array<std::vector<std::size_t>, 2>& training)
      : variables_(files[0].variables.size()), means_(size()), scales_(size()) {
    const auto count = static_cast<double>(training[0].size() + training[1].size());
    const auto each_value = [&](auto visit) {
      for (const int side : {0, 1}) {
        for (const std::size_t row : training[side]) {
          for (std::size_t i = 0; i < size(); ++i) visit(i, raw(files[side].row(row), i));
        }
      }
    };
    each_value([&](std::size_t i, double value) { means_[i] += value / count; });
    each_value([&](std::size_t i, double value) {
      scales_[i] += (value - means_[i]) * (value - means_[i]) / count;
    });
    for (std::size_t i = 0; i < size(); ++i) {
      const double deviation = std::sqrt(scales_[i]);
      scales_[i] = deviation > 1e-9 * std::abs(means_[i]) ? 1 / deviation : 0;
    }
  }

  std::size_t size() const { return 2 * variables_; }

  void append(const Trajectories& file, std::span<const std::size_t> rows,
              std::vector<float>& examples) const {
    for (const std::size_t row : rows) {
      for (std::size_t i = 0; i < size(); ++i) {
        const double scaled = (raw(file.row(row), i) - means_[i]) * scales_[i];
        examples.push_back(static_cast<float>(std::clamp(scaled, -30.0, 30.0)));
      }
    }
  }

 private:
  double raw(const double* state, std::size_t i) const {
    return i < variables_ ? state[i] : state[i] - state[i - variables_];
  }

  std::size_t variables_;
  std::vector<double> means_, scales_;
};

}  // namespace

Samples held_out_scores(const TwoFiles& files, std::int64_t seed, Backend& backend,
                        const OnProgress& check) {
  const std::size_t at_once = kMaxFloats / (2 * files[0].variables.size());
  std::array<Episodes, 2> held_out;
  std::array<std::vector<std::size_t>, 2> training;
  for (const int side : {0, 1}) {
    const Episodes all = shuffled_episodes(files[side], key_of(seed));
    const auto split = all.begin() + std::ssize(all) / 3;
    training[side] = transitions_of({all.begin(), split}, at_once);
    held_out[side] = {split, all.end()};
  }
  const Features features(files, training);
  std::vector<float> examples;
  for (const int side : {0, 1}) features.append(files[side], training[side], examples);

  Classifier::Settings settings;
  settings.key = key_of(seed);
  settings.net = Mlp(static_cast<int>(features.size()), Classifier::kHidden, 1, Activation::kRelu);
  settings.first_class = static_cast<int>(training[0].size());
  settings.second_class = static_cast<int>(training[1].size());
  // About twenty passes over the data, which is seldom enough to learn it by heart.
  settings.updates = std::clamp((settings.first_class + settings.second_class) / 3, 300, 40'000);
  // At a higher rate, files that hardly differ leave every unit dead and rare signs unlearnt.
  settings.optimizer = {Optimizer::Rule::kAdam, 5e-4F, settings.updates};
  const std::vector<float> parameters = backend.run<Classifier>({{settings, examples}}, check)[0];
  if (!all_finite(parameters)) throw std::runtime_error("the classifier's training diverged");

  Samples samples;
  for (const int side : {0, 1}) {
    const std::vector<std::size_t> rows = transitions_of(held_out[side], SIZE_MAX);
    std::vector<float> scores;
    for (std::size_t first = 0; first < rows.size(); first += at_once) {
      const auto part = std::span(rows).subspan(first, std::min(at_once, rows.size() - first));
      examples.clear();
      features.append(files[side], part, examples);
      const std::vector<float> logits = backend.run<ClassifierScores>(
          {{{settings.net, static_cast<int>(part.size())}, parameters, examples}}, check)[0];
      scores.insert(scores.end(), logits.begin(), logits.end());
    }
    auto next = scores.begin();
    for (const auto* episode : held_out[side]) {
      samples[side].emplace_back(next, next + std::ssize(episode->transitions));
      next += std::ssize(episode->transitions);
    }
  }
  return samples;
}

}  // namespace tacit
