#include "tacit/eavesdrop.h"

#include <algorithm>

#include <fmt/format.h>

#include "api/backend.h"
#include "api/world.h"
#include "core/stop_scope.h"
#include "host/base/progress.h"
#include "host/eavesdrop/classify.h"
#include "host/eavesdrop/grid_kl.h"
#include "host/eavesdrop/lengths.h"
#include "host/eavesdrop/load.h"

namespace tacit {
namespace {

// The longest window that two units of each side still hold.
int longest_window(const std::array<GroupScores, 2>& scores) {
  std::size_t longest = SIZE_MAX;
  for (const GroupScores& side : scores) {
    std::vector<std::size_t> lengths;
    for (const EpisodeScores& unit : side) {
      std::size_t& own = lengths.emplace_back(0);
      for (const auto& episode : unit) own = std::max(own, episode.size());
    }
    std::sort(lengths.rbegin(), lengths.rend());
    longest = std::min(longest, lengths[1]);
  }
  return static_cast<int>(longest);
}

std::string eavesdrop_verdict(const EavesdropResult& result, const Comparison& comparison) {
  if (!comparison.has_independent_units) {
    return "There is no verdict: each run changes too slowly for its pieces to be independent, so "
           "two runs of one agent could differ as much. It takes more runs, or longer ones.";
  }
  const Auc& whole = result.auc;
  const std::string figures = fmt::format(
      "over {} that it had not seen, its AUC is {:.3f} (95% interval {:.3f} to {:.3f}), where "
      "chance is 0.5",
      comparison.is_chained ? "later pieces of the runs" : "whole episodes", whole.value, whole.low,
      whole.high);
  if (result.tells_apart) return "The classifier tells the two apart: " + figures + ".";
  return "The classifier did not tell the two apart: " + figures +
         ". That does not show that they are the same: more episodes, or an eavesdropper who knows "
         "the policies, may do better.";
}

}  // namespace

EavesdropResult eavesdrop(const EavesdropRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  const std::int64_t seed = seed_of(request.seed);
  Comparison comparison = load_comparison(request, context);
  const Lengths lengths = equalise_lengths(comparison);
  const auto scores =
      held_out_scores(comparison, seed, *choose_backend(context), stop_check(context));
  const auto auc_at = [&](int length) {
    context.stop.throw_if_requested();
    const Auc auc = area_under_curve(window_means(scores, length));
    return comparison.has_independent_units ? auc : Auc{auc.value, 0, 1, auc.windows};
  };
  const GridKl kl = grid_kl(comparison);
  const auto& [reference, observed] = comparison.files;
  EavesdropResult result{.variables = reference.variables,
                         .episodes = {reference.episodes.size(), observed.episodes.size()},
                         .auc = auc_at(0),
                         .kl_histogram = kl.nats,
                         .chance_kl_histogram = kl.chance,
                         .kl_histogram_left_out = kl.left_out,
                         .median_steps = lengths.median_steps,
                         .length_auc = lengths.auc,
                         .left_out_columns = comparison.left_out_columns,
                         .notes = comparison.notes};
  for (const int length : round_lengths(longest_window(scores)))
    result.windows.emplace_back(length, auc_at(length));
  result.tells_apart = result.auc.low > 0.5;
  result.verdict = eavesdrop_verdict(result, comparison);
  return result;
}

}  // namespace tacit
