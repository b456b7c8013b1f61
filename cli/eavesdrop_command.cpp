// tacit eavesdrop.

#include "cli/console.h"
#include "cli/flags.h"
#include "cli/table.h"
#include "tacit/eavesdrop.h"

namespace tacit {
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

}  // namespace

void run_eavesdrop_command(const EavesdropFlags& flags) {
  const EavesdropResult result =
      eavesdrop({flags.reference, flags.observed, parse_seed(flags.seed), flags.columns,
                 flags.group, flags.period, parse_renames(flags.renames)},
                context_of(flags.compute));
  const std::string& left_out = result.kl_histogram_left_out;
  Json windows = Json::array();
  for (const auto& [length, auc] : result.windows) windows.push_back(window_row(length, auc));
  Json answer = {{"variables", result.variables},
                 {"episodes", result.episodes},
                 {"held_out_episodes", result.auc.windows},
                 {"median_steps", result.median_steps},
                 {"length_auc", result.length_auc.value},
                 {"kl_histogram", json_number(result.kl_histogram)},
                 {"chance_kl_histogram", json_number(result.chance_kl_histogram)}};
  if (flags.compute.json) {
    answer.update({{"kl_histogram_left_out", left_out.empty() ? Json() : Json(left_out)},
                   {"auc", result.auc.value},
                   {"auc_low", result.auc.low},
                   {"auc_high", result.auc.high},
                   {"chance_auc", 0.5},
                   {"windows", windows},
                   {"left_out_columns", result.left_out_columns},
                   {"notes", result.notes},
                   {"tells_apart", result.tells_apart},
                   {"verdict", result.verdict}});
    return print_json(answer);
  }
  windows.push_back(window_row("episode", result.auc));
  std::string notes;
  for (const std::string& note : result.notes) notes += note + "\n";
  if (!left_out.empty()) notes += "The histogram KL is left out: " + left_out + ".\n";
  print(format_fields(answer) + "\n" + format_table(windows) + "\n" +
        wrapped(notes + result.verdict + "\n"));
}

}  // namespace tacit
