#include <algorithm>

#include "host/report/lines.h"
#include "host/report/section.h"
#include "host/studies/reward/axes.h"

namespace tacit {
namespace {

constexpr std::size_t kMostWorldPanels = 6;

// Worlds that share a panel.
struct WorldGroup {
  std::string title;
  std::string size;  // Empty where they are so unlike that only normalised returns can be averaged.
  Rows rows;
};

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
      labels_[name] = name + " (" + (units.empty() ? "no noise" : units) + ")";
    }
  }

  std::vector<Figure> all() {
    if (std::optional<Figure> lake = lake_picture(results_)) figures_.push_back(std::move(*lake));
    add_overview();
    if (!attacks_[0].first.empty()) {
      add_leak();
      add_frontier();
    }
    add_returns();
    for (const auto& [attack, rows] : attacks_) {
      if (!attack.empty()) add_distances(attack, rows);
    }
    if (!attacks_[0].first.empty() && labels_.size() > results_.trainers.size()) add_classes();
    return std::move(figures_);
  }

 private:
  // Lakes of one size go together, and any other world stands alone. Many groups are pooled.
  std::vector<WorldGroup> by_world(const Rows& rows) const {
    const Settings& settings = *results_.experiment->settings_at(0);
    std::set<std::string> alone;
    for (const WorldSource& world : results_.worlds) {
      if (!have_like_returns({&world, 1}, settings)) alone.insert(world.name());
    }
    const auto is_alone = [&](std::uint32_t row) {
      return alone.contains(frame_.text(row, "map"));
    };
    std::vector<WorldGroup> groups;
    for (const auto& by_key : {frame_.group(frame_.where(rows, std::not_fn(is_alone)), {"size"}),
                               frame_.group(frame_.where(rows, is_alone), {"map"})}) {
      for (const auto& [key, own] : by_key) {
        const std::string size = frame_.text(own[0], "size");
        groups.push_back(
            {frame_.varies(own, "map") ? size + " maps" : frame_.text(own[0], "map"), size, own});
      }
    }
    if (groups.size() > kMostWorldPanels) return {{"all worlds", "", rows}};
    return groups;
  }

  Panel by_method(const std::string& title, const Rows& rows, const std::string& y,
                  const std::string& x = "") const {
    Panel panel{title, axis_for(x.empty() ? "epsilon" : x), axis_for(y)};
    add_levels(panel, rows, y);
    for (const auto& [key, own] : frame_.group(rows, {"method"})) {
      const std::string name = frame_.text(key[0]);
      const Trainer* trainer = results_.trainer_named(name);
      const Style style =
          style_of(name, trainer != nullptr ? trainer - results_.trainers.data() : 0);
      panel.series.push_back(
          {labels_.at(name), style, points_along(results_, frame_, own, "epsilon", y, x)});
    }
    return panel;
  }

  void add_levels(Panel& panel, const Rows& rows, const std::string& y) const {
    const double chance = results_.average_of(rows, "chance_" + y);
    if (!std::isnan(chance)) panel.series.push_back(level_of("chance", chance));
    if (y != "return") return;
    int pattern = 2;
    for (const auto& [label, column] :
         {std::pair("the optimum", "optimal_return"), {"random play", "random_return"}}) {
      const double level = results_.average_of(rows, column);
      if (!std::isnan(level)) panel.series.push_back(level_of(label, level, pattern++));
    }
  }

  Panel with_published(Panel panel, const std::string& size, const std::string& y) const {
    int others = 0;
    for (const auto& [key, own] :
         published_.group(published_.where(published_.all(), "size", size), {"method"})) {
      const std::string name = published_.text(key[0]);
      Style style = style_of(name);
      style.hollow = true;
      if (!labels_.contains(name)) style.pattern += others++;
      Series series{name + ", published", style,
                    points_along(results_, published_, own, "epsilon", y)};
      std::erase_if(series.points,
                    [](const Series::Point& point) { return std::isnan(point.y.value); });
      if (!series.points.empty()) panel.series.push_back(std::move(series));
    }
    return panel;
  }

  void add(Figure figure, const Rows& rows, const std::vector<Panel>& panels,
           PanelGrid grid = {2, false}) {
    figures_.push_back(drawn(std::move(figure), results_, rows, panels, grid));
  }

  template <class Make>
  std::vector<Panel> per_attack_and_world(Make make) const {
    std::vector<Panel> panels;
    for (const auto& [attack, rows] : attacks_) {
      for (const auto& [title, size, own] : by_world(rows))
        panels.push_back(make(fmt::format("{}, {}", title, attack), size, own));
    }
    return panels;
  }

  void add_overview() {
    const Rows rows = strongest_attack(frame_, frame_.all());
    const std::string attack = frame_.text(rows[0], "attack");
    std::vector<Panel> panels;
    if (!attack.empty())
      panels.push_back(by_method("The leak, under " + attack, rows, "correlation"));
    panels.push_back(by_method("The return", rows,
                               results_.worlds.size() == 1 ? "return" : "normalized_return"));
    add({"overview", "What leaks, and what noise costs",
         "Further left is more noise, and inf is none. The leak is the score of the attacker's "
         "guess, "
         "and the return is the reward that an agent earns; normalised, it runs from 0 for random "
         "play "
         "to 1 for the best. A method hides the reward where its leak falls to chance. Its unit is "
         "what its ε protects."},
        rows, panels);
  }

  void add_leak() {
    add({"leak", "How much of the reward leaks at each ε",
         "A panel for each attack and world. The higher a line is above chance, the more "
         "of the reward was rebuilt. Chance is the same attack on the optimal policy of a shuffled "
         "reward."},
        frame_.all(),
        per_attack_and_world([&](const auto& title, const auto& size, const Rows& rows) {
          return with_published(by_method(title, rows, "correlation"), size, "correlation");
        }));
  }

  void add_frontier() {
    add({"frontier", "Privacy against utility",
         "Each line runs through one method's values of ε. Lower is more private and further right "
         "is more useful, so the best place is the lower right corner."},
        frame_.all(),
        per_attack_and_world([&](const auto& title, const auto& /*size*/, const Rows& rows) {
          return by_method(title, rows, "correlation", "normalized_return");
        }));
  }

  void add_returns() {
    const Rows& runs = attacks_[0].second;
    std::vector<Panel> panels;
    for (const char* y : {"normalized_return", "return", "test_return"}) {
      for (const auto& [title, size, own] : by_world(runs)) {
        if (!size.empty() || y == std::string_view("normalized_return"))
          panels.push_back(with_published(by_method(title, own, y), size, y));
      }
    }
    add({"return", "What noise costs",
         "A line that drops to the left shows what noise costs. The normalised return can flatter "
         "a policy where random play is very bad, so read it beside the raw return and the "
         "optimum. The test return is from sampled episodes."},
        runs, panels, {2, true});
  }

  void add_distances(const std::string& attack, const Rows& rows) {
    std::vector<Panel> panels;
    for (const auto& [title, size, own] : by_world(rows)) {
      for (const char* y : {"l1", "l2", "linf", "sign_changes"}) {
        panels.push_back(with_published(by_method(title, own, y), size, y));
      }
    }
    add({"distances-" + attack, "Distances from the true reward, under " + attack,
         "A line at the grey one means that the attack learnt nothing, and a lower one a leak. A "
         "constant guess also does well "
         "on these, so read them beside the correlation."},
        rows, panels, {4});
  }

  void add_classes() {
    add({"classes", "L2 distance by class of algorithm",
         "Lines that lie together mean that the kind of learner makes little difference to the "
         "leak. Each pools its methods, whose ε may protect different things."},
        frame_.all(),
        per_attack_and_world([&](const auto& title, const auto& /*size*/, const Rows& rows) {
          Panel panel{title, axis_for("epsilon"), axis_for("l2")};
          add_levels(panel, rows, "l2");
          for (const char* name : {"vi", "dqn", "ppo"}) {
            const Rows own = frame_.where(rows, [&](auto row) {
              const std::string method = frame_.text(row, "method");
              return method.starts_with(name) && results_.trainer_named(method) == nullptr;
            });
            if (own.empty()) continue;
            panel.series.push_back({std::string(name) + ", all methods", style_of(name),
                                    points_along(results_, frame_, own, "epsilon", "l2")});
          }
          return panel;
        }));
  }

  const Results& results_;
  const Frame& frame_;
  const Frame& published_;
  std::vector<std::pair<std::string, Rows>> attacks_;
  std::map<std::string, std::string> labels_;
  std::vector<Figure> figures_;
};

}  // namespace

std::vector<Figure> reward_figures(const Results& results, const Frame& published) {
  return RewardCharts(results, published).all();
}

}  // namespace tacit
