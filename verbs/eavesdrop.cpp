#include "tacit/eavesdrop.h"

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/parallel.h"
#include "host/base/progress.h"
#include "host/data/traces/lengths.h"
#include "host/data/traces/load.h"
#include "host/eavesdrop/grid_kl.h"
#include "host/eavesdrop/judge.h"
#include "privacy/auc.h"
#include "verbs/backend.h"
#include "verbs/world.h"

namespace tacit {
namespace {

std::string eavesdrop_verdict(const EavesdropResult& result, const Comparison& comparison,
                              bool may_be_drift) {
  const Auc& whole = result.auc;
  const std::string figures = fmt::format(
      "over {} that it had not seen, its AUC is {:.3f} (95% interval {:.3f} to {:.3f}), where "
      "chance is 0.5",
      comparison.is_chained() ? "pieces of the runs" : "whole episodes", whole.value, whole.low,
      whole.high);
  if (result.tells_apart) return "The classifier tells the two apart: " + figures + ".";
  if (may_be_drift) {
    return "The classifier tells these two runs apart, but not surely their agents: " + figures +
           ". The interval allows for slow drift, by which two runs of one agent can differ as "
           "much. The agent is not shown to be hidden; more runs, or longer ones, would settle it.";
  }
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
  const Judge judge(comparison, seed, *choose_backend(context), stop_check(context));
  std::vector<int> window_lengths = round_lengths(judge.longest_window());
  window_lengths.insert(window_lengths.begin(), kWholeEpisodes);
  std::vector<Judgement> judgements(window_lengths.size());
  run_parallel(judgements.size(), thread_count(context),
               [&](std::size_t i) { judgements[i] = judge.judge(window_lengths[i]); });
  const GridKl kl = grid_kl(comparison);
  const auto& [reference, observed] = comparison.files;
  EavesdropResult result{.variables = reference.variables,
                         .episodes = {reference.episodes.size(), observed.episodes.size()},
                         .auc = judgements[0].auc,
                         .kl_histogram = kl.nats,
                         .chance_kl_histogram = kl.chance,
                         .kl_histogram_left_out = kl.left_out,
                         .median_steps = lengths.median_steps,
                         .length_auc = lengths.auc,
                         .left_out_columns = comparison.left_out_columns,
                         .notes = comparison.notes,
                         .classifier = judgements[0].classifier};
  for (std::size_t i = 1; i < judgements.size(); ++i)
    result.windows.emplace_back(window_lengths[i], judgements[i].auc);
  result.tells_apart = result.auc.low > 0.5;
  result.verdict = eavesdrop_verdict(result, comparison, judgements[0].may_be_drift);
  return result;
}

}  // namespace tacit
