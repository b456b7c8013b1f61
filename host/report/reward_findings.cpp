// What a reward study found, in words.
#include <algorithm>

#include <fmt/format.h>

#include "host/report/lines.h"
#include "host/report/section.h"
#include "host/report/study_leak.h"

namespace tacit {
namespace {

// Raw returns of several worlds have no common scale.
const char* return_column(const Results& results) {
  return results.worlds.size() == 1 ? "return" : "normalized_return";
}

std::string cost_in_words(const Results& results, const Rows& rows) {
  const double own = results.average_of(rows, return_column(results));
  if (std::isnan(own)) return "the agents have no score";
  if (results.worlds.size() == 1) {
    const double optimum = results.average_of(rows, "optimal_return");
    return "the agents earned " + short_number(own) +
           (std::isnan(optimum) ? "" : " of a possible " + short_number(optimum));
  }
  return own < 0
             ? "on average the agents did worse than random play"
             : "the agents kept " + percent(own) + " of what the best play gains over random play";
}

std::string guess_in_words(const Results& results, const Rows& rows) {
  const double leak = results.average_of(rows, "correlation");
  if (std::isnan(leak)) return {};
  return fmt::format("the attacker's guess scored {}, against {} by chance", short_number(leak),
                     short_number(results.average_of(rows, "chance_correlation")));
}

std::string guess_and_cost(const Results& results, const Rows& rows) {
  const std::string guess = guess_in_words(results, rows);
  return (guess.empty() ? "" : guess + ", and ") + cost_in_words(results, rows);
}

std::string plain_finding(const Results& results, const Rows& plain, double p) {
  const std::string start = "Without noise in training, ";
  if (std::isnan(p)) return start + guess_and_cost(results, plain) + ".";
  const std::string guess = guess_in_words(results, plain);
  if (p <= kStudyLeakLevel)
    return start + "the reward leaked" + (guess.empty() ? "" : ": ") + guess + ".";
  return start + "no leak was shown" + (guess.empty() ? "" : "; ") + guess + ".";
}

std::string protected_thing(const std::string& unit) {
  return unit == "transition" ? "one step of training, and not the reward" : unit_in_words(unit);
}

std::string noise_finding(const Results& results, const Rows& rows, bool explains) {
  const Frame& frame = results.rows;
  const std::string method = frame.text(rows[0], "method");
  const std::string epsilon = frame.text(rows[0], "epsilon");
  return fmt::format(
      "The method {} adds noise that {} {}; at {}, {}.", method,
      results.trainer_named(method) == nullptr ? "protects" : "by its author's claim protects",
      protected_thing(frame.text(rows[0], "privacy_unit")),
      explains ? budget_in_words(epsilon) : "ε = " + epsilon, guess_and_cost(results, rows));
}

std::string lead_finding(const Results& results, const LeadingMethod& leader) {
  const auto cell = [&](const char* column) { return results.rows.text(leader.rows[0], column); };
  return fmt::format("Of the methods that protect {}, {} had the highest {}return at ε = {}, {}.",
                     protected_thing(cell("privacy_unit")), cell("method"),
                     results.worlds.size() == 1 ? "" : "normalised ", cell("epsilon"),
                     leader.leads_surely ? "by more than chance" : "by a lead that may be chance");
}

std::vector<std::string> reward_findings(const Results& results, const Rows& attacked) {
  const Frame& frame = results.rows;
  const std::string attack = frame.text(attacked[0], "attack");
  std::vector<std::string> findings;
  const Rows unscored =
      frame.where(attacked, [&](auto row) { return std::isnan(frame.number(row, "correlation")); });
  if (!attack.empty() && 2 * unscored.size() > attacked.size()) {
    findings.push_back(
        fmt::format("Most attacks have no score: {} of {} failed or found no reward, which shows a "
                    "weak attack, and not privacy.",
                    unscored.size(), attacked.size()));
  }
  const Rows plain =
      frame.where(attacked, [&](auto row) { return std::isinf(frame.number(row, "epsilon")); });
  const double p = attack.empty() || plain.empty() ? NAN : study_leak_p_value(results, plain);
  if (!plain.empty()) findings.push_back(plain_finding(results, plain, p));
  const std::vector<LeadingMethod> leaders = leading_methods(results, attacked);
  for (const LeadingMethod& leader : leaders)
    findings.push_back(noise_finding(results, leader.rows, &leader == &leaders.front()));
  for (const LeadingMethod& leader : leaders) {
    if (leader.has_rivals) findings.push_back(lead_finding(results, leader));
  }
  if (!std::isnan(p)) {
    findings.push_back(fmt::format(
        "The test for a leak gave p = {:.2g}, which is the chance that agents who never saw the "
        "reward would fit it as well as those without noise did.",
        p));
  }
  if (attack.empty()) findings.emplace_back("No attack was run, so these results show cost alone.");
  findings.push_back(closing_finding(results));
  return findings;
}

std::string reward_scene(const Results& results, bool was_attacked) {
  const std::size_t count = results.worlds.size();
  const bool are_lakes = std::ranges::all_of(
      results.worlds, [](const WorldSource& world) { return world.map.has_value(); });
  const char* kind = are_lakes ? "grid world" : "world";
  return "Agents learnt to earn a reward in " +
         (count == 1 ? fmt::format("the {} {}", kind, results.worlds[0].name())
                     : fmt::format("{} {}s", count, kind)) +
         (was_attacked ? ", and an attacker then guessed that reward from the agents alone, for a "
                         "score that is 1 if the guess is perfect."
                       : ".");
}

Terms reward_terms(const Results& results, const std::string& attack) {
  Terms terms = {
      {"Policy", "what an agent does in each state of its world"},
      {"Return", "the reward that a policy collects"},
      {"Normalised", "the return on a scale from 0 for random play to 1 for the best play"},
      {"ε", kEpsilonInWords}};
  if (!attack.empty()) {
    terms.insert(terms.end(),
                 {{"Attack",
                   "a way to work back from a policy to its reward, knowing how the world "
                   "moves. Here the strongest was " +
                       attack},
                  {"Leak", "the correlation of the attack's guess with the true reward"},
                  {"Chance", "the same, for a guess from the best policy for a shuffled reward"}});
  }
  for (const auto& [key, rows] : results.rows.group(results.rows.all(), {"method"})) {
    const std::string name = results.rows.text(key[0]);
    terms.emplace_back(name, results.description_of(name));
  }
  return terms;
}

TextTable reward_methods(const Results& results, const Rows& attacked) {
  const Frame& frame = results.rows;
  const bool is_one_world = results.worlds.size() == 1;
  const bool has_leak = !frame.cell(attacked[0], "attack").is_empty();
  const double optimum = results.average_of(attacked, "optimal_return");
  TextTable table{!is_one_world ? "Averaged over the worlds. "
                  : std::isnan(optimum)
                      ? ""
                      : "The best possible return is " + short_number(optimum) + ". ",
                  {"Method", "ε", "It protects", is_one_world ? "Return" : "Normalised return"}};
  table.caption += "results.csv has every run.";
  if (has_leak) table.columns.insert(table.columns.end(), {"Leak", "Chance"});
  std::vector<Rows> arms;
  for (const auto& [key, rows] : frame.group(attacked, {"method"})) {
    std::string name = frame.text(key[0]);
    for (const Rows& own : some_epsilons(frame, rows)) {
      const std::string unit = frame.text(own[0], "privacy_unit");
      std::vector<std::string>& cells = table.rows.emplace_back(std::vector<std::string>{
          std::exchange(name, ""), frame.text(own[0], "epsilon"), unit_in_words(unit),
          results.in_words(own, return_column(results))});
      if (has_leak) {
        cells.insert(cells.end(), {results.in_words(own, "correlation"),
                                   short_number(results.average_of(own, "chance_correlation"))});
      }
      arms.push_back(own);
    }
  }
  return with_runs_and_settings(table, results, arms);
}

}  // namespace

std::vector<LeadingMethod> leading_methods(const Results& results, const Rows& attacked) {
  const Frame& frame = results.rows;
  std::vector<LeadingMethod> leaders;
  for (const char* unit : {"reward", "transition", "none"}) {
    const Rows rows = at_usual_epsilon(frame, frame.where(attacked, "privacy_unit", unit));
    std::vector<std::pair<Estimate, Rows>> ranked;
    for (auto& [key, own] : frame.group(rows, {"method"}))
      ranked.emplace_back(results.estimate(own, return_column(results)), std::move(own));
    if (ranked.empty()) continue;
    std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) {
      return std::fmax(a.first.value, -HUGE_VAL) > std::fmax(b.first.value, -HUGE_VAL);
    });
    const bool leads = std::all_of(ranked.begin() + 1, ranked.end(), [&](const auto& other) {
      return ranked.front().first.low > other.first.high;
    });
    // An interval does not allow for a choice among settings on its own seeds.
    leaders.push_back(
        {ranked.front().second, ranked.size() > 1, leads && results.choice.flattering.empty()});
  }
  return leaders;
}

StudyText reward_text(const Results& results) {
  const Rows attacked = strongest_attack(results.rows, results.rows.all());
  const std::string attack = results.rows.text(attacked[0], "attack");
  return {reward_findings(results, attacked), "", reward_methods(results, attacked),
          reward_scene(results, !attack.empty()), reward_terms(results, attack)};
}

}  // namespace tacit
