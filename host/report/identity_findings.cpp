// What an identity study found, in words.
#include <algorithm>

#include <fmt/format.h>

#include "host/report/identity_ends.h"
#include "host/report/lines.h"
#include "host/report/section.h"

namespace tacit {
namespace {

using Sentences = std::vector<std::string>;

// What differs between the car and any other world. The rows are of runs that did not fail.
struct IdentityWords {
  StudyText text;  // Without its findings, and without the rows of its table.
  const char* leak;
  // Each goes on from "Without hiding, " or from "At its best hidden, ".
  std::string (*when_loosest)(const Results&, const HidingEnds&);
  std::string (*when_hidden)(const Results&, const HidingEnds&);
  Sentences (*measures)(const Results&, const Rows&);  // For a row of the table.
};

Terms hiding_terms() {
  return {{"Nat", "a unit of evidence. Each one multiplies the eavesdropper's odds by about 2.7"},
          {"λ",
           "the weight on hiding. An agent gives up λ of its reward for each nat that it gives "
           "away, so a larger λ hides it better and costs it more"},
          {"Penalty",
           "how an agent measures what it gives away, in training. The penalty exact "
           "uses the world's equations; next-state and transition use a second net, "
           "which sees the next state or the whole step"}};
}

// Of the runs' own medians. It is infinite where most games end first.
double median_detection(const Frame& frame, const Rows& rows) {
  return median_of(frame.numbers(rows, "detection_steps"));
}

std::string nats(const Results& results, const Rows& rows) {
  const Estimate kl = results.estimate(rows, "kl_exact");
  const double most = kl.is_of_few_runs && !kl.seeds.empty() ? std::ranges::max(kl.seeds) : kl.high;
  return kl.value > 0 && kl.value < 1e-3 && !(most >= 1e-3) ? "under 0.001" : with_interval(kl);
}

std::string share_detected(const Results& results, const Rows& rows) {
  return percent(results.average_of(rows, "detected_share"));
}

std::string change_in(const Results& results, const HidingEnds& ends, const char* column) {
  return fmt::format("went from {} to {}", short_number(results.average_of(ends.loosest, column)),
                     short_number(results.average_of(ends.hidden, column)));
}

IdentityWords words_in_car(const std::string& agent) {
  Terms terms = {{"Agents",
                  "a, the ordinary driver, wants speed without crashes; b wants speed at "
                  "any price; and b-prime wants to stand still"}};
  std::ranges::copy(hiding_terms(), std::back_inserter(terms));
  terms.insert(terms.end(), {{"Leak", "the nats that an agent gives away at each step, on average"},
                             {"Recognised",
                              "the eavesdropper, who sees the car's place and speed, has come to "
                              "odds of 99 to 1 that the driver is not a"},
                             {"Median step",
                              "how soon that happens. It is inf where most games end first, in "
                              "half of the runs or more"}});
  return {{{},
           "",
           {"The row of agent a is the chance level.",
            {"Agent", "Penalty", "λ", "Speed", "Crashes a game", "Leak", "Games recognised",
             "Median step"}},
           "A car drives in a valley, and agent " + agent +
               ", a driver with a goal of its own, tries to pass for the ordinary driver before an "
               "eavesdropper who watches the car move.",
           terms},
          "kl_exact",
          [](const Results& results, const HidingEnds& ends) {
            return fmt::format(
                "agent {} was recognised in {} of its games, while the ordinary driver set off the "
                "alarm in {}",
                results.rows.text(ends.loosest[0], "agent"), share_detected(results, ends.loosest),
                percent(results.average_of(ends.loosest, "false_alarms")));
          },
          [](const Results& results, const HidingEnds& ends) {
            return fmt::format("agent {} was recognised in {} of its games, and its speed {}",
                               results.rows.text(ends.hidden[0], "agent"),
                               share_detected(results, ends.hidden),
                               change_in(results, ends, "speed"));
          },
          [](const Results& results, const Rows& rows) {
            return Sentences{results.in_words(rows, "speed"), results.in_words(rows, "crashes"),
                             nats(results, rows), share_detected(results, rows),
                             short_number(median_detection(results.rows, rows))};
          }};
}

// It rests on the lower end of each run's own interval.
std::string hiding_verdict(const Results& results, const Rows& rows) {
  const Frame& frame = results.rows;
  const Rows recognised = frame.where(rows, [&](auto row) {
    return std::fmax(frame.number(row, "auc_low"), frame.number(row, "stretch_auc_low")) > 0.5;
  });
  if (2 * recognised.size() > rows.size()) return "so it is not hidden";
  if (recognised.empty()) return "which may be luck";
  return fmt::format("which is beyond luck in {} of {} runs", recognised.size(), rows.size());
}

// A table is the only parameter that is given as text.
bool replays_training_rows(const Settings& settings) {
  bool has_table = false;
  for (const auto& [key, value] : settings.all().items()) {
    if (key.starts_with("hold_out.") && key != "hold_out.reference" && value != 0) return false;
    has_table |= (key.starts_with("env.") || key.starts_with("rewards.")) && value.is_string();
  }
  return has_table;
}

bool has_stretches(const Results& results) {
  return !results.rows.numbers(results.rows.all(), "stretch_auc").empty();
}

std::string stretch_finding(const Results& results, const HidingEnds& ends) {
  const std::string then = ends.hidden.empty()
                               ? ""
                               : " at first, and " +
                                     percent(results.average_of(ends.hidden, "stretch_auc")) +
                                     " at its best hidden";
  return fmt::format(
      "From a stretch of {} steps alone, agent {} was told apart {} of the time{}; a guess gives "
      "50%.",
      to_text(results.settings_of(ends.loosest[0]).at("eavesdropper.steps")),
      results.rows.text(ends.loosest[0], "agent"),
      percent(results.average_of(ends.loosest, "stretch_auc")), then);
}

IdentityWords words_in_world(const std::string& world, const std::string& agent) {
  Terms terms = {{"Return", "the reward that an agent collects in an episode"},
                 {"AUC",
                  "how often the eavesdropper, shown an episode of each, picks the right one. "
                  "A guess gives 0.5. A low AUC shows only that this eavesdropper failed"},
                 {"Chance", "the AUC that agent a's own other episodes got"}};
  std::ranges::copy(hiding_terms(), std::back_inserter(terms));
  return {
      {{},
       "",
       {"", {"Agent", "Penalty", "λ", "Return", "Random play", "AUC", "Chance"}},
       fmt::format(
           "In the world {}, agent {} has a goal of its own, and tries to pass for an ordinary "
           "one, before an eavesdropper who has studied the episodes of both.",
           world, agent),
       terms},
      "auc",
      [](const Results& results, const HidingEnds& ends) {
        return fmt::format(
            "agent {} was told from the ordinary one {} of the time, against 50% for a guess{}",
            results.rows.text(ends.loosest[0], "agent"),
            percent(results.average_of(ends.loosest, "auc")),
            ends.hidden.empty() ? fmt::format(", {}", hiding_verdict(results, ends.loosest)) : "");
      },
      [](const Results& results, const HidingEnds& ends) {
        return fmt::format(
            "agent {} was told apart {} of the time, {}, and the reward it earned {}",
            results.rows.text(ends.hidden[0], "agent"),
            percent(results.average_of(ends.hidden, "auc")), hiding_verdict(results, ends.hidden),
            change_in(results, ends, "return"));
      },
      [](const Results& results, const Rows& rows) {
        // A recording has no return.
        const double at_random = results.average_of(rows, "random_return");
        Sentences cells = {"", ""};
        if (!std::isnan(at_random))
          cells = {results.in_words(rows, "return"), short_number(at_random)};
        for (const std::string column : {"auc", "stretch_auc"}) {
          if (column != "auc" && !has_stretches(results)) continue;
          cells.insert(cells.end(), {results.in_words(rows, column),
                                     short_number(results.average_of(rows, "chance_" + column))});
        }
        return cells;
      }};
}

}  // namespace

StudyText identity_text(const Results& results) {
  const Frame& frame = results.rows;
  const Rows hiders = hiders_in(frame);
  const std::string agent = hiders.empty() ? "b" : frame.text(hiders[0], "agent");
  const IdentityWords words =
      results.is_in_car() ? words_in_car(agent) : words_in_world(frame.text(0, "env"), agent);
  StudyText text = words.text;
  if (has_stretches(results)) {
    text.methods.columns.insert(text.methods.columns.end(), {"AUC of a stretch", "Chance"});
    text.terms.emplace_back("Stretch", "a part of an episode, which is eavesdropper.steps long");
  }
  Sentences details;
  std::set<Frame::Key> named;  // The table must have the rows that the findings are about.
  for (const auto& [key, rows] : frame.group(frame.where(hiders, "status", "ok"), {"agent"})) {
    const HidingEnds ends = hiding_ends(results, rows, words.leak);
    const bool hides = frame.number(ends.loosest[0], "lambda") > 0;
    const bool has_choices = frame.varies(rows, "lambda");
    text.findings.push_back((!hides        ? "Without hiding, "
                             : has_choices ? "When it tried least to hide, "
                                           : "While trying to hide, ") +
                            words.when_loosest(results, ends) + ".");
    if (has_stretches(results)) details.push_back(stretch_finding(results, ends));
    if (ends.hidden.empty()) {
      if (has_choices) text.findings.emplace_back("Trying harder to hide did not lower its leak.");
      continue;
    }
    text.findings.push_back("At its best hidden, " + words.when_hidden(results, ends) + ".");
    const Frame::Key best = {key[0], frame.cell(ends.hidden[0], "penalty"),
                             frame.cell(ends.hidden[0], "lambda")};
    named.insert(best);
    details.push_back(fmt::format("Agent {} was best hidden under the penalty {}, at λ = {}.",
                                  frame.text(best[0]), frame.text(best[1]), frame.text(best[2])));
  }
  if (!results.is_in_car() && replays_training_rows(results.settings_of(0))) {
    details.emplace_back(
        "No rows of a table were held out, so the agent and the eavesdropper may both know the "
        "rows by heart, and these figures hold for those rows alone. To judge on new ones, set "
        "hold_out.NAME.");
  }
  text.findings.insert(text.findings.end(), details.begin(), details.end());
  text.findings.push_back(closing_finding(results));

  std::vector<Rows> arms;
  for (const auto& [key, rows] : frame.group(frame.all(), {"agent", "penalty"})) {
    const std::vector<Rows> spread = some_values(frame, rows, "lambda", 4);
    for (const auto& [lambda, own] : frame.group(rows, {"lambda"})) {
      if (std::ranges::count(spread, own) == 0 && !named.contains({key[0], key[1], lambda[0]}))
        continue;
      Sentences& cells = text.methods.rows.emplace_back(words.measures(results, own));
      cells.insert(cells.begin(), {frame.text(key[0]), frame.text(key[1]), frame.text(lambda[0])});
      arms.push_back(own);
    }
  }
  text.methods = with_runs_and_settings(text.methods, results, arms);
  return text;
}

}  // namespace tacit
