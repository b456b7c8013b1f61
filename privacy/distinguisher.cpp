// A feature is the chance that a policy gives to one action in one state. A test weighs the most
// telling features by their difference over their variance, and compares the sum with a threshold.
#include "privacy/distinguisher.h"

#include <algorithm>
#include <cmath>

namespace tacit {
namespace {

using Sides = std::array<std::span<const Observation>, 2>;

struct Feature {
  int state, action;
  double weight = 0;
  double strength = 0;  // The square of Student's t.
};

double chance_of(const Observation& seen, int actions, int state, int action) {
  if (!seen.probabilities.empty()) return seen.probabilities[state * actions + action];
  return seen.policy[state] == action ? 1 : 0;
}

// The strongest first. The second side scores higher.
std::vector<Feature> rank_features(const Mdp& mdp, const Sides& sides) {
  std::vector<Feature> features;
  for (int row = 0; row < mdp.states() * mdp.actions(); ++row) {
    Feature feature{row / mdp.actions(), row % mdp.actions()};
    if (mdp.is_terminal(feature.state)) continue;
    double difference = 0;
    double variance = 0;
    double fewest = HUGE_VAL;
    for (const int side : {0, 1}) {
      double count = 0;
      double sum = 0;
      double squares = 0;
      for (const Observation& seen : sides[side]) {
        if (seen.policy.empty()) continue;
        const double chance = chance_of(seen, mdp.actions(), feature.state, feature.action);
        count += 1;
        sum += chance;
        squares += chance * chance;
      }
      if (count == 0) return {};
      difference = sum / count - difference;
      variance += std::max(squares - sum * sum / count, 0.0) / count / 2;
      fewest = std::min(fewest, count);
    }
    if (std::abs(difference) < 1e-12) continue;
    // A feature that never varied in so few runs may still vary.
    variance += difference * difference / fewest;
    feature.weight = difference / variance;
    feature.strength = fewest / 2 * difference * feature.weight;
    features.push_back(feature);
  }
  std::stable_sort(features.begin(), features.end(),
                   [](const Feature& a, const Feature& b) { return a.strength > b.strength; });
  return features;
}

// Each side's scores in rising order, without its failed runs.
struct Scores {
  std::array<std::vector<double>, 2> sorted;
  std::array<int, 2> runs{};

  Scores(const Mdp& mdp, std::span<const Feature> features, const Sides& sides) {
    for (const int side : {0, 1}) {
      runs[side] = static_cast<int>(sides[side].size());
      for (const Observation& seen : sides[side]) {
        if (seen.policy.empty()) continue;
        double& score = sorted[side].emplace_back(0);
        for (const Feature& feature : features) {
          score += feature.weight * chance_of(seen, mdp.actions(), feature.state, feature.action);
        }
      }
      std::sort(sorted[side].begin(), sorted[side].end());
    }
  }

  // A score above the threshold names the second side.
  std::array<ErrorCount, 2> errors(double threshold) const {
    const auto above = [&](int side) {
      return static_cast<int>(sorted[side].end() - std::upper_bound(sorted[side].begin(),
                                                                    sorted[side].end(), threshold));
    };
    return {ErrorCount{runs[0] - static_cast<int>(sorted[0].size()) + above(0), runs[0]},
            ErrorCount{runs[1] - above(1), runs[1]}};
  }

  // Halfway between neighbouring scores. Of many, those at the ends are kept closest together.
  std::vector<double> thresholds() const {
    std::vector<double> all = sorted[0];
    all.insert(all.end(), sorted[1].begin(), sorted[1].end());
    std::sort(all.begin(), all.end());
    all.erase(std::unique(all.begin(), all.end()), all.end());
    std::vector<double> between;
    for (std::size_t i = 1; i < all.size(); i += 1 + std::min(i, all.size() - i) / 32) {
      between.push_back((all[i - 1] + all[i]) / 2);
    }
    return between;
  }
};

// Each of the strongest features alone, and then ever more of them together.
std::vector<std::span<const Feature>> test_forms(std::span<const Feature> features) {
  std::vector<std::span<const Feature>> forms;
  for (std::size_t i = 0; i < std::min<std::size_t>(features.size(), 4); ++i) {
    forms.push_back(features.subspan(i, 1));
  }
  for (std::size_t count = 2; count < 2 * features.size() && count <= 1024; count *= 2) {
    forms.push_back(features.first(std::min(count, features.size())));
  }
  return forms;
}

AuditBound bound_of(const std::array<ErrorCount, 2>& scored, double delta) {
  return {scored, epsilon_bounds(scored[0], scored[1], delta),
          epsilon_bounds({0, scored[0].trials}, {0, scored[1].trials}, delta).lower};
}

std::array<ErrorCount, 2> cue_errors(const Mdp& mdp, const Releases& releases, Cue cue) {
  const Feature feature{cue.state, cue.action, 1};
  return Scores(mdp, {&feature, 1}, {releases[0], releases[1]}).errors(0.5);
}

}  // namespace

AuditBound audit_releases(const Mdp& mdp, const Releases& releases, double delta,
                          std::optional<Cue> cue) {
  if (cue) return bound_of(cue_errors(mdp, releases, *cue), delta);
  const auto fifths = [&](std::size_t begin, std::size_t end) {
    Sides sides;
    for (const int side : {0, 1}) {
      const std::size_t first = releases[side].size() * begin / 5;
      sides[side] =
          std::span(releases[side]).subspan(first, releases[side].size() * end / 5 - first);
    }
    return sides;
  };
  const std::vector<Feature> features = rank_features(mdp, fifths(0, 1));

  std::span<const Feature> chosen;
  double chosen_threshold = 0;
  std::pair<double, double> best{-1, 0};
  for (const std::span<const Feature> form : test_forms(features)) {
    const Scores scores(mdp, form, fifths(1, 2));
    for (const double threshold : scores.thresholds()) {
      const auto [first, second] = scores.errors(threshold);
      // Where so few runs show nothing, the fewest errors decide.
      const std::pair<double, double> merit{rough_epsilon_bound(first, second, delta),
                                            -first.errors - second.errors};
      if (merit <= best) continue;
      best = merit;
      chosen = form;
      chosen_threshold = threshold;
    }
  }

  return bound_of(Scores(mdp, chosen, fifths(2, 5)).errors(chosen_threshold), delta);
}

std::array<double, 2> cue_scores(const Mdp& mdp, const Releases& releases, Cue cue) {
  const auto [first, second] = cue_errors(mdp, releases, cue);
  const auto score = [](ErrorCount count) {
    return normal_quantile((count.errors + 0.5) / (count.trials + 1));
  };
  return {score(first), -score(second)};
}

Cue plainest_cue(const Mdp& mdp, const Releases& releases) {
  for (const Feature& feature : rank_features(mdp, {releases[0], releases[1]})) {
    if (feature.weight > 0) return {feature.state, feature.action};
  }
  return {};
}

double separation(const Mdp& mdp, const Releases& releases) {
  const std::vector<Feature> features = rank_features(mdp, {releases[0], releases[1]});
  double total = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(features.size(), 4); ++i) {
    total += features[i].strength;
  }
  return total;
}

}  // namespace tacit
