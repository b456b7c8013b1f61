// tacit check.

#include "cli/console.h"
#include "cli/flags.h"
#include "cli/table.h"
#include "cli/weights.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "tacit/check.h"

namespace tacit {
namespace {

std::vector<WeightRange> ranges_of(const std::vector<std::string>& flags) {
  std::vector<WeightRange> ranges;
  for (const auto& [name, text, place] : named_items("--ranges", flags, "NAME=LOW:HIGH")) {
    const std::vector<std::string_view> ends = split(text, ':');
    if (ends.size() != 2) throw InputError(place, "write NAME=LOW:HIGH");
    ranges.push_back({name, number_in(ends[0], place), number_in(ends[1], place)});
  }
  return ranges;
}

}  // namespace

void run_check_command(const CheckFlags& flags) {
  const PolicyInput policy = policy_of(flags.policy, "check");
  const CheckRequest request{world_of(flags.world),  policy,    flags.decoys,
                             flags.attacks,          flags.out, {},
                             ranges_of(flags.ranges)};
  const CheckResult result = check(request, context_of(flags.compute));

  Json answer = {{"map", request.world.name()},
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
  if (flags.out) answer["out"] = valid_text(*flags.out);
  Json attacks = Json::array();
  std::string notes;
  for (const CheckedAttack& attack : result.attacks) {
    Json& row =
        attacks.emplace_back(Json{{"attack", attack.attack},
                                  {"status", attack.status},
                                  {"correlation", json_number(attack.correlation)},
                                  {"chance_correlation", json_number(attack.chance_correlation)}});
    if (attack.note.empty()) continue;
    notes += attack.attack + ": " + attack.note + ".\n";
    if (flags.compute.json) row["note"] = attack.note;
  }
  if (!flags.compute.json) {
    return print(format_fields(answer) + "\n" + format_weights(result.weights) +
                 format_table(attacks) + wrapped(notes + "\n" + result.summary + "\n"));
  }
  answer.update({{"exact_recovery", result.exact_recovery},
                 {"attacks", attacks},
                 {"summary", result.summary}});
  add_weights(answer, result.weights);
  print_json(answer);
}

}  // namespace tacit
