// A feature is a policy's probability of one action in one state. A policy's score is the sum of
// the most telling features, each weighted by the sides' difference over its variance.
#include "privacy/audit/policy_test.h"

#include <algorithm>
#include <cmath>

namespace tacit {
namespace {

using Sides = std::array<std::span<const SeenPolicy>, 2>;

struct Feature {
  int state, action;
  double weight = 0;
  double strength = 0;  // The square of Student's t.
};

double probability_of(const SeenPolicy& seen, int actions, int state, int action) {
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
      for (const SeenPolicy& seen : sides[side]) {
        if (seen.policy.empty()) continue;
        const double probability =
            probability_of(seen, mdp.actions(), feature.state, feature.action);
        count += 1;
        sum += probability;
        squares += probability * probability;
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

AuditScores score_policies(const Mdp& mdp, std::span<const Feature> features, const Sides& sides) {
  std::array<std::vector<double>, 2> scores;
  for (const int side : {0, 1}) {
    for (const SeenPolicy& seen : sides[side]) {
      double& score = scores[side].emplace_back(seen.policy.empty() ? NAN : 0);
      if (seen.policy.empty()) continue;
      for (const Feature& feature : features)
        score +=
            feature.weight * probability_of(seen, mdp.actions(), feature.state, feature.action);
    }
  }
  return AuditScores(std::move(scores));
}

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

// A policy shows a cue where its probability of the cue's action is above this.
constexpr double kShowsCue = 0.5;

AuditScores score_by_cue(const Mdp& mdp, const Releases& releases, Cue cue) {
  const Feature feature{cue.state, cue.action, 1};
  return score_policies(mdp, {&feature, 1}, {releases[0], releases[1]});
}

}  // namespace

AuditBound audit_releases(const Mdp& mdp, const Releases& releases, double delta,
                          std::optional<Cue> cue) {
  if (cue) return score_by_cue(mdp, releases, *cue).bound(kShowsCue, delta);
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
  ThresholdChoice best;
  for (const std::span<const Feature> form : test_forms(features)) {
    const ThresholdChoice choice = score_policies(mdp, form, fifths(1, 2)).best_threshold(delta);
    if (choice.merit <= best.merit) continue;
    best = choice;
    chosen = form;
  }
  return score_policies(mdp, chosen, fifths(2, 5)).bound(best.threshold, delta);
}

std::array<double, 2> cue_scores(const Mdp& mdp, const Releases& releases, Cue cue) {
  const auto [first, second] = score_by_cue(mdp, releases, cue).errors(kShowsCue);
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
