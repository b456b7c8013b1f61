// What an identity study found, in words.
#include <algorithm>

#include <fmt/format.h>

#include "host/report/lines.h"
#include "host/report/section.h"

namespace tacit {
namespace {

constexpr const char* kPenaltiesInWords =
    "A penalty is how an agent measures its own leak in training: exact uses the world's "
    "equations, while next-state and transition use a second net, which sees the next state or the "
    "whole step.";

// What differs between the car and any other world. The rows are of runs that did not fail.
struct IdentityWords {
  StudyText text;                        // Without its findings, and without the rows of its table.
  std::vector<std::string> finding_per;  // The columns whose values each get a finding.
  std::string (*of_hider)(const Results&, const Rows&);
  std::string (*of_a)(const Results&, const Rows&);
  std::vector<std::string> (*measures)(const Results&, const Rows&);  // For a row of the table.
};

// Of the runs' own medians. It is infinite where most games end first.
double median_detection(const Frame& frame, const Rows& rows) {
  std::vector<double> steps;
  for (const std::uint32_t row : rows) {
    if (const double own = frame.number(row, "detection_steps"); !std::isnan(own))
      steps.push_back(own);
  }
  std::sort(steps.begin(), steps.end());
  return steps.empty() ? NAN : steps[(steps.size() - 1) / 2];
}

std::string share_detected(const Results& results, const Rows& rows) {
  const double percent = 100 * results.average_of(rows, "detected_share");
  // Some must not read as none, nor most as all.
  if (percent > 0 && percent < 1) return "under 1%";
  return percent > 99 && percent < 100 - 1e-9 ? "over 99%" : fmt::format("{:.0f}%", percent);
}

std::string nats(const Results& results, const Rows& rows) {
  const Estimate kl = results.estimate(rows, "kl_exact");
  return kl.value > 0 && kl.value < 1e-3 && !(kl.high >= 1e-3) ? "under 0.001" : with_interval(kl);
}

std::string recognised(const Results& results, const Rows& rows) {
  const double steps = median_detection(results.rows, rows);
  return share_detected(results, rows) + " of its games" +
         (std::isfinite(steps)
              ? fmt::format(", after a median of {} step{}", steps, steps == 1 ? "" : "s")
              : "");
}

std::string driver_finding(const Results& results, const Rows& rows) {
  const Frame& frame = results.rows;
  const Rows loosest = frame.group(rows, {"lambda"}).begin()->second;
  const Frame::Cell least = frame.cell(loosest[0], "lambda");
  const std::string lead =
      fmt::format("{}, agent {} was recognised in {}",
                  least.number == 0 ? "Without hiding" : "At λ = " + frame.text(least),
                  frame.text(rows[0], "agent"), recognised(results, loosest));
  Rows best = loosest;
  for (const auto& [key, own] : frame.group(rows, {"penalty", "lambda"})) {
    if (key[1] != least &&
        results.average_of(own, "kl_exact") < results.average_of(best, "kl_exact"))
      best = own;
  }
  if (best == loosest) {
    return fmt::format("{}. It gave away {} nats a step, at a speed of {}.", lead,
                       nats(results, best), results.in_words(best, "speed"));
  }
  return fmt::format(
      "{}; under the penalty {} at λ = {}, in {}. That took its leak from {} nats a step to {}, "
      "the lowest measured, and its speed from {} to {}.",
      lead, frame.text(best[0], "penalty"), frame.text(best[0], "lambda"),
      recognised(results, best), nats(results, loosest), nats(results, best),
      results.in_words(loosest, "speed"), results.in_words(best, "speed"));
}

IdentityWords words_in_car() {
  return {
      {{},
       "A car drives in a valley between two walls. Agent a is the ordinary driver, who wants "
       "speed without crashes. Agent b wants speed at any price, and b-prime wants to stand still. "
       "Both try to pass for a before an eavesdropper, who sees the car's position and velocity. A "
       "nat is a unit of evidence: each one multiplies the eavesdropper's odds by about 2.7, and "
       "at 4.6 they reach 99 to 1, which counts as recognised. An agent gives up λ of its reward "
       "for each nat that it gives away, so a larger λ hides it better and costs it more.",
       {std::string(kPenaltiesInWords) +
            " The median step is inf where most games end before the agent is recognised.",
        {"Agent", "Penalty", "λ", "Speed", "Crashes a game", "Leak, nats a step",
         "Games recognised", "Median step"}}},
      {"agent"},
      driver_finding,
      [](const Results& results, const Rows& rows) {
        return fmt::format(
            "The chance level is agent a, whom the others hide behind. The alarm sounded in {}, "
            "and its speed was {}.",
            recognised(results, rows), results.in_words(rows, "speed"));
      },
      [](const Results& results, const Rows& rows) {
        return std::vector{results.in_words(rows, "speed"), results.in_words(rows, "crashes"),
                           nats(results, rows), share_detected(results, rows),
                           short_number(median_detection(results.rows, rows))};
      }};
}

std::string auc_finding(const Results& results, const Rows& rows) {
  const Frame& frame = results.rows;
  const auto cost_and_auc = [&](const Rows& own) {
    return fmt::format("returned {}, and the eavesdropper's AUC was {}",
                       results.in_words(own, "return"), results.in_words(own, "auc"));
  };
  const std::vector<Rows> ends = some_values(frame, rows, "lambda", 2);
  std::string finding = fmt::format(
      "Under the penalty {} at λ = {}, {} {}.", frame.text(rows[0], "penalty"),
      frame.text(ends[0][0], "lambda"), frame.text(rows[0], "agent"), cost_and_auc(ends[0]));
  if (ends.size() > 1)
    finding +=
        fmt::format(" At λ = {} it {}.", frame.text(ends[1][0], "lambda"), cost_and_auc(ends[1]));
  return finding;
}

IdentityWords words_in_world(const std::string& world) {
  return {
      {{},
       fmt::format(
           "In the world {}, agent a is the ordinary one, and the others try to pass for it. An "
           "eavesdropper learns from their episodes. Its AUC is 1 if it always tells an agent's "
           "episode from one of a's, and 0.5 if it guesses. An agent gives up λ of its reward for "
           "each nat, a unit of evidence, by which it differs from a, so a larger λ hides it "
           "better and costs it more. The return is the reward that it collects in an episode.",
           world),
       {kPenaltiesInWords, {"Agent", "Penalty", "λ", "Return", "Random play", "AUC", "Chance"}}},
      {"agent", "penalty"},
      auc_finding,
      [](const Results& results, const Rows& rows) {
        return fmt::format(
            "The chance level is an AUC of 0.5, and agent a's own fresh episodes got {}. A low AUC "
            "shows only that this eavesdropper failed.",
            results.in_words(rows, "auc"));
      },
      [](const Results& results, const Rows& rows) {
        return std::vector{results.in_words(rows, "return"),
                           short_number(results.average_of(rows, "random_return")),
                           results.in_words(rows, "auc"),
                           short_number(results.average_of(rows, "chance_auc"))};
      }};
}

}  // namespace

StudyText identity_text(const Results& results) {
  const Frame& frame = results.rows;
  const IdentityWords words =
      results.is_in_car() ? words_in_car() : words_in_world(frame.text(0, "env"));
  StudyText text = words.text;
  for (const auto& [key, rows] :
       frame.group(frame.where(hiders_in(frame), "status", "ok"), words.finding_per))
    text.findings.push_back(words.of_hider(results, rows));
  const Rows scored = frame.where(frame.all(), "status", "ok");
  if (const Rows of_a = frame.where(scored, "agent", "a"); !of_a.empty())
    text.findings.push_back(words.of_a(results, of_a));
  text.findings.push_back(closing_finding(results));
  for (const auto& [key, rows] : frame.group(scored, {"agent", "penalty"})) {
    for (const Rows& own : some_values(frame, rows, "lambda", 4)) {
      std::vector<std::string>& cells =
          text.methods.rows.emplace_back(words.measures(results, own));
      cells.insert(cells.begin(),
                   {frame.text(key[0]), frame.text(key[1]), frame.text(own[0], "lambda")});
    }
  }
  return text;
}

}  // namespace tacit
