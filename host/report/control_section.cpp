// The findings and the figures of a control study.
#include <algorithm>

#include <fmt/format.h>

#include "host/report/lines.h"
#include "host/report/section.h"

namespace tacit {
namespace {

// Those of the actor-critics with the most users, and those of every other learner.
Rows with_most_users(const Frame& frame, const Rows& rows, const std::string& column) {
  double most = 0;
  for (const std::uint32_t row : rows) most = std::fmax(most, frame.number(row, column));
  return frame.where(rows, [&](auto row) { return !(frame.number(row, column) < most); });
}

std::string arm_label(const Results& results, const Frame& frame, std::uint32_t row) {
  const std::string method = frame.text(row, "method");
  return results.has_epsilon(method) ? method + ", ε = " + frame.text(row, "epsilon") : method;
}

class ControlCharts {
 public:
  explicit ControlCharts(const Results& results) : results_(results), frame_(results.rows) {}

  std::vector<Figure> all() const {
    std::vector<Figure> figures;
    const Rows hidden = frame_.where(
        frame_.all(), [&](auto row) { return results_.has_epsilon(frame_.text(row, "method")); });
    const Rows with_users =
        frame_.where(frame_.all(), [&](auto row) { return frame_.number(row, "users") > 0; });
    if (hidden.empty() && !results_.trainers.empty()) {
      const Rows shown = with_most_users(frame_, frame_.all(), "users");
      figures.push_back(custom_chart(results_, {"method", "return"}, shown).figure);
    }
    if (!hidden.empty()) {
      figures.push_back(
          by_env({"epsilon", "What protecting each user costs",
                  "The return is the reward that an agent earns in an episode. Further left, each "
                  "user is better hidden, by more noise; at inf there is none."},
                 hidden, "epsilon", "users"));
    }
    if (!with_users.empty()) {
      figures.push_back(by_env({"users", "Return against the number of users",
                                "The noise does not grow with the users, so more of them buy back "
                                "what privacy costs. Put "
                                "actor_critic.users in the study's grid to draw more points."},
                               with_users, "users", "epsilon"));
    }
    if (!results_.curves.all().empty()) figures.push_back(training());
    return figures;
  }

 private:
  // A panel per world, and a line for each method and value of `by`.
  Figure by_env(const Figure& figure, const Rows& rows, const std::string& x,
                const std::string& by) const {
    const bool by_users = by == "users";
    const std::map<Frame::Key, Style> styles = styles_by(frame_, rows, {"method", by});
    std::vector<Panel> panels;
    for (const auto& [env, members] : frame_.group(rows, {"env"})) {
      Panel& panel =
          panels.emplace_back(Panel{frame_.text(env[0]), axis_for(x), axis_for("return")});
      if (by_users) panel.x.label = "ε, per user";
      panel.series.push_back(
          level_of("random play", results_.average_of(members, "random_return")));
      for (const auto& [key, own] : frame_.group(members, {"method", by})) {
        std::string label = by_users ? frame_.text(key[0]) : arm_label(results_, frame_, own[0]);
        if (by_users && !key[1].is_empty()) label += ", " + frame_.text(key[1]) + " users";
        panel.series.push_back(
            {label, styles.at(key), points_along(results_, frame_, own, x, "return")});
      }
    }
    return drawn(figure, results_, rows, panels);
  }

  Figure training() const {
    const Frame& curves = results_.curves;
    const std::map<Frame::Key, Style> styles =
        styles_by(curves, curves.all(), {"method", "epsilon"});
    std::vector<Panel> panels;
    for (const auto& [env, members] :
         curves.group(with_most_users(curves, curves.all(), "actor_critic.users"), {"env"})) {
      Panel& panel = panels.emplace_back(curve_panel(curves.text(env[0])));
      panel.x.logarithmic = true;
      for (const auto& [key, own] : curves.group(members, {"method", "epsilon"})) {
        const std::string label = arm_label(results_, curves, own[0]);
        panel.series.push_back({label, styles.at(key), curve_points(results_, own)});
      }
    }
    return drawn(
        {"training", "Learning curves",
         "Episodes in training explore, so they return less than the greedy policy does. A curve "
         "that still rises at its end would gain from more steps or users. The actor-critics are "
         "shown at the largest number of users."},
        results_, with_most_users(frame_, frame_.all(), "users"), panels);
  }

