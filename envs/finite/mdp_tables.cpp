#include "envs/finite/mdp_tables.h"

#include <algorithm>
#include <limits>

namespace tacit {

PackedMdp::PackedMdp(const Mdp& mdp) {
  double surprises = 0;
  const auto add_row = [&](std::span<const Successor> row) {
    row_starts.push_back(static_cast<std::int32_t>(next.size()));
    // The likeliest outcome goes first, so that most walks end at once.
    std::vector<Successor> outcomes(row.begin(), row.end());
    std::stable_sort(outcomes.begin(), outcomes.end(), [](const Successor& a, const Successor& b) {
      return a.probability > b.probability;
    });
    constexpr std::uint32_t kLargestWord = std::numeric_limits<std::uint32_t>::max();
    double cumulative = 0;
    for (const Successor& outcome : outcomes) {
      cumulative = std::min(cumulative + outcome.probability, 1.0);
      thresholds.push_back(static_cast<std::uint32_t>(cumulative * kLargestWord));
      next.push_back(mdp.is_terminal(outcome.next) ? ~outcome.next : outcome.next);
      rewards.push_back(static_cast<float>(outcome.reward));
    }
    heads.emplace_back();
    if (outcomes.empty()) return;
    thresholds.back() = kLargestWord;
    const std::int32_t first = row_starts.back();
    heads.back() = {thresholds[first], next[first], rewards[first], first};
    surprises += 1 - outcomes.front().probability;
  };

  std::vector<Successor> starts;
  for (int state = 0; state < mdp.states(); ++state) {
    for (int action = 0; action < mdp.actions(); ++action) {
      add_row(mdp.outcomes(state, action));
      if (!mdp.is_terminal(state) && !mdp.offers(state, action))
        gaps.push_back(state * mdp.actions() + action);
    }
    if (!mdp.is_terminal(state)) live_states.push_back(state);
    if (mdp.start()[state] > 0) starts.push_back({state, mdp.start()[state], 0});
  }
  add_row(starts);
  sizes = {mdp.states(),
           mdp.actions(),
           static_cast<int>(live_states.size()),
           static_cast<int>(next.size()),
           surprises < 0.02 * mdp.actions() * static_cast<double>(live_states.size()),
           static_cast<int>(gaps.size())};
}

}  // namespace tacit
