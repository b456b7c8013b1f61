#include "verbs/answers/answers.h"
#include "verbs/answers/names.h"
#include "verbs/answers/table.h"

namespace tacit {
namespace {

void add_pair(Json& fields, const World& world, const RewardPair& pair) {
  fields["contested_state"] = json_name(world.states()[pair.contested_state]);
  fields["offset"] = pair.offset;
  fields["magnified"] = pair.magnified;
  fields["rewards"] = {pair.first, pair.second};
  if (!pair.files.empty()) fields["pair"] = json_paths(pair.files);
}

std::string format_without_rewards(Json fields) {
  fields.erase("rewards");
  return format_fields(fields) + "\n";
}

// `fields` say what was audited.
Answer audit_answer(Json fields, const World& world, const AuditResult& result) {
  fields["trials"] = result.trials;
  if (result.pair) {
    fields.update({{"distance", result.pair->distance}, {"pilot_runs", result.pilot_runs}});
    add_pair(fields, world, *result.pair);
  }
  fields.update({{"epsilon", json_number(result.epsilon)},
                 {"privacy_unit", result.privacy_unit},
                 {"failed_runs", result.failed_runs},
                 {"scored_runs", result.scored_runs},
                 {"errors", result.errors},
                 {"epsilon_lower", result.epsilon_lower},
                 {"epsilon_gaussian", result.epsilon_gaussian},
                 {"epsilon_limit", result.epsilon_limit},
                 {"epsilon_reach", json_number(result.epsilon_reach)},
                 {"epsilon_gaussian_reach", json_number(result.epsilon_gaussian_reach)},
                 {"confidence", result.confidence},
                 {"exceeds_claim", result.exceeds_claim},
                 {"rests_on_gaussian", result.rests_on_gaussian}});
  const std::string note =
      fields.contains("seed") ? "An audit's runs are seeded simulations, and protect nothing." : "";
  const std::string text = format_without_rewards(fields) +
                           wrapped(result.verdict + "\n" + (note.empty() ? "" : note + "\n"));
  if (!note.empty()) fields["note"] = note;
  fields["verdict"] = result.verdict;
  return {std::move(fields), text};
}

}  // namespace

Answer answer_of(const PairRequest& request, const RewardPair& pair) {
  Json fields = {{"map", request.world.name()}, {"distance", pair.distance}};
  add_pair(fields, request.world, pair);
  return {fields, format_without_rewards(fields) +
                      wrapped(pair.files.empty()
                                  ? ""
                                  : "Train many policies on each of these MDP files, each with a "
                                    "seed of its own, into "
                                    "two folders. Then give those to `tacit audit --policies`.\n")};
}

Answer answer_of(const AuditRequest& request, const AuditResult& result) {
  const World& world = request.pair.world;
  return audit_answer({{"map", world.name()},
                       {"delta", result.delta},
                       {"method", request.method},
                       {"seed", request.seed},
                       {"sigma", result.sigma},
                       {"noise_scale", request.noise_scale}},
                      world, result);
}

Answer answer_of(const TrainerAuditRequest& request, const AuditResult& result) {
  const World& world = request.pair.world;
  return audit_answer({{"map", world.name()},
                       {"delta", result.delta},
                       {"method", valid_text(request.trainer.name)},
                       {"seed", request.seed}},
                      world, result);
}

Answer answer_of(const PolicyAuditRequest& request, const AuditResult& result) {
  return audit_answer({{"map", request.world.name()}, {"delta", result.delta}}, request.world,
                      result);
}

}  // namespace tacit