  const Results& results_;
  const Frame& frame_;
};

std::vector<std::string> env_findings(const Results& results, const Rows& rows, bool explains) {
  const Frame& frame = results.rows;
  const std::string world = frame.text(rows[0], "env");
  const auto earned = [&](const Rows& own) { return results.average_of(own, "return"); };
  const std::string of_random =
      "; random play earns " + short_number(results.average_of(rows, "random_return"));
  std::vector<Rows> plain =
      some_values(frame, frame.where(rows, "epsilon", "inf"), "method", SIZE_MAX);
  std::vector<std::string> findings;
  if (!plain.empty()) {
    const Rows& best = *std::ranges::max_element(plain, {}, earned);
    findings.push_back(
        fmt::format("In {}, the method {} earned a reward of {} an episode without noise{}{}.",
                    world, frame.text(best[0], "method"), short_number(earned(best)),
                    plain.size() > 1 ? ", and no other earned more" : "", of_random));
  }
  if (const Rows noisy = at_usual_epsilon(frame, rows); !noisy.empty()) {
    const Rows best = std::ranges::max(some_values(frame, noisy, "method", SIZE_MAX), {}, earned);
    const std::string epsilon = frame.text(best[0], "epsilon");
    findings.push_back(fmt::format("In {}, with {} at {}, the method {} earned {}{}.", world,
                                   protection_in_words(results, best[0]),
                                   explains ? budget_in_words(epsilon) : "ε = " + epsilon,
                                   frame.text(best[0], "method"), short_number(earned(best)),
                                   plain.empty() ? of_random : ""));
  }
  return findings;
}

std::string task_in_words(const std::string& world) {
  if (world == "cartpole") return "a cart balances a pole, and earns 1 for each step, up to 500";
  if (world == "acrobot")
    return "a jointed arm swings itself up, and pays 1 for each step until then";
  if (world == "mountain-car")
    return "a weak car rocks out of a valley, and pays 1 for each step until then";
  if (world == "mountain-car-continuous")
    return "a weak car rocks out of a valley, earns 100 at the top, and pays for its effort";
  if (world == "pendulum")
    return "a weak motor swings a pendulum upright, and pays for each step that it is off";
  return {};
}

Terms control_terms(const Results& results) {
  const Frame& frame = results.rows;
  Terms terms = {{"Return", "the reward that a trained agent earns in an episode"},
                 {"Users", "the people that an actor-critic learns from. Each plays one episode"},
                 {"ε", kEpsilonInWords}};
  for (const auto& [key, rows] : frame.group(frame.all(), {"env"})) {
    const std::string world = frame.text(key[0]);
    if (results.is_built_in(world) && !task_in_words(world).empty())
      terms.emplace_back(world, task_in_words(world));
  }
  for (const auto& [key, rows] : frame.group(frame.all(), {"method"})) {
    const std::string name = frame.text(key[0]);
    terms.emplace_back(name, results.description_of(name));
  }
  return terms;
}

}  // namespace

StudyText control_text(const Results& results) {
  const Frame& frame = results.rows;
  const bool has_noise = !at_usual_epsilon(frame, frame.all()).empty();
  StudyText text{
      {},
      "",
      {"The actor-critics are shown with the most users that were tried.",
       {"World", "Method", "ε", "It protects", "Users", "Return", "Random play"}},
      has_noise ? "An agent learns a task from its users' episodes, with noise added so that "
                  "the result hardly shows whether any one of them took part."
                : "An agent learns a task in a simulated world, with no noise to hide its users.",
      control_terms(results)};
  std::vector<Rows> arms;
  for (const auto& [env, all] : frame.group(frame.all(), {"env"})) {
    const Rows rows = with_most_users(frame, all, "users");
    if (const Rows scored = frame.where(rows, "status", "ok"); !scored.empty())
      std::ranges::copy(env_findings(results, scored, text.findings.empty()),
                        std::back_inserter(text.findings));
    std::string world = frame.text(env[0]);
    for (const auto& [key, runs] : frame.group(rows, {"method"})) {
      std::string name = frame.text(key[0]);
      for (const Rows& own : some_epsilons(frame, runs)) {
        text.methods.rows.push_back({std::exchange(world, ""), std::exchange(name, ""),
                                     frame.text(own[0], "epsilon"),
                                     unit_in_words(frame.text(own[0], "privacy_unit")),
                                     frame.text(own[0], "users"), results.in_words(own, "return"),
                                     short_number(results.average_of(own, "random_return"))});
        arms.push_back(own);
      }
    }
  }
  text.methods = with_runs_and_settings(text.methods, results, arms);
  text.findings.push_back(closing_finding(results));
  return text;
}

std::vector<Figure> control_figures(const Results& results) { return ControlCharts(results).all(); }

}  // namespace tacit
