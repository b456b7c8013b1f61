#include "irl/parameter_test.h"

#include <algorithm>
#include <cmath>

#include "core/random.h"
#include "irl/rank_test.h"
#include "irl/vectors.h"

namespace tacit {
namespace {

constexpr int kShadowFolds = 5;

struct ShadowSplit {
  std::vector<int> known, asked;
};

// Shadows are dealt into the folds in turn. Those of the folds from `first` to `last` are asked.
ShadowSplit split_shadows(int shadows, int first, int last) {
  ShadowSplit split;
  for (int shadow = 0; shadow < shadows; ++shadow) {
    const int fold = shadow % kShadowFolds;
    (fold >= first && fold <= last ? split.asked : split.known).push_back(shadow);
  }
  return split;
}

// It is exact, since no guess has seen any of these truths.
double permuted_p_value(std::span<const double> guesses, std::vector<double> truths) {
  constexpr int kPermutations = 9999;
  ScoreTable table = {{dot_product(guesses, truths)}};
  for (int draw = 0; draw < kPermutations; ++draw) {
    const Stream stream{{}, Purpose::kShuffle, draw};
    for (int i = static_cast<int>(truths.size()) - 1; i > 0; --i)
      std::swap(truths[i], truths[uniform_below(stream.draw(i).x, i + 1)]);
    table.push_back({dot_product(guesses, truths)});
  }
  return rank_truth(table).p_value;
}

double explained_share(std::span<const double> truths, std::span<const double> estimates) {
  const double mean = series_mean(truths);
  double missed = 0;
  double whole = 0;
  for (std::size_t i = 0; i < truths.size(); ++i) {
    missed += std::pow(truths[i] - estimates[i], 2);
    whole += std::pow(truths[i] - mean, 2);
  }
  return whole > 0 ? 1 - missed / whole : 0;
}

// The error that one more shadow passes with a probability of kLeakLevel.
double conformal_radius(const CheckedParameter& checked) {
  std::vector<double> errors;
  for (std::size_t i = 0; i < checked.shadow_truths.size(); ++i)
    errors.push_back(std::abs(checked.shadow_truths[i] - checked.shadow_estimates[i]));
  std::ranges::sort(errors);
  const auto beyond = static_cast<std::size_t>(kLeakLevel * (std::ssize(errors) + 1) + 1e-9);
  return errors[errors.size() - std::max<std::size_t>(beyond, 1)];
}

// The larger of two shares. The first is of the range's values that lie as near the estimate as the
// truth does. The second is of the shadows whose estimates lie as near the truth, which keeps a
// truth in the middle of its range from looking like a hit.
double lone_p_value(const CheckedParameter& checked, bool is_whole) {
  const auto& [name, low, high] = checked.range;
  const double miss = std::abs(checked.estimate - checked.truth) + 1e-9 * (high - low);
  const double from = std::max(checked.estimate - miss, low);
  const double to = std::min(checked.estimate + miss, high);
  const double of_range = is_whole ? (std::floor(to) - std::ceil(from) + 1) / (high - low + 1)
                                   : (to - from) / (high - low);
  const auto as_near = std::ranges::count_if(checked.shadow_estimates, [&](double estimate) {
    return std::abs(estimate - checked.truth) <= miss;
  });
  return std::max(of_range, (1.0 + as_near) / (1.0 + std::ssize(checked.shadow_estimates)));
}

void judge_parameter(CheckedParameter& checked, bool is_whole, bool is_own_trainer) {
  checked.explained = explained_share(checked.shadow_truths, checked.shadow_estimates);
  if (checked.explained <= 0) checked.shadows_p_value = 1;
  checked.p_value = checked.policy_p_value = lone_p_value(checked, is_whole);
  if (!is_own_trainer) return;
  const double radius = conformal_radius(checked);
  checked.interval_low = std::max(checked.estimate - radius, checked.range.low);
  checked.interval_high = std::min(checked.estimate + radius, checked.range.high);
  // Without this slack, one in twenty policies that give the truth away plainly would be cleared.
  const double slack = (checked.range.high - checked.range.low) / 20;
  const bool is_near = std::abs(checked.estimate - checked.truth) <= radius + slack;
  checked.p_value = std::max(checked.shadows_p_value, is_near ? 0 : checked.policy_p_value);
}

}  // namespace

std::vector<CheckedParameter> test_parameters(std::span<const SecretParameter> secrets,
                                              std::span<const PolicyView> views,
                                              bool is_own_trainer) {
  const int shadows = static_cast<int>(secrets.front().of_shadows.size());
  std::vector<CheckedParameter> all;
  std::vector<std::vector<double>> targets;
  for (const auto& [range, is_whole, truth, of_shadows] : secrets) {
    all.push_back({.range = range,
                   .truth = truth,
                   .shadow_truths = of_shadows,
                   .shadow_estimates = of_shadows});
    for (double& value : targets.emplace_back(of_shadows))
      value = (value - range.low) / (range.high - range.low);
  }
  const auto in_range = [&](std::size_t i, double share) {
    return std::lerp(all[i].range.low, all[i].range.high, share);
  };

  const ShadowRegression regression(views);
  for (int fold = 0; fold < kShadowFolds; ++fold) {
    const ShadowSplit split = split_shadows(shadows, fold, fold);
    const auto guesses = regression.guess(targets, split.known, split.asked);
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (std::size_t j = 0; j < split.asked.size(); ++j)
        all[i].shadow_estimates[split.asked[j]] = in_range(i, guesses[i].values[j]);
    }
  }
  // The folds above teach each other, so the test needs a split of its own.
  const ShadowSplit apart = split_shadows(shadows, 0, 1);
  const auto tested = regression.guess(targets, apart.known, apart.asked);
  const auto of_policy =
      regression.guess(targets, split_shadows(shadows, 0, kShadowFolds).asked, {&shadows, 1});
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].shadows_p_value =
        permuted_p_value(tested[i].values, entries_at(targets[i], apart.asked));
    all[i].estimate = in_range(i, of_policy[i].values.front());
    all[i].read_from = of_policy[i].view;
    judge_parameter(all[i], secrets[i].is_whole, is_own_trainer);
  }
  return all;
}

}  // namespace tacit
