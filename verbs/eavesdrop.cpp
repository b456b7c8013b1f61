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
#include "verbs/layout.h"
#include "verbs/verb.h"
#include "verbs/world.h"

namespace tacit {
namespace {

std::string eavesdrop_verdict(const EavesdropResult& result, const Comparison& comparison) {
  const Auc& whole = result.auc;
  const std::string figures = fmt::format(
      "over {} that it had not seen, its AUC is {:.3f} (95% interval {:.3f} to {:.3f}), where "
      "chance is 0.5",
      comparison.is_chained() ? "pieces of the runs" : "whole episodes", whole.value, whole.low,
      whole.high);
  if (result.tells_apart) return "The classifier tells the two apart: " + figures + ".";
  if (result.may_be_drift) {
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
                         .chance_kl_histogram = kl.baseline,
                         .kl_histogram_left_out = kl.left_out,
                         .median_steps = lengths.median_steps,
                         .length_auc = lengths.auc,
                         .left_out_columns = comparison.left_out_columns,
                         .notes = comparison.notes,
                         .classifier = judgements[0].classifier,
                         .may_be_drift = judgements[0].may_be_drift};
  for (std::size_t i = 1; i < judgements.size(); ++i)
    result.windows.emplace_back(window_lengths[i], judgements[i].auc);
  result.tells_apart = result.auc.low > 0.5;
  result.verdict = eavesdrop_verdict(result, comparison);
  return result;
}

namespace {

Json window_row(const Json& length, const Auc& auc) {
  return {{"window", length},
          {"auc", auc.value},
          {"auc_low", auc.low},
          {"auc_high", auc.high},
          {"chance_auc", 0.5},
          {"reference_windows", auc.windows[0]},
          {"observed_windows", auc.windows[1]}};
}

Answer answer_of(const EavesdropResult& result) {
  const std::string& left_out = result.kl_histogram_left_out;
  Json windows = Json::array();
  for (const auto& [length, auc] : result.windows) windows.push_back(window_row(length, auc));
  Json fields = {{"variables", result.variables},
                 {"episodes", result.episodes},
                 {"held_out_episodes", result.auc.windows},
                 {"classifier", result.classifier},
                 {"median_steps", result.median_steps},
                 {"length_auc", result.length_auc.value},
                 {"kl_histogram", json_number(result.kl_histogram)},
                 {"chance_kl_histogram", json_number(result.chance_kl_histogram)}};
  const std::string head = format_fields(fields);
  fields.update({{"kl_histogram_left_out", left_out.empty() ? Json() : Json(left_out)},
                 {"auc", result.auc.value},
                 {"auc_low", result.auc.low},
                 {"auc_high", result.auc.high},
                 {"chance_auc", 0.5},
                 {"windows", windows},
                 {"left_out_columns", result.left_out_columns},
                 {"notes", result.notes},
                 {"tells_apart", result.tells_apart},
                 {"may_be_drift", result.may_be_drift},
                 {"verdict", result.verdict}});
  windows.push_back(window_row("episode", result.auc));
  std::string notes;
  for (const std::string& note : result.notes) notes += note + "\n";
  if (!left_out.empty()) notes += "The histogram KL is left out: " + left_out + ".\n";
  return {std::move(fields),
          head + "\n" + format_table(windows) + "\n" + wrapped(notes + result.verdict + "\n")};
}

Answer run_eavesdrop(Arguments& given, const Context& context) {
  return answer_of(eavesdrop(given.request<EavesdropRequest>(context), context));
}

}  // namespace

Verb eavesdrop_verb() {
  using Request = EavesdropRequest;
  return {
      "eavesdrop",
      "Tell two agents apart from their trajectories alone",
      "a-seed0.csv b-exact-lambda0-seed0.csv",
      {option("reference",
              "CSV with the state, and perhaps an episode or an id, and a step or a time",
              &Request::reference)
           .positional(),
       option("observed", "The same, of the agent in question", &Request::observed).positional(),
       option("columns", "The state variables", &Request::columns)
           .shaped("NAME,...")
           .by_default("all but identifiers"),
       option("group",
              "The column that says whose an episode is; nobody is both trained and tested on",
              &Request::group)
           .shaped("COLUMN"),
       option("period",
              "Cut traces every so many steps, as into days, and by the clock if there is one",
              &Request::period)
           .shaped("STEPS"),
       rename_option().sets(&Request::renames),
       option("seed", "Of the split and the training", &Request::seed)
           .checked_by(checked_seed_value),
       encoding_option(), compute_options()},
      run_eavesdrop};
}

}  // namespace tacit
