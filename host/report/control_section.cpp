// The findings and the figures of a control study.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/report/lines.h"
#include "host/report/section.h"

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
  explicit ControlCharts(const Results& results) : results_(results), frame_(results.rows) {
    // A method, at one ε, keeps its colour in every figure.
    for (const auto& [key, rows] : frame_.group(frame_.all(), {"method", "epsilon"}))
      styles_.emplace(arm_label(frame_, rows[0]), styles_.size());
  }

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
    std::map<Frame::Key, int> user_styles;
    for (const auto& [key, own] : frame_.group(rows, {"users"}))
      user_styles.emplace(key, styles_.size() + user_styles.size());
    std::vector<Panel> panels;
    for (const auto& [env, members] : frame_.group(rows, {"env"})) {
      Panel& panel =
          panels.emplace_back(Panel{frame_.text(env[0]), axis_for(x), axis_for("return")});
      if (by_users) panel.x.label = "ε, per user";
      panel.series.push_back(
          level_of("random play", results_.average_of(members, "random_return")));
      for (const auto& [key, own] : frame_.group(members, {"method", by})) {
        const std::string label = arm_label(frame_, own[0]);
        panel.series.push_back({by_users ? frame_.text(key[1]) + " users" : label,
                                {by_users ? user_styles.at({key[1]}) : styles_.at(label)},
                                points_along(results_, frame_, own, x, "return")});
      }
    }
    return drawn(figure, results_, rows, panels);
  }

  Figure training() const {
    const Frame& curves = results_.curves;
    std::vector<Panel> panels;
    for (const auto& [env, members] :
         curves.group(with_most_users(curves, curves.all(), "actor_critic.users"), {"env"})) {
      Panel& panel = panels.emplace_back(curve_panel(curves.text(env[0])));
      panel.x.logarithmic = true;
      for (const auto& [key, own] : curves.group(members, {"method", "epsilon"})) {
        const std::string label = arm_label(curves, own[0]);
        panel.series.push_back({label, {styles_.at(label)}, curve_points(results_, own)});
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
  std::map<std::string, int> styles_;
};

std::string env_finding(const Results& results, const Rows& rows) {
  const Frame& frame = results.rows;
  std::vector<std::string> plain, hidden;
  Rows noisy;
  for (const auto& [key, own] :
       frame.group(with_most_users(frame, rows, "users"), {"method", "epsilon"})) {
    const std::string value = with_interval(results.estimate(own, "return"));
    if (std::isinf(key[1].number)) {
      plain.push_back(frame.text(key[0]) + " returned " + value);
    } else {
      hidden.push_back(value + " at ε = " + frame.text(key[1]));
      noisy = own;
    }
  }
  std::string text = fmt::format("In {}, random play returned {}.", frame.text(rows[0], "env"),
                                 short_number(results.average_of(rows, "random_return")));
  if (!plain.empty()) text += fmt::format(" Without noise, {}.", fmt::join(plain, "; "));
  if (noisy.empty()) return text;
  return text + fmt::format(" With each of {} users protected, {} returned {}.",
                            frame.text(noisy[0], "users"), kPrivateMethod, fmt::join(hidden, "; "));
}

}  // namespace

std::vector<std::string> control_findings(const Results& results) {
  const Frame& frame = results.rows;
  std::vector<std::string> findings;
  for (const auto& [env, rows] : frame.group(frame.where(frame.all(), "status", "ok"), {"env"}))
    findings.push_back(env_finding(results, rows));
  if (!frame.where(frame.all(), "privacy_unit", "user").empty()) {
    findings.emplace_back(
        "A user plays one episode. The privacy budget ε bounds how much the trained weights can "
        "show of whether that episode was used.");
  }
  findings.push_back(closing_finding(results));
  return findings;
}

std::vector<Figure> control_figures(const Results& results) { return ControlCharts(results).all(); }

}  // namespace tacit
