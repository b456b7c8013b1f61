#include "host/report/identity_ends.h"

#include "host/report/lines.h"

namespace tacit {

HidingEnds hiding_ends(const Results& results, const Rows& rows, const std::string& leak) {
  const Frame& frame = results.rows;
  HidingEnds ends{frame.group(rows, {"lambda"}).begin()->second, {}};
  // Where whole episodes are always told apart, stretches of them may still differ.
  const auto leak_of = [&](const Rows& own) {
    return std::pair(results.average_of(own, leak),
                     std::fmax(results.average_of(own, "stretch_auc"), 0));
  };
  auto lowest = leak_of(ends.loosest);
  for (const auto& [key, own] : frame.group(rows, {"penalty", "lambda"})) {
    if (key[1] == frame.cell(ends.loosest[0], "lambda") || !(leak_of(own) < lowest)) continue;
    lowest = leak_of(own);
    ends.hidden = own;
  }
  return ends;
}

Rows DrawnRuns::rows() const {
  Rows all = {of_a};
  for (const auto& [title, row] : hiders) all.push_back(row);
  return all;
}

std::optional<DrawnRuns> runs_to_draw(const Results& results, const std::string& leak) {
  const Frame& frame = results.rows;
  const Rows hiders = frame.where(hiders_in(frame), "status", "ok");
  if (hiders.empty()) return {};
  const std::string agent = frame.text(hiders[0], "agent");
  const HidingEnds ends = hiding_ends(results, frame.where(hiders, "agent", agent), leak);
  const Rows of_a = frame.where(frame.where(frame.all(), "status", "ok"), "penalty", "");
  for (const std::uint32_t row : of_a) {
    const std::string seed = frame.text(row, "seed");
    const Rows loosest = frame.where(ends.loosest, "seed", seed);
    const Rows hidden = frame.where(ends.hidden, "seed", seed);
    if (loosest.empty() || hidden.empty() != ends.hidden.empty()) continue;
    const bool hides = frame.number(loosest[0], "lambda") > 0;
    DrawnRuns runs{row,
                   {{"Agent " + agent + (hides ? ", hiding least" : ", not hiding"), loosest[0]}}};
    if (!hidden.empty())
      runs.hiders.emplace_back("Agent " + agent + ", at its best hidden", hidden[0]);
    return runs;
  }
  return {};
}

}  // namespace tacit
