// What a reward study found, in words.
#include <algorithm>

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/report/lines.h"
#include "host/report/section.h"
#include "host/report/study_leak.h"
#include "host/sweep/settings/methods.h"

namespace tacit {
namespace {

// A normalised return can flatter a useless policy where random play is dreadful.
std::string returns_in_words(const Results& results, const Rows& rows) {
  const auto mean = [&](const char* column) {
    return short_number(results.average_of(rows, column));
  };
  const bool has_optimum = !std::isnan(results.average_of(rows, "optimal_return"));
  return fmt::format("a return of {} ({} when normalised){}", mean("return"),
                     mean("normalized_return"),
                     has_optimum ? ", where the optimum is " + mean("optimal_return") : "");
}

std::string leak_and_cost(const Results& results, const Rows& rows) {
  const Estimate leak = results.estimate(rows, "correlation");
  const std::string cost = returns_in_words(results, rows);
  if (std::isnan(leak.value)) return cost + ", and no attack with a score";
  return fmt::format("a correlation of {}, against {} by chance, and {}", with_interval(leak),
                     short_number(results.average_of(rows, "chance_correlation")), cost);
}

std::string plain_finding(const Results& results, const Rows& plain, const std::string& attack) {
  const double p = attack.empty() ? NAN : study_leak_p_value(results, plain);
  if (std::isnan(p)) return "Without noise, policies had " + leak_and_cost(results, plain) + ".";
  return fmt::format("{} (p = {:.2g}). Under the attack {} they had {}.",
                     p <= kStudyLeakLevel ? "Without noise the reward leaked: the policies fit it "
                                            "better than they fit shuffled decoys"
                                          : "Without noise, no leak was shown: policies that never "
                                            "saw the reward may fit it as well",
                     p, attack, leak_and_cost(results, plain));
}

// The method with the highest return speaks for its unit.
std::string unit_finding(const Results& results, const Rows& rows, const std::string& unit) {
  const Frame& frame = results.rows;
  std::vector<std::pair<Estimate, Rows>> ranked;
  for (auto& [key, own] : frame.group(rows, {"method"}))
    ranked.emplace_back(results.estimate(own, "normalized_return"), std::move(own));
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) {
    return std::fmax(a.first.value, -HUGE_VAL) > std::fmax(b.first.value, -HUGE_VAL);
  });
  const Rows& best = ranked.front().second;
  const bool leads = std::all_of(ranked.begin() + 1, ranked.end(), [&](const auto& other) {
    return ranked.front().first.low > other.first.high;
  });
  const char* protects = unit == "reward"       ? "the reward"
                         : unit == "transition" ? "one transition, and not the reward"
                                                : "nothing";
  const std::string method = frame.text(best[0], "method");
  std::string text =
      ranked.size() == 1
          ? fmt::format("The ε of {} protects {}.", method, protects)
          : fmt::format("Of the methods whose ε protects {}, {} {}.", protects, method,
                        leads ? "kept the most return"
                              : "had the highest return, by a lead that may be chance");
  if (results.trainer_named(method) != nullptr)
    text += " Its ε is its author's claim, which an audit can test.";
  for (const Rows& own : some_values(frame, best, "epsilon", 2)) {
    text += fmt::format(" At ε = {} it had {}.", frame.text(own[0], "epsilon"),
                        leak_and_cost(results, own));
  }
  return text;
}

std::vector<std::string> reward_findings(const Results& results, const Rows& attacked) {
  const Frame& frame = results.rows;
  const std::string attack = frame.text(attacked[0], "attack");
  const auto is_plain = [&](std::uint32_t row) { return std::isinf(frame.number(row, "epsilon")); };
  std::vector<std::string> findings;
  if (const Rows plain = frame.where(attacked, is_plain); !plain.empty())
    findings.push_back(plain_finding(results, plain, attack));
  const Rows unscored =
      frame.where(attacked, [&](auto row) { return std::isnan(frame.number(row, "correlation")); });
  if (attack.empty()) {
    findings.emplace_back("No attack was run, so these results show cost alone.");
  } else if (2 * unscored.size() > attacked.size()) {
    findings.push_back(
        fmt::format("Most attacks have no score: {} of {} by {} failed or returned the zero "
                    "reward. That shows a weak attack, and not privacy.",
                    unscored.size(), attacked.size(), attack));
  }
  for (const char* unit : {"reward", "transition", "none"}) {
    const Rows noisy =
        frame.where(frame.where(attacked, "privacy_unit", unit), std::not_fn(is_plain));
    if (!noisy.empty()) findings.push_back(unit_finding(results, noisy, unit));
  }
  findings.push_back(closing_finding(results));
  return findings;
}

