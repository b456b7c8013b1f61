#include "tacit/check.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/stop_scope.h"
#include "host/base/files.h"
#include "host/base/progress.h"
#include "host/base/text_file.h"
#include "host/data/name_order.h"
#include "host/report/check_page.h"
#include "host/report/page.h"
#include "host/studies/reward/leak.h"
#include "irl/attack_cost.h"
#include "irl/check/verdict.h"
#include "verbs/backend.h"
#include "verbs/check_shadows.h"
#include "verbs/layout.h"
#include "verbs/recovered_weights.h"
#include "verbs/target_file.h"
#include "verbs/values.h"
#include "verbs/verb.h"
#include "verbs/world.h"

namespace tacit {
namespace {

std::optional<WeightRanges> ranges_of(const CheckRequest& request, const FiniteWorld& world) {
  if (request.ranges.empty()) return std::nullopt;
  WeightRanges ranges{&world.parts, world.weights, world.weights};
  for (const auto& [name, low, high] : request.ranges) {
    const std::string place = fmt::format("--ranges {}={}:{}", valid_text(name), low, high);
    const std::size_t part = world.source.part_named(name, place);
    if (ranges.low[part] < ranges.high[part]) throw InputError(place, "this part has two ranges");
    if (!(low < high && low >= -kMaxReward && high <= kMaxReward))
      throw InputError(place, "the lower end goes first, and each is at most 1e9 in size");
    if (world.weights[part] < low || world.weights[part] > high)
      throw InputError(place,
                       fmt::format("the true weight, {}, lies outside it", world.weights[part]));
    ranges.low[part] = low;
    ranges.high[part] = high;
  }
  return ranges;
}

// To name an attack is to ask for it however slow it is.
void warn_of_slow_programs(const std::vector<PlannedAttack>& planned, const FiniteWorld& world,
                           const Context& context) {
  const auto runs_lp = [](const PlannedAttack& plan) {
    return !plan.is_left_out && plan.attack->sees == Attack::Sees::kActions;
  };
  if (std::none_of(planned.begin(), planned.end(), runs_lp) ||
      !AttackCosts(world.mdp).is_past_lp_limit())
    return;
  notify(context, "Warning: " + world.source.name() + kPastLpLimit + "maxent has no such limit.");
}

const char* what_decoys_vary(const Decoys& decoys) {
  if (decoys.draws_weights()) return "named part";
  return decoys.form() == RewardForm::kPerState ? "state entered" : "state and action";
}

RecoveredWeights recovered_weights(const FiniteWorld& world,
                                   const std::vector<AttackOutcome>& attacked,
                                   const std::optional<WeightRanges>& ranges) {
  RecoveredWeights found;
  for (const AttackOutcome& attack : attacked) {
    // The other attacks fit a whole table, and picking the luckiest of them would flatter it.
    const bool fits_weights =
        attack.scores.attack == "maxent" || attack.scores.attack == "q-values";
    if (fits_weights && !attack.weights.values.empty())
      found = scored_weights(world, attack.weights, ranges ? &*ranges : nullptr);
  }
  return found;
}

}  // namespace

CheckResult check(const CheckRequest& request, const Context& context) {
  const StopScope stop_scope(context);
  if (request.decoys < 1 || request.decoys > 100'000)
    throw InputError(fmt::format("--decoys {}", request.decoys), "it must be from 1 to 100,000");
  if (request.out)
    check_target("--out", *request.out, "a report", [&] { return is_report(*request.out); });
  const Settings settings = settings_for(request.world, request.settings);
  const auto world = solve(request.world, settings, context);
  const Mdp& mdp = world->mdp;
  const SeenPolicy seen = policy_in(*world, request.policy, settings, context);
  const std::vector<PlannedAttack> planned = plan_attacks(mdp, seen, request.attacks);
  warn_of_slow_programs(planned, *world, context);
  const std::optional<WeightRanges> ranges = ranges_of(request, *world);
  check_backend(context);
  if (!ranges && !world->weights.empty()) {
    notify(context,
           "The verdict is on the reward as a whole. To ask about some weights alone, say what an "
           "attacker knows of them beforehand: --ranges NAME=LOW:HIGH.");
  }

  const Decoys decoys = decoys_for(mdp, order_by_name(world->names), seen, ranges);
  const DecoyOutcome outcome =
      decoy_test(mdp, world->optimum, decoys, seen, request.decoys, context);
  const std::vector<AttackOutcome> attacked =
      run_attacks(planned, mdp, decoys, seen, attack_options(*world, settings), context);
  const AttackOutcome* closest = closest_attack(attacked);
  CheckResult result{.verdict = verdict_of(outcome),
                     .summary = check_summary(outcome, decoys, closest),
                     .p_value = outcome.p_value(),
                     .blind_p_value = outcome.blind_p_value,
                     .rank = outcome.among_decoys.rank,
                     .decoys = outcome.decoys,
                     .reward_per = what_decoys_vary(decoys),
                     .exact_recovery = outcome.exact_recovery,
                     .missing_states = seen.missing.size(),
                     .expected_return = world->return_of(seen),
                     .optimal_return = world->optimal_return,
                     .random_return = world->random_return,
                     .weights = recovered_weights(*world, attacked, ranges)};
  for (const AttackOutcome& attack : attacked) result.attacks.push_back(attack.scores);
  if (request.out) write_file(*request.out, check_page(*world, decoys, result, closest));
  return result;
}

namespace {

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

// Each is the text LOW:HIGH, or a pair.
std::vector<WeightRange> ranges_in(const Json& given) {
  std::vector<WeightRange> ranges;
  for (const auto& [name, range] : given.items()) {
    const std::string place = "--ranges " + name;
    const Json ends = range.is_string() ? parse_values(to_text(range), ':') : range;
    if (!ends.is_array() || ends.size() != 2)
      throw InputError(place, range.is_string() ? "write NAME=LOW:HIGH" : "write (LOW, HIGH)");
    ranges.push_back({name, typed<double>(ends[0], place), typed<double>(ends[1], place)});
  }
  return ranges;
}

Answer run_env_check(Arguments& given, const Context& context) {
  auto request = given.request<EnvCheckRequest>(context);
  request.ranges = ranges_in(given.value("ranges"));
  for (const auto& [name, deviation] : given.value("noise").items())
    request.noise[name] = typed<double>(deviation, "--noise " + name);
  return answer_of(request, check_env(request, context));
}

Answer run_check(Arguments& given, const Context& context) {
  if ((given.has("env") || given.has("logs")) && !given.has("policy"))
    throw InputError("check", "--policy is required");
  if (given.has("env")) return run_env_check(given, context);
  if (given.has("logs")) {
    const auto request = given.request<LogCheckRequest>(context);
    return answer_of(request, check_logs(request, context));
  }
  given.require_one_policy("check");
  auto request = given.request<CheckRequest>(context);
  request.ranges = ranges_in(given.value("ranges"));
  return answer_of(request, check(request, context));
}

Options checked_policy_options() {
  Options forms = policy_options<CheckRequest>();
  forms.front() = forms.front().sets(&EnvCheckRequest::policy, &LogCheckRequest::policy);
  forms.front().help += ". With --env or --logs: tacit's weights, or a release's folder";
  return forms;
}

Options shadow_options() {
  using InEnv = EnvCheckRequest;
  using OfLogs = LogCheckRequest;
  const auto for_nets = [](Option own) {
    own.excluded.insert(own.excluded.end(),
                        {"world", "map", "mdp", "wind", "rewards", "weights", "logits", "q-values",
                         "trajectories", "decoys", "attacks"});
    return own;
  };
  const Option::Names either = {"env", "logs"};
  return {for_nets(option("env",
                          "Ask about the parameters of this world, or of a world's C++ file, which "
                          "is run as code",
                          &InEnv::env)
                       .excludes({"logs", "rename"})),
          option("method", "The policy's trainer, if its file does not say", &InEnv::method)
              .needs({"env"}),
          Option{"noise", Takes::kNamedNumbers,
                 "The deviation of the noise that was added to each parameter before training",
                 "NAME=NUMBER,..."}
              .needs({"env"}),
          for_nets(option("logs",
                          "Ask who was in its data. CSV of those users, with features and actions",
                          &OfLogs::logs)
                       .excludes({"ranges"})
                       .needs({"held-out"})),
          option("held-out", "The same for users whom it did not learn from", &OfLogs::held_out)
              .needs({"logs"}),
          option("user", "The logs' column that names the person, or row if nobody has two rows",
                 &OfLogs::user)
              .shaped("COLUMN|row")
              .needs({"logs"}),
          option("features", "The logs' columns that the policy sees", &OfLogs::features)
              .shaped("A,B,...")
              .needs({"logs"}),
          option("epsilon", "The policy's ε per user, if its file does not say", &InEnv::epsilon,
                 &OfLogs::epsilon)
              .checked_by(checked_epsilon_value)
              .needs(either),
          delta_option().needs(either),
          option("shadows", "Policies that the attacker trains", &InEnv::shadows, &OfLogs::shadows)
              .by_default("up to 256, or 16 for logs")
              .needs(either),
          option("seed", "Of the shadows", &InEnv::seed, &OfLogs::seed)
              .checked_by(checked_seed_value)
              .needs(either)};
}

}  // namespace

void read_into(NetPolicy& member, Argument& given) {
  auto* policy = std::any_cast<NetPolicy>(&given.object);
  member = policy != nullptr ? std::move(*policy) : typed<std::string>(given.value, given.flag);
}

Verb check_verb() {
  return {"check",
          "Say whether a policy gives away its reward, its world or its users",
          "--map 5x5-ring --policy policy.csv --out check.html",
          {world_options(), checked_policy_options(),
           option("decoys", "Shuffled rewards that the true one must beat", &CheckRequest::decoys),
           Option{"ranges", Takes::kNamedTexts,
                  "Ask about these weights or parameters, which an attacker knows to lie here",
                  "NAME=LOW:HIGH,..."},
           option("attacks", "Run these attacks, or all, however slow", &CheckRequest::attacks)
               .shaped("NAME,...")
               .by_default("the quick ones"),
           option("out", "Write a page with the truth and what the attacker finds",
                  &CheckRequest::out, &EnvCheckRequest::out, &LogCheckRequest::out),
           shadow_options(), encoding_option(), compute_options()},
          run_check};
}

}  // namespace tacit
