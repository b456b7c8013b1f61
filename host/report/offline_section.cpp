// The findings and the figures of an offline study.
#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "host/report/lines.h"
#include "host/report/section.h"

namespace tacit {
namespace {

Rows scored_offline_runs(const Frame& frame, const Rows& rows) {
  return frame.where(rows, [&](auto row) { return !std::isnan(frame.number(row, "return")); });
}

std::string offline_label(const Frame& frame, std::uint32_t row) {
  const std::string method = frame.text(row, "method");
  if (std::isfinite(frame.number(row, "epsilon")))
    return method + ", ε = " + frame.text(row, "epsilon");
  return method == "logs" ? "logs, without noise" : method;
}

// A line for each method and value of `by`.
Figure offline_figure(const Results& results, const Figure& figure, const Rows& rows,
                      const std::string& x, const std::string& by) {
  const Frame& frame = results.rows;
  Panel panel{frame.text(rows[0], "log"), axis_for(x), axis_for("return")};
  if (x == "epsilon") panel.x.label = "ε, per user";
  panel.series.push_back(level_of("the log", results.average_of(rows, "logged_return")));
  const std::map<Frame::Key, Style> styles = styles_by(frame, rows, {"method", by});
  for (const auto& [key, own] : frame.group(rows, {"method", by})) {
    panel.series.push_back({by == "users"
                                ? frame.text(key[0]) + ", " + frame.text(key[1]) + " users"
                                : offline_label(frame, own[0]),
                            styles.at(key), points_along(results, frame, own, x, "return")});
  }
  return drawn(figure, results, rows, {panel}, {.columns = 1});
}

// The rows have one number of users. A method must not lead by the runs that it lost.
std::vector<std::string> offline_findings(const Results& results, const Rows& rows) {
  const Frame& frame = results.rows;
  const auto scored = [&](const Rows& own) { return scored_offline_runs(frame, own); };
  const auto earned = [&](const Rows& own) { return results.average_of(scored(own), "return"); };
  const auto best_method = [&](const Rows& some) {
    return std::ranges::max(some_values(frame, some, "method", SIZE_MAX), {}, [&](const Rows& own) {
      return std::pair(static_cast<double>(scored(own).size()) / static_cast<double>(own.size()),
                       std::fmax(earned(own), -HUGE_VAL));
    });
  };
  const auto outcome = [&](const Rows& own) {
    const std::size_t lost = own.size() - scored(own).size();
    if (lost == own.size()) return std::string("gave no policy");
    return fmt::format(
        "earned a reward of {} an episode{}", short_number(earned(own)),
        lost > 0 ? fmt::format(", but gave no policy in {} of {} runs", lost, own.size()) : "");
  };
  const std::string users = frame.text(rows[0], "users");
  const std::string of_log = "; the logged behaviour earned " +
                             short_number(results.average_of(scored(rows), "logged_return"));
  std::vector<std::string> findings;
  if (const Rows noisy = at_usual_epsilon(frame, rows); !noisy.empty()) {
    const Rows best = best_method(noisy);
    const bool is_claim = results.trainer_named(frame.text(best[0], "method")) != nullptr;
    findings.push_back(fmt::format(
        "With {}{} at {}, the method {} {}{}.", is_claim ? users + " users, and " : "",
        protection_in_words(results, best[0]), budget_in_words(frame.text(best[0], "epsilon")),
        frame.text(best[0], "method"), outcome(best), of_log));
  }
  if (const Rows plain = frame.where(rows, "epsilon", "inf"); !plain.empty()) {
    const Rows best = best_method(plain);
    findings.push_back(fmt::format("Without noise, the method {} {}{}{}.",
                                   frame.text(best[0], "method"), outcome(best),
                                   best.size() < plain.size() ? ", and no other did better" : "",
                                   findings.empty() ? " from " + users + " users" + of_log : ""));
  }
  return findings;
}

Terms offline_terms(const Results& results) {
  const Frame& frame = results.rows;
  Terms terms = {
      {"Return", results.experiment->study().settings.is("env", "")
                     ? "the reward that a policy earns in an episode, which in a bandit log is one "
                       "row. It is estimated on users whom no run learnt from"
                     : "the reward that a policy earns in an episode of the simulated world"},
      {"The log", "the return of the behaviour that was logged. A policy should beat it"},
      {"Users", "the people in the log that a run learns from, each with all their rows"},
      {"ε", kEpsilonInWords}};
  for (const auto& [key, rows] : frame.group(frame.all(), {"method"})) {
    const std::string name = frame.text(key[0]);
    terms.emplace_back(name, results.description_of(name));
  }
  return terms;
}

}  // namespace

StudyText offline_text(const Results& results) {
  const Frame& frame = results.rows;
  StudyText text{
      {},
      "",
      {"A run that a release would refuse has no return, and counts as failed.",
       {"Users", "Method", "ε", "It protects", "Return", "The log"}},
      at_usual_epsilon(frame, frame.all()).empty()
          ? "A policy is learnt from a log of what users did, with no noise to hide them."
          : "A policy is learnt from a log of what users did, with noise added so that it hardly "
            "shows whether any one of them is in the log.",
      offline_terms(results)};
  std::vector<Rows> arms;
  for (const Rows& of_users : some_values(frame, frame.all(), "users", 4)) {
    // The last that has any return is the one with the most users.
    if (!scored_offline_runs(frame, of_users).empty())
      text.findings = offline_findings(results, of_users);
    std::string users = frame.text(of_users[0], "users");
    for (const auto& [key, runs] : frame.group(of_users, {"method"})) {
      std::string name = frame.text(key[0]);
      for (const Rows& own : some_epsilons(frame, runs)) {
        text.methods.rows.push_back(
            {std::exchange(users, ""), std::exchange(name, ""), frame.text(own[0], "epsilon"),
             unit_in_words(frame.text(own[0], "privacy_unit")), results.in_words(own, "return"),
             short_number(results.average_of(own, "logged_return"))});
        arms.push_back(own);
      }
    }
  }
  text.methods = with_runs_and_settings(text.methods, results, arms);
  if (text.findings.empty()) text.findings.emplace_back("No run has a return.");
  text.findings.push_back(closing_finding(results));
  return text;
}

std::vector<Figure> offline_figures(const Results& results) {
  const Frame& frame = results.rows;
  std::vector<Figure> figures;
  if (scored_offline_runs(frame, frame.all()).empty()) return figures;
  const Rows with_noise = frame.where(
      frame.all(), [&](auto row) { return std::isfinite(frame.number(row, "epsilon")); });
  Rows hidden;
  for (const auto& [key, own] : frame.group(with_noise, {"method"})) {
    const Rows of_method = frame.where(frame.all(), "method", frame.text(key[0]));
    hidden.insert(hidden.end(), of_method.begin(), of_method.end());
  }
  if (!scored_offline_runs(frame, hidden).empty()) {
    figures.push_back(offline_figure(
        results,
        {"epsilon", "What protecting each user costs",
         "The return is the reward that a policy earns in an episode. Further left, each user is "
         "better hidden, by more noise; at inf there is none. A policy is worth deploying only "
         "above the grey line, which is what the users already got."},
        hidden, "epsilon", "users"));
  }
  figures.push_back(offline_figure(
      results,
      {"users", "Return against the number of users",
       "More users buy back what privacy costs. List several under users to draw more points."},
      frame.all(), "users", "epsilon"));
  return figures;
}

}  // namespace tacit
