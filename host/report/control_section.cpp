// The findings and the figures of a control study.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/report/lines.h"
#include "host/report/section.h"
#include "host/sweep/settings/methods.h"

namespace tacit {
namespace {

constexpr const char* kPrivateMethod = "actor-critic-dp";

// Those of the actor-critics with the most users, and those of every other learner.
Rows with_most_users(const Frame& frame, const Rows& rows, const std::string& column) {
  double most = 0;
  for (const std::uint32_t row : rows) most = std::fmax(most, frame.number(row, column));
  return frame.where(rows, [&](auto row) { return !(frame.number(row, column) < most); });
}

std::string arm_label(const Frame& frame, std::uint32_t row) {
  const std::string method = frame.text(row, "method");
  return method == kPrivateMethod ? method + ", ε = " + frame.text(row, "epsilon") : method;
}

class ControlCharts {
 public:
  explicit ControlCharts(const Results& results) : results_(results), frame_(results.rows) {}

  std::vector<Figure> all() const {
    std::vector<Figure> figures;
    const Rows hidden = frame_.where(frame_.all(), "method", kPrivateMethod);
    const Rows with_users =
        frame_.where(frame_.all(), [&](auto row) { return frame_.number(row, "users") > 0; });
    if (!hidden.empty()) {
      figures.push_back(by_env({"epsilon", "Return against ε",
                                "A smaller ε hides each user better, and takes more noise. The "
                                "distance below the level of "
                                "ε = inf is what that costs, and the grey line is random play."},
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
        const std::string label = arm_label(frame_, own[0]);
        panel.series.push_back(
            {by_users ? frame_.text(key[0]) + ", " + frame_.text(key[1]) + " users" : label,
             styles.at(key), points_along(results_, frame_, own, x, "return")});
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
        const std::string label = arm_label(curves, own[0]);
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

std::string env_finding(const Results& results, const Rows& rows) {
  const Frame& frame = results.rows;
  std::vector<std::string> plain, hidden;
  Rows noisy;
  for (const auto& [key, own] :
       frame.group(with_most_users(frame, rows, "users"), {"method", "epsilon"})) {
    const std::string value = results.in_words(own, "return");
    if (std::isinf(key[1].number)) {
      plain.push_back(frame.text(key[0]) + " returned " + value);
    } else {
      hidden.push_back(value + " at ε = " + frame.text(key[1]));
      noisy = own;
    }
  }
  std::vector<std::string> sentences;
  if (!noisy.empty()) {
    sentences.push_back(fmt::format("with each of {} users protected, {} returned {}",
                                    frame.text(noisy[0], "users"), kPrivateMethod,
                                    fmt::join(hidden, ", and ")));
  }
  if (!plain.empty()) {
    sentences.push_back(fmt::format("{} noise, {}", noisy.empty() ? "without" : "Without",
                                    fmt::join(plain, ", and ")));
  }
  return fmt::format("In {}, {}. Random play returned {}.", frame.text(rows[0], "env"),
                     fmt::join(sentences, ". "),
                     short_number(results.average_of(rows, "random_return")));
}

std::string task_in_words(const std::string& world) {
  if (world == "cartpole")
    return " In cartpole, a cart balances a pole, and earns 1 for each step, up to 500.";
  if (world == "acrobot")
    return " In acrobot, a jointed arm swings itself up, and pays 1 for each step until then.";
  if (world == "mountain-car")
    return " In mountain-car, a weak car rocks out of a valley, and pays 1 for each step until "
           "then.";
  return {};
}

}  // namespace

StudyText control_text(const Results& results) {
  const Frame& frame = results.rows;
  StudyText text{
      {},
      "An agent learns a task in a simulated world, and its return is the reward that it then "
      "collects in an episode. The actor-critic learns from users, who play one episode each. Its "
      "private form adds noise, and the privacy budget ε bounds how much the trained weights can "
      "show of whether any one user took part. A smaller ε means more noise; inf means none.",
      {"The actor-critics are shown with the most users that were tried.",
       {"World", "Method", "What it does", "ε", "It protects", "Users", "Return", "Random play"}}};
  for (const auto& [env, rows] : frame.group(frame.where(frame.all(), "status", "ok"), {"env"})) {
    const std::string world = frame.text(env[0]);
    text.findings.push_back(env_finding(results, rows));
    text.setting += task_in_words(world);
    for (const auto& [key, runs] : frame.group(with_most_users(frame, rows, "users"), {"method"})) {
      std::string name = frame.text(key[0]);
      std::string description(
          find_named(control_methods(), name, "method", results.folder).description);
      for (const Rows& own : some_values(frame, runs, "epsilon", 4)) {
        text.methods.rows.push_back(
            {world, std::exchange(name, ""), std::exchange(description, ""),
             frame.text(own[0], "epsilon"),
             frame.text(own[0], "privacy_unit") == "user" ? "each user" : "nothing",
             frame.text(own[0], "users"), results.in_words(own, "return"),
             short_number(results.average_of(own, "random_return"))});
      }
    }
  }
  text.findings.push_back(closing_finding(results));
  return text;
}

std::vector<Figure> control_figures(const Results& results) { return ControlCharts(results).all(); }

}  // namespace tacit
