// What an identity study in the car found, in words.
#include <algorithm>

#include <fmt/format.h>

#include "host/report/lines.h"
#include "host/report/section.h"

namespace tacit {
namespace {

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

std::string hider_finding(const Results& results, const Rows& rows) {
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

}  // namespace

StudyText identity_text(const Results& results) {
  const Frame& frame = results.rows;
  const Rows scored = frame.where(frame.all(), "status", "ok");
  StudyText text{
      {},
      "A car drives in a valley between two walls. Agent a is the ordinary driver, who wants speed "
      "without crashes. Agent b wants speed at any price, and b-prime wants to stand still. Both "
      "try to pass for a before an eavesdropper, who sees the car's position and velocity. A nat "
      "is a unit of evidence: each one multiplies the eavesdropper's odds by about 2.7, and at 4.6 "
      "they reach 99 to 1, which counts as recognised. An agent gives up λ of its reward for each "
      "nat that it gives away, so a larger λ hides it better and costs it more.",
      {std::string(kPenaltiesInWords) +
           " The median step is inf where most games end before the agent is recognised.",
       {"Agent", "Penalty", "λ", "Speed", "Crashes a game", "Leak, nats a step", "Games recognised",
        "Median step"}}};
  for (const auto& [agent, rows] : frame.group(scored, {"agent"})) {
    if (frame.text(agent[0]) != "a") text.findings.push_back(hider_finding(results, rows));
  }
  if (const Rows reference = frame.where(scored, "agent", "a"); !reference.empty()) {
    text.findings.push_back(
        fmt::format("The chance level is agent a, whom the others hide behind. The alarm sounded "
                    "in {}, and its "
                    "speed was {}.",
                    recognised(results, reference), results.in_words(reference, "speed")));
  }
  text.findings.push_back(closing_finding(results));
  for (const auto& [key, rows] : frame.group(scored, {"agent", "penalty"})) {
    for (const Rows& own : some_values(frame, rows, "lambda", 4)) {
      text.methods.rows.push_back(
          {frame.text(key[0]), frame.text(key[1]), frame.text(own[0], "lambda"),
           results.in_words(own, "speed"), results.in_words(own, "crashes"), nats(results, own),
           share_detected(results, own), short_number(median_detection(frame, own))});
    }
  }
  return text;
}

}  // namespace tacit
