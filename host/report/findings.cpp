#include <algorithm>

#include <fmt/format.h>

#include "host/report/section.h"

namespace tacit {
namespace {

std::string leak_and_cost(const Results& results, const Rows& rows) {
  const Estimate leak = results.estimate(rows, "correlation");
  const std::string cost =
      "a normalised return of " + short_number(results.average_of(rows, "normalized_return"));
  if (std::isnan(leak.value)) return cost + ", and no attack with a score";
  return fmt::format("a correlation of {}, against {} by chance, and {}", with_interval(leak),
                     short_number(results.average_of(rows, "chance_correlation")), cost);
}

// That whose scores lie furthest above chance, summed so that a few lucky ones do not decide.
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

std::string unit_finding(const Results& results, const Rows& rows, const std::string& unit) {
  const Frame& frame = results.rows;
  // The method that keeps the most return speaks for its unit.
  Rows best;
  double best_return = -HUGE_VAL;
  for (const auto& [key, own] : frame.group(rows, {"method"})) {
    const double kept = results.average_of(own, "normalized_return");
    if (!best.empty() && !(kept > best_return)) continue;
    best = own;
    best_return = std::isnan(kept) ? -HUGE_VAL : kept;
  }
  const auto by_epsilon = frame.group(best, {"epsilon"});
  std::string text = fmt::format(
      "{}, {} kept the most return.",
      unit == "reward"       ? "Of the methods whose ε protects the reward"
      : unit == "transition" ? "Of the methods whose ε protects one transition, and not the reward"
                             : "Of the noisy methods whose ε protects nothing",
      frame.text(best[0], "method"));
  for (const auto& [key, own] : by_epsilon) {
    const bool is_end = &own == &by_epsilon.begin()->second || &own == &by_epsilon.rbegin()->second;
    if (!is_end) continue;
    text += fmt::format(" At ε = {} it had {}.", frame.text(key[0]), leak_and_cost(results, own));
  }
  return text;
}

std::string recognition(const Frame& frame, const Rows& rows) {
  std::vector<double> steps;
  for (const std::uint32_t row : rows) {
    if (const double own = frame.number(row, "detection_steps"); !std::isnan(own))
      steps.push_back(own);
  }
  if (steps.empty()) return "";
  std::sort(steps.begin(), steps.end());
  const double median = steps[(steps.size() - 1) / 2];
  const auto hidden = std::count(steps.begin(), steps.end(), HUGE_VAL);
  if (std::isinf(median)) {
    return fmt::format(", and outlasted most games unrecognised in {} of {} runs", hidden,
                       steps.size());
  }
  return fmt::format(", and was recognised after a median of {} step{}", median,
                     median == 1 ? "" : "s");
}

std::string driving(const Results& results, const Rows& rows) {
  const Estimate kl = results.estimate(rows, "kl_exact");
  return fmt::format(
      "had a speed of {} and {} crashes a game, leaked {} nats a step{}",
      with_interval(results.estimate(rows, "speed")),
      short_number(results.average_of(rows, "crashes")),
      kl.value > 0 && kl.value < 1e-3 && !(kl.high >= 1e-3) ? "under 0.001" : with_interval(kl),
      recognition(results.rows, rows));
}

}  // namespace

std::vector<std::string> reward_findings(const Results& results) {
  const Frame& frame = results.rows;
  const Rows attacked = strongest_attack(frame);
  const std::string attack = frame.text(attacked[0], "attack");
  const auto is_plain = [&](std::uint32_t row) { return std::isinf(frame.number(row, "epsilon")); };
  std::vector<std::string> findings;
  const Rows unscored =
      frame.where(attacked, [&](auto row) { return std::isnan(frame.number(row, "correlation")); });
  if (attack.empty()) {
    findings.emplace_back("No attack was run, so these results show cost alone.");
  } else if (2 * unscored.size() > attacked.size()) {
    findings.push_back(
        fmt::format("Most attacks have no score: {} of {} by {} failed or returned the zero "
                    "reward. That shows a "
                    "weak attack, and not privacy.",
                    unscored.size(), attacked.size(), attack));
  }
  if (const Rows plain = frame.where(attacked, is_plain); !plain.empty()) {
    const Estimate leak = results.estimate(plain, "correlation");
    const bool leaks = leak.low > results.average_of(plain, "chance_correlation");
    findings.push_back(
        fmt::format("{} had {}.",
                    attack.empty() ? "Without noise, policies"
                    : leaks        ? "Without noise the reward leaked. Under " + attack +
                                  ", the strongest attack here, policies"
                            : "Without noise, and under the attack " + attack + ", policies",
                    leak_and_cost(results, plain)));
  }
  for (const char* unit : {"reward", "transition", "none"}) {
    const Rows noisy =
        frame.where(frame.where(attacked, "privacy_unit", unit), std::not_fn(is_plain));
    if (!noisy.empty()) findings.push_back(unit_finding(results, noisy, unit));
  }
  findings.push_back("A normalised return is 0 for random play and 1 for the optimum. In all: " +
                     results.tally(frame.all()));
  return findings;
}

std::vector<std::string> identity_findings(const Results& results) {
  const Frame& frame = results.rows;
  const Rows scored = frame.where(frame.all(), "status", "ok");
  std::vector<std::string> findings;
  for (const auto& [agent, rows] : frame.group(scored, {"agent"})) {
    const std::string name = frame.text(agent[0]);
    if (name == "a") continue;
    const auto by_lambda = frame.group(rows, {"lambda"});
    const auto& [least, loosest] = *by_lambda.begin();
    std::string text =
        fmt::format("At λ = {}, {} {}.", frame.text(least[0]), name, driving(results, loosest));
    Rows best = loosest;
    double best_kl = results.average_of(best, "kl_exact");
    for (const auto& [key, own] : frame.group(rows, {"penalty", "lambda"})) {
      const double kl = results.average_of(own, "kl_exact");
      if (key[1] == least[0] || !(kl < best_kl)) continue;
      best = own;
      best_kl = kl;
    }
    if (best != loosest) {
      text += fmt::format(" It leaked least under the penalty {} at λ = {}: there it {}.",
                          frame.text(best[0], "penalty"), frame.text(best[0], "lambda"),
                          driving(results, best));
    }
    findings.push_back(text);
  }
  if (const Rows reference = frame.where(scored, "agent", "a"); !reference.empty()) {
    findings.push_back("The chance level is agent a, whom the others hide behind. It " +
                       driving(results, reference) + ".");
  }
  findings.push_back("In all: " + results.tally(frame.all()));
  return findings;
}

}  // namespace tacit