std::string reward_setting(const Results& results) {
  const auto lakes = std::count_if(results.worlds.begin(), results.worlds.end(),
                                   [](const WorldSource& world) { return world.map.has_value(); });
  const auto files = std::ssize(results.worlds) - lakes;
  std::string worlds;
  if (lakes > 0) {
    worlds = fmt::format(
        "{} lake{}: small grids, where an agent walks past holes and obstacles to "
        "prizes and a goal",
        lakes, lakes == 1 ? "" : "s");
  }
  if (files > 0) {
    worlds += fmt::format("{}{} finite world{} from MDP files", lakes > 0 ? "; and in " : "", files,
                          files == 1 ? "" : "s");
  }
  return "Policies were trained in " + worlds +
         ". An attacker who knows how each world moves sees a policy, and works back to the "
         "reward. The leak is the correlation of that guess with the truth, where 1 is perfect. "
         "Private methods add noise in training, and a smaller privacy budget ε means more noise; "
         "inf means none. The return is the reward that a policy collects. Normalised, it is 0 for "
         "random play and 1 for the optimum.";
}

std::string description_of(const Results& results, const std::string& method) {
  const Trainer* own = results.trainer_named(method);
  if (own == nullptr)
    return std::string(find_named(methods(), method, "method", results.folder).description);
  return (own->description.empty() ? "" : own->description + " ") +
         (own->takes_epsilon ? "(your own; its ε is a claim)" : "(your own)");
}

TextTable reward_methods(const Results& results, const Rows& attacked) {
  const Frame& frame = results.rows;
  const std::string attack = frame.text(attacked[0], "attack");
  TextTable table{"Averaged over all worlds. " +
                      (attack.empty() ? "" : "The leak is that of the attack " + attack + ". ") +
                      "results.csv has every ε.",
                  {"Method", "What it does", "ε", "It protects", "Return", "Optimum", "Normalised",
                   "Leak", "Chance"}};
  for (const auto& [key, rows] : frame.group(attacked, {"method"})) {
    std::string name = frame.text(key[0]);
    std::string description = description_of(results, name);
    for (const Rows& own : some_values(frame, rows, "epsilon", 3)) {
      const auto mean = [&](const char* column) {
        return short_number(results.average_of(own, column));
      };
      const std::string unit = frame.text(own[0], "privacy_unit");
      table.rows.push_back(
          {std::exchange(name, ""), std::exchange(description, ""), frame.text(own[0], "epsilon"),
           unit == "none"     ? "nothing"
           : unit == "reward" ? "the reward"
                              : "one " + unit,
           mean("return"), mean("optimal_return"), results.in_words(own, "normalized_return"),
           results.in_words(own, "correlation"), mean("chance_correlation")});
    }
  }
  return table;
}

}  // namespace

// The excess is summed, so that a few lucky scores do not decide.
Rows strongest_attack(const Frame& frame) {
  Rows strongest;
  double best = -HUGE_VAL;
  for (const auto& [key, rows] : frame.group(frame.all(), {"attack"})) {
    double excess = 0;
    for (const std::uint32_t row : rows) {
      const double own = frame.number(row, "correlation") - frame.number(row, "chance_correlation");
      if (!std::isnan(own)) excess += own;
    }
    if (excess <= best) continue;
    best = excess;
    strongest = rows;
  }
  return strongest;
}

StudyText reward_text(const Results& results) {
  const Rows attacked = strongest_attack(results.rows);
  return {reward_findings(results, attacked), reward_setting(results),
          reward_methods(results, attacked)};
}

}  // namespace tacit
