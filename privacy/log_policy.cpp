// Policy iteration in many worlds at once. If each row beats its state's logged behaviour, given
// the other rows, then the whole policy beats the logged one (Kakade and Langford 2002).
#include "privacy/log_policy.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>

#include "privacy/confidence.h"
#include "privacy/log_worlds.h"

namespace tacit {
namespace {

constexpr int kPlainWorlds = 44;
constexpr int kWaryWorlds = 20;
// A row must win in so many of each.
constexpr int kPlainWins = 34;
constexpr int kWaryWins = 14;
// Of the actions that win, the one is taken whose value is highest, less so many deviations.
constexpr double kCaution = 2;
// The level of the test that any action matters. docs/calibration.md has the measured rates.
constexpr double kFalseAlarms = 0.02;

struct Spread {
  double sum = 0, squares = 0;

  void add(double value) {
    sum += value;
    squares += value * value;
  }
  double mean() const { return sum / kPlainWorlds; }
  double deviation() const {
    return std::sqrt(std::max(squares - sum * mean(), 0.0) / (kPlainWorlds - 1));
  }
};

struct Evidence {
  int plain_wins = 0, wary_wins = 0;
  Spread advantage = {};  // Over the logged behaviour.
  Spread value = {};  // With the same values ahead in every world, so its spread is the row's own.
  double share = 0;

  bool wins() const {
    return plain_wins >= kPlainWins && wary_wins >= kWaryWins && advantage.mean() > 0;
  }
  double cautious_value() const { return value.mean() - kCaution * value.deviation(); }
  bool always_wins() const { return plain_wins + wary_wins == kPlainWorlds + kWaryWorlds; }
  double p_value() const {
    return std::min(normal_share_above(advantage.mean() / std::max(advantage.deviation(), 1e-300)),
                    always_wins() ? 1.0 / (kPlainWorlds + kWaryWorlds + 1) : 1);
  }
};

class Improvement {
 public:
  Improvement(const NoisyLog& log, double discount, const ForEach& for_each)
      : log_(log), for_each_(for_each), rows_(log.states.size(), LogWorld::kAsLogged) {
    for (const NoisyState& state : log.states)
      starts_.push_back(starts_.back() + static_cast<int>(state.actions.size()));
    for_each_(worlds_.size(), [&](std::size_t seed) {
      worlds_[seed].emplace(log, discount,
                            seed < kPlainWorlds ? LogWorld::Mood::kPlain : LogWorld::Mood::kWary,
                            static_cast<int>(seed));
    });
  }

  std::vector<PolicyRow> plan() {
    if (!improve()) std::ranges::fill(rows_, LogWorld::kAsLogged);
    if (log_.is_bandit) add_constant_action();
    std::vector<PolicyRow> policy;
    for (int state = 0; state < log_.named_states(); ++state) {
      const NoisyState& named = log_.states[state];
      if (rows_[state] != LogWorld::kAsLogged)
        policy.push_back({named.name, named.actions[rows_[state] - starts_[state]].name});
    }
    return policy;
  }

 private:
  // Whether any row shows that actions matter.
  bool improve() {
    // Later rounds only drop rows, so that the rounds end.
    constexpr int kOpenRounds = 6;
    bool actions_matter = false;
    for (int round = 0;; ++round) {
      const std::vector<Evidence> evidence = weigh();
      const double level = level_of(evidence);
      bool has_changed = false;
      for (int state = 0; state < log_.named_states(); ++state) {
        const int row =
            round < kOpenRounds ? best_row(state, evidence, level) : kept_row(state, evidence);
        has_changed = has_changed || row != rows_[state];
        rows_[state] = row;
        actions_matter =
            actions_matter || (row != LogWorld::kAsLogged && is_telling(evidence[row]));
      }
      if (!actions_matter && (round > 0 || !has_changed)) return false;
      if (!has_changed) return true;
    }
  }

  // States that are each too thin to show a better action may show one together. The action whose
  // gain over all of them is clearest goes to each, unless it seems to lose there.
  void add_constant_action() {
    constexpr double kConstantFalseAlarms = 0.01, kSeemsToLose = -1.5;
    std::map<std::string, std::vector<std::pair<int, int>>> choices;  // States and rows, by action.
    for (int state = 0; state < log_.named_states(); ++state) {
      for (int row = starts_[state]; row + 1 < starts_[state + 1]; ++row) {
        if (rows_[state] == LogWorld::kAsLogged)
          choices[log_.states[state].actions[row - starts_[state]].name].emplace_back(state, row);
      }
    }
    const std::vector<Evidence> evidence = weigh();
    const std::vector<std::pair<int, int>>* best = nullptr;
    double clearest = -normal_quantile(kConstantFalseAlarms / std::max<double>(choices.size(), 1));
    for (const auto& [name, own] : choices) {
      double gain = 0;
      double variance = 0;
      for (const auto& [state, row] : own) {
        double users = 0;
        for (const NoisyAction& action : log_.states[state].actions) users += action.users;
        gain += users * evidence[row].advantage.mean();
        variance += std::pow(users * evidence[row].advantage.deviation(), 2);
      }
      if (own.size() < 2 || !(gain > clearest * std::sqrt(variance))) continue;
      clearest = gain / std::sqrt(variance);
      best = &own;
    }
    if (best == nullptr) return;
    for (const auto& [state, row] : *best) {
      const Spread& advantage = evidence[row].advantage;
      if (advantage.mean() > kSeemsToLose * advantage.deviation() &&
          evidence[row].wary_wins >= kWaryWorlds / 10)
        rows_[state] = row;
    }
  }

