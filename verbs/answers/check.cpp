#include "host/base/text_file.h"
#include "verbs/answers/answers.h"
#include "verbs/answers/table.h"
#include "verbs/answers/weights.h"

namespace tacit {

Answer answer_of(const CheckRequest& request, const CheckResult& result) {
  Json fields = {{"map", request.world.name()},
                 {"return", json_number(result.expected_return)},
                 {"optimal_return", result.optimal_return},
                 {"random_return", result.random_return},
                 {"missing_states", result.missing_states},
                 {"reward_per", result.reward_per},
                 {"decoys", result.decoys},
                 {"rank", result.rank},
                 {"blind_p_value", json_number(result.blind_p_value)},
                 {"p_value", result.p_value},
                 {"verdict", result.verdict}};
  if (request.out) fields["out"] = valid_text(*request.out);
  Json attacks = Json::array();
  std::string notes;
  for (const CheckedAttack& attack : result.attacks) {
    attacks.push_back({{"attack", attack.attack},
                       {"status", attack.status},
                       {"correlation", json_number(attack.correlation)},
                       {"chance_correlation", json_number(attack.chance_correlation)}});
    if (!attack.note.empty()) notes += attack.attack + ": " + attack.note + ".\n";
  }
  const std::string text = format_fields(fields) + "\n" + format_weights(result.weights) +
                           format_table(attacks) + wrapped(notes + "\n" + result.summary + "\n");
  for (std::size_t i = 0; i < attacks.size(); ++i) {
    if (!result.attacks[i].note.empty()) attacks[i]["note"] = result.attacks[i].note;
  }
  fields.update({{"exact_recovery", result.exact_recovery},
                 {"attacks", attacks},
                 {"summary", result.summary}});
  add_weights(fields, result.weights);
  return {std::move(fields), text};
}

}  // namespace tacit
