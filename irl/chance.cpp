#include "irl/chance.h"

#include <algorithm>
#include <cmath>

#include "envs/planning.h"
#include "irl/distances.h"

namespace tacit {

double shuffled_correlation(const Mdp& dynamics, std::span<const double> truth,
                            const Attack& attack, const AttackOptions& options, Key key,
                            int shuffle) {
  // std::shuffle would give another order with each standard library.
  std::vector<double> reward(truth.begin(), truth.end());
  const Stream stream{key, Purpose::kShuffle, shuffle};
  for (int last = dynamics.states() - 1; last > 0; --last) {
    std::swap(reward[last], reward[uniform_below(stream.draw(last).x, last + 1)]);
  }
  const Policy policy = value_iteration(dynamics.with_state_rewards(reward)).policy;
  const Recovery recovery = attack.run(dynamics, policy, options);
  return recovery.usable() ? correlation(truth, recovery.reward) : std::nan("");
}

double chance_level(std::span<const double> shuffled) {
  double sum = 0;
  int scored = 0;
  for (const double score : shuffled) {
    if (std::isnan(score)) continue;
    sum += score;
    ++scored;
  }
  return scored > 0 ? sum / scored : std::nan("");
}

double p_value(std::span<const double> shuffled, double observed) {
  if (std::isnan(observed)) return observed;
  const auto as_high = std::count_if(shuffled.begin(), shuffled.end(),
                                     [&](double score) { return score >= observed - 1e-12; });
  return static_cast<double>(1 + as_high) / static_cast<double>(1 + shuffled.size());
}

}  // namespace tacit