  // Whether this row shows that actions matter at all, given how many rows could have done so. A
  // skewed advantage, as of a long wait for rewards, may win in every world and still vary much.
  // That is enough in a log with a single choice between two actions.
  bool is_telling(const Evidence& row) const {
    const double named_rows = starts_.back() - static_cast<double>(log_.states.size());
    return row.p_value() * named_rows <= kFalseAlarms ||
           (row.always_wins() && named_rows == log_.named_states() + 1);
  }

  std::vector<Evidence> weigh() const {
    std::vector<Evidence> evidence(starts_.back());
    std::vector<double> mean_values(rows_.size());
    std::vector<std::vector<double>> all_values(worlds_.size());
    for_each_(worlds_.size(),
              [&](std::size_t index) { all_values[index] = worlds_[index]->values(rows_); });
    for (int index = 0; index < std::ssize(worlds_); ++index) {
      const LogWorld& world = *worlds_[index];
      const bool is_plain = index < kPlainWorlds;
      const std::vector<double>& values = all_values[index];
      const std::vector<double> ahead = world.action_values(values);
      for (std::size_t state = 0; state < rows_.size(); ++state) {
        if (is_plain) mean_values[state] += values[state] / kPlainWorlds;
        double logged = 0;
        for (int row = starts_[state]; row < starts_[state + 1]; ++row)
          logged += world.logged_share(row) * ahead[row];
        for (int row = starts_[state]; row < starts_[state + 1]; ++row) {
          // A world's probabilities are floats, so a smaller advantage is their rounding.
          const double advantage = ahead[row] - logged - 1e-6 * std::abs(logged);
          Evidence& own = evidence[row];
          (is_plain ? own.plain_wins : own.wary_wins) += advantage > 0 ? 1 : 0;
          if (!is_plain) continue;
          own.advantage.add(advantage);
          own.share += world.logged_share(row) / kPlainWorlds;
        }
      }
    }
    for (const auto& world : std::span(worlds_).first(kPlainWorlds)) {
      const std::vector<double> ahead = world->action_values(mean_values);
      for (std::size_t row = 0; row < ahead.size(); ++row) evidence[row].value.add(ahead[row]);
    }
    return evidence;
  }

  // The p-value that a row needs. The more rows there are whose action clearly matters, the
  // likelier it is that a small advantage is real too.
  double level_of(const std::vector<Evidence>& evidence) const {
    constexpr double kClear = 2.5;
    double clear_rows = 0;
    for (int state = 0; state < log_.named_states(); ++state) {
      for (int row = starts_[state]; row + 1 < starts_[state + 1]; ++row) {
        const Spread& advantage = evidence[row].advantage;
        const bool has_rivals = log_.states[state].actions.size() > 2;
        clear_rows +=
            has_rivals && std::abs(advantage.mean()) > kClear * advantage.deviation() ? 1 : 0;
      }
    }
    return kFalseAlarms * (1 + clear_rows);
  }

  // A state's last row is its pool of rare actions, which cannot be chosen.
  int best_row(int state, const std::vector<Evidence>& evidence, double level) const {
    double highest = 0;
    for (int row = starts_[state]; row < starts_[state + 1]; ++row)
      highest += evidence[row].share * evidence[row].cautious_value();
    int best = LogWorld::kAsLogged;
    for (int row = starts_[state]; row + 1 < starts_[state + 1]; ++row) {
      if (!evidence[row].wins() || evidence[row].p_value() > level ||
          evidence[row].cautious_value() < highest)
        continue;
      highest = evidence[row].cautious_value();
      best = row;
    }
    return best;
  }

  int kept_row(int state, const std::vector<Evidence>& evidence) const {
    const int row = rows_[state];
    return row != LogWorld::kAsLogged && evidence[row].wins() ? row : LogWorld::kAsLogged;
  }

  const NoisyLog& log_;
  const ForEach& for_each_;
  std::vector<int> starts_{0};  // Each state's first row.
  std::vector<int> rows_;
  std::array<std::optional<LogWorld>, kPlainWorlds + kWaryWorlds> worlds_;
};

}  // namespace

std::vector<PolicyRow> improve_on_log(const NoisyLog& log, double discount,
                                      const ForEach& for_each) {
  if (log.named_states() == 0) return {};
  return Improvement(log, discount, for_each).plan();
}

}  // namespace tacit
