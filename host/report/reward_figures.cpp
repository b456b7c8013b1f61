#include <algorithm>

#include "host/report/lines.h"
#include "host/report/section.h"

namespace tacit {
namespace {

constexpr std::size_t kMostSizes = 6;

class RewardCharts {
 public:
  RewardCharts(const Results& results, const Frame& published)
      : results_(results), frame_(results.rows), published_(published) {
    for (auto& [key, rows] : frame_.group(frame_.all(), {"attack"})) {
      attacks_.emplace_back(frame_.text(key[0]), std::move(rows));
    }
    for (const auto& [key, rows] : frame_.group(frame_.all(), {"method"})) {
      const Rows noisy = frame_.where(
          rows, [&](auto row) { return std::isfinite(frame_.number(row, "epsilon")); });
      std::string units;
      for (const auto& [unit, own] : frame_.group(noisy, {"privacy_unit"})) {
        units += (units.empty() ? "unit: " : " or ") + frame_.text(unit[0]);
      }
      const std::string name = frame_.text(key[0]);
      labels_[name] = {name + " (" + (units.empty() ? "no noise" : units) + ")",
                       {static_cast<int>(labels_.size())}};
    }
  }

  std::vector<Figure> all() {
    if (!attacks_[0].first.empty()) {
      add_leak();
      add_frontier();
    }
    add_returns();
    for (const auto& [attack, rows] : attacks_) {
      if (!attack.empty()) add_distances(attack, rows);
    }
    if (!attacks_[0].first.empty()) add_classes();
    return std::move(figures_);
  }

 private:
  // Many sizes would make too many panels, so they are then pooled.
  std::vector<std::pair<std::string, Rows>> by_size(const Rows& rows) const {
    std::vector<std::pair<std::string, Rows>> sizes;
    for (auto& [key, own] : frame_.group(rows, {"size"}))
      sizes.emplace_back(frame_.text(key[0]), std::move(own));
    if (sizes.size() > kMostSizes) return {{"all sizes", rows}};
    return sizes;
  }

  Panel by_method(const std::string& title, const Rows& rows, const std::string& y,
                  const std::string& x = "") const {
    Panel panel{title, axis_for(x.empty() ? "epsilon" : x), axis_for(y)};
    add_chance(panel, rows, y);
    for (const auto& [key, own] : frame_.group(rows, {"method"})) {
      const auto& [label, style] = labels_.at(frame_.text(key[0]));
      panel.series.push_back({label, style, points_along(results_, frame_, own, "epsilon", y, x)});
    }
    return panel;
  }

  void add_chance(Panel& panel, const Rows& rows, const std::string& y) const {
    const double chance = results_.average_of(rows, "chance_" + y);
    if (!std::isnan(chance)) panel.series.push_back(level_of("chance", chance));
  }

  Panel with_published(Panel panel, const std::string& size, const std::string& y) const {
    int others = 0;
    for (const auto& [key, own] :
         published_.group(published_.where(published_.all(), "size", size), {"method"})) {
      const std::string name = published_.text(key[0]);
      const auto ours = labels_.find(name);
      const int index = ours != labels_.end() ? ours->second.second.index
                                              : static_cast<int>(labels_.size()) + others++;
      Series series{name + ", published",
                    {index, true},
                    points_along(results_, published_, own, "epsilon", y)};
      std::erase_if(series.points,
                    [](const Series::Point& point) { return std::isnan(point.y.value); });
      if (!series.points.empty()) panel.series.push_back(std::move(series));
    }
    return panel;
  }

  void add(Figure figure, const Rows& rows, const std::vector<Panel>& panels, int columns,
           bool own_ranges = false) {
    figure.tally = results_.tally(rows);
    figure.svg = draw_chart(figure, panels, columns, own_ranges);
    figures_.push_back(std::move(figure));
  }

  template <class Make>
  std::vector<Panel> per_attack_and_size(Make make) const {
    std::vector<Panel> panels;
    for (const auto& [attack, rows] : attacks_) {
      for (const auto& [size, own] : by_size(rows))
        panels.push_back(make(fmt::format("{}, {}", size, attack), size, own));
    }
    return panels;
  }

  void add_leak() {
    add({"leak", "How much of the reward leaks at each ε",
         "The correlation of the recovered reward with the true one. Chance is the same attack on "
         "the optimal policy of a shuffled reward. Only the unit reward bounds this leak."},
        frame_.all(),
        per_attack_and_size([&](const auto& title, const auto& size, const Rows& rows) {
          return with_published(by_method(title, rows, "correlation"), size, "correlation");
        }),
        2);
  }

  void add_frontier() {
    add({"frontier", "Privacy against utility",
         "Each line runs through one method's values of ε. Lower is more private, and further "
         "right "
         "is more useful."},
        frame_.all(),
        per_attack_and_size([&](const auto& title, const auto& /*size*/, const Rows& rows) {
          return by_method(title, rows, "correlation", "normalized_return");
        }),
        2);
  }

  void add_returns() {
    const Rows& runs = attacks_[0].second;
    std::vector<Panel> panels;
    for (const char* y : {"normalized_return", "test_return"}) {
      for (const auto& [size, own] : by_size(runs))
        panels.push_back(with_published(by_method(size, own, y), size, y));
    }
    add({"return", "What noise costs",
         "The normalised return is exact: 0 for random play and 1 for the optimum. The test return "
         "is from sampled episodes, as in Figure 5 of Prakash et al."},
        runs, panels, 2);
  }

  void add_distances(const std::string& attack, const Rows& rows) {
    std::vector<Panel> panels;
    for (const auto& [size, own] : by_size(rows)) {
      for (const char* y : {"l1", "l2", "linf", "sign_changes"}) {
        panels.push_back(with_published(by_method(size, own, y), size, y));
      }
    }
    add({"distances-" + attack, "Distances from the true reward, under " + attack,
         "As in Figure 4 of Prakash et al. Higher is more private. A constant guess also does well "
         "on these, so read them beside the correlation."},
        rows, panels, 4, true);
  }

  void add_classes() {
    add({"classes", "L2 distance by class of algorithm",
         "Each class pools its methods, whose units of ε may differ, as in Figure 6 of Prakash et "
         "al."},
        frame_.all(),
        per_attack_and_size([&](const auto& title, const auto& /*size*/, const Rows& rows) {
          Panel panel{title, axis_for("epsilon"), axis_for("l2")};
          add_chance(panel, rows, "l2");
          int index = 0;
          for (const char* name : {"vi", "dqn", "ppo"}) {
            const Rows own = frame_.where(
                rows, [&](auto row) { return frame_.text(row, "method").starts_with(name); });
            const Style style{index++};
            if (own.empty()) continue;
            panel.series.push_back(
                {name, style, points_along(results_, frame_, own, "epsilon", "l2")});
          }
          return panel;
        }),
        2);
  }

  const Results& results_;
  const Frame& frame_;
  const Frame& published_;
  std::vector<std::pair<std::string, Rows>> attacks_;
  std::map<std::string, std::pair<std::string, Style>> labels_;
  std::vector<Figure> figures_;
};

}  // namespace

std::vector<Figure> reward_figures(const Results& results, const Frame& published) {
  return RewardCharts(results, published).all();
}

}  // namespace tacit
