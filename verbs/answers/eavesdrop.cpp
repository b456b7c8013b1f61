#include "verbs/answers/answers.h"
#include "verbs/answers/table.h"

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
                 {"verdict", result.verdict}});
  windows.push_back(window_row("episode", result.auc));
  std::string notes;
  for (const std::string& note : result.notes) notes += note + "\n";
  if (!left_out.empty()) notes += "The histogram KL is left out: " + left_out + ".\n";
  return {std::move(fields),
          head + "\n" + format_table(windows) + "\n" + wrapped(notes + result.verdict + "\n")};
}

}  // namespace tacit
