#include "privacy/log_scales.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <unordered_set>

namespace tacit {
namespace {

class ScaleMeasurement {
 public:
  ScaleMeasurement(const FeatureLog& log, UserQueries& queries, double name_delta)
      : log_(log), layout_(log.layout), queries_(queries), name_delta_(name_delta / 2) {}

  LogScales measure(const ScaleShares& shares) && {
    count_rows(shares.rows);
    scales_.actions = layout_.is_continuous
                          ? bound_actions(shares.actions)
                          : select_names(layout_.features, 1, shares.actions, kMostActions);
    if (scales_.actions.empty()) {
      const char* hint = ". If the action is a continuous number, name its column action_0";
      throw UnusableLog(too_few("take the same actions") + (layout_.is_continuous ? "" : hint));
    }
    measure_reward(shares.rewards);
    measure_features(shares);
    if (layout_.needs_planning()) measure_episodes(shares.episodes);
    return std::move(scales_);
  }

 private:
  static constexpr std::size_t kMostActions = 256, kMostNames = 256;

  struct Number {
    ScaledInput input;
    double bound = 0;  // Of its distance from the centre; 0 if too few users have a number.
    bool has_tail = false;
  };

  static std::string too_few(const std::string& what) {
    return "too few users " + what + " to learn from; it takes more users, or a larger ε";
  }

  // Calls body(row, weight) with weights that sum to 1. A few dozen rows show a user's scales, but
  // a rare reward may be in any row.
  template <class Body>
  void some_rows(User user, bool takes_all, Body body) const {
    const auto rows = log_.rows_of(user);
    const std::size_t stride = takes_all ? 1 : rows.size() / 32 | 1U;
    const std::size_t count = (rows.size() + stride - 1) / stride;
    for (std::size_t i = 0; i < rows.size(); i += stride)
      body(log_.row(rows[i]), 1 / static_cast<double>(count));
  }

  template <class Body>
  void each_number(User user, int column, Body body) const {
    some_rows(user, column == layout_.reward(), [&](const double* row, double weight) {
      if (is_number_cell(row[column])) body(row[column], weight);
    });
  }

  // Whether most of a user's steps lead to one of that user's rows, but seldom to the next row.
  bool is_out_of_order(User user) const {
    const auto rows = log_.rows_of(user);
    if (!layout_.is_sequential || rows.size() < 2) return false;
    const auto features_at = [&](std::size_t row, int first) {
      const std::span cells(log_.row(rows[row]) + first, layout_.features);
      return std::string_view(reinterpret_cast<const char*>(cells.data()), cells.size_bytes());
    };
    std::vector<std::string_view> reached;
    std::size_t in_order = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (log_.row(rows[row])[layout_.mark()] != 0) continue;
      reached.push_back(features_at(row, layout_.next()));
      if (row + 1 < rows.size() && reached.back() == features_at(row + 1, 0)) ++in_order;
    }
    if (2 * in_order >= reached.size()) return false;
    std::unordered_multiset<std::string_view> unmatched;
    for (std::size_t row = 0; row < rows.size(); ++row) unmatched.insert(features_at(row, 0));
    std::size_t matched = 0;
    for (const std::string_view features : reached) matched += unmatched.extract(features) ? 1 : 0;
    return 2 * matched >= reached.size() && matched > 2 * in_order;
  }

  void count_rows(double share) {
    enum { kUsers, kLost, kComma, kOutOfOrder, kCells };
    const NoisySums sums =
        queries_.sums(0.6 * share, kCells, std::sqrt(3), [&](User user, auto own) {
          const UserFacts& facts = log_.users[user];
          own[kUsers] = 1;
          own[kLost] = facts.lost_rows / std::max(1.0, 1.0 * facts.lost_rows + facts.rows);
          own[kComma] = facts.has_decimal_comma ? -1 : facts.has_doubtful_comma ? 1 : 0;
          own[kOutOfOrder] = is_out_of_order(user) ? 1 : 0;
        });
    const double clear = 4.5 * sums.sigma;
    scales_.users = std::max({sums[kUsers], sums.sigma, 1.0});
    if (sums[kLost] > clear) scales_.lost_share = std::min(sums[kLost] / scales_.users, 1.0);
    if (scales_.lost_share > 0.25)
      throw UnusableLog(
          "over a quarter of the rows lack an action, a reward or a propensity; write "
          "0 where there was no reward");
    if (sums[kComma] > clear)
      throw UnusableLog(
          "many numbers are written as 1,250 is, where the comma may mark decimals or "
          "thousands; write them with a decimal point, or without the comma");
    // The first states and the count of episodes rest on the order.
    if (sums[kOutOfOrder] > std::max(clear, scales_.users / 4))
      throw UnusableLog(
          "many users' rows are out of order; sort each user's by episode, and then by time");
    const auto rows = queries_.octaves(
        0.4 * share, 1, [&](User user, auto size) { size[0] = log_.users[user].rows; });
    scales_.rows_per_user = std::max(1.0, rows[0].covering(0.5).value_or(1));
  }

  // Of too many, the commonest are kept. The order of the log is private, so they are sorted.
  std::vector<ScaledInput> select_names(int first, int count, double share, std::size_t most) {
    const auto list = [&](User user, std::vector<std::uint64_t>& keys) {
      some_rows(user, first == layout_.features, [&](const double* row, double /*weight*/) {
        for (int column = first; column < first + count; ++column) {
          if (!is_number_cell(row[column]))
            keys.push_back(static_cast<std::uint64_t>(column) << 32U | name_id(row[column]));
        }
      });
    };
    std::vector<ScaledInput> names;
    for (const auto& [key, users] : queries_.common_keys(share, name_delta_, list))
      names.push_back({static_cast<int>(key >> 32U), static_cast<std::uint32_t>(key), 0, 1, users});
    const auto place = [&](const ScaledInput& one) {
      return std::pair(one.column, log_.names[*one.name]);
    };
    std::ranges::sort(names, {},
                      [&](const auto& one) { return std::pair(-one.users, place(one)); });
    names.resize(std::min(names.size(), most));
    std::ranges::sort(names, {}, place);
    return names;
  }

  // A round bounds each number's distance from its centre, and then moves the centre to the mean.
  // A number that lies far from zero for its spread takes further rounds, which close in on it.
  std::vector<Number> measure_numbers(int first, int count, double share, bool is_reward) {
    constexpr int kLaterRounds = 5;
    constexpr double kFirstPart = 0.7;
    std::vector<Number> numbers(count);
    std::vector<Number*> open;
    for (int i = 0; i < count; ++i) open.emplace_back(&numbers[i])->input.column = first + i;
    for (int round = 0; round <= kLaterRounds && !open.empty(); ++round) {
      const double own = share * (round == 0 ? kFirstPart : (1 - kFirstPart) / kLaterRounds);
      const double for_bounds = is_reward && round == 0 ? 0.8 : 0.5;
      const auto octaves =
          queries_.octaves(for_bounds * own, open.size(), [&](User user, auto sizes) {
            for (std::size_t i = 0; i < open.size(); ++i) {
              each_number(user, open[i]->input.column, [&](double cell, double /*weight*/) {
                sizes[i] = std::max(sizes[i], std::abs(cell - open[i]->input.centre));
              });
            }
          });
      std::vector<Number*> bounded;
      for (std::size_t i = 0; i < open.size(); ++i) {
        const auto bound = is_reward ? octaves[i].keeping_the_sum() : octaves[i].covering(0.9);
        if (!bound) continue;
        bounded.emplace_back(open[i])->bound = *bound;
        open[i]->has_tail = octaves[i].may_go_beyond(*bound);
      }
      open = bounded.empty() ? bounded : move_centres(bounded, (1 - for_bounds) * own);
    }
    return numbers;
  }

  // Returns those that need another round.
  std::vector<Number*> move_centres(const std::vector<Number*>& numbers, double share) {
    const auto fill = [&](User user, std::span<double> own) {
      for (std::size_t i = 0; i < numbers.size(); ++i) {
        each_number(user, numbers[i]->input.column, [&](double cell, double per_row) {
          const double part = (cell - numbers[i]->input.centre) / numbers[i]->bound;
          own[3 * i] += per_row;
          own[3 * i + 1] += per_row * std::clamp(part, -1.0, 1.0);
          own[3 * i + 2] += per_row * std::min(part * part, 1.0);
        });
      }
    };
    const NoisySums sums =
        queries_.sums(share, 3 * numbers.size(), std::sqrt(3 * numbers.size()), fill);
    std::vector<Number*> open;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      Number& number = *numbers[i];
      const double users = std::max(sums[3 * i], 3 * sums.sigma + 1);
      const double mean = std::clamp(sums[3 * i + 1] / users, -1.0, 1.0);
      const double variance = sums[3 * i + 2] / users - mean * mean;
      const double least = std::max(1.5 * sums.sigma / users, 1e-3);
      number.input.centre += mean * number.bound;
      number.input.scale = number.bound * std::sqrt(std::clamp(variance, least, 1.0));
      number.bound *= 1 + std::abs(mean);
      if (mean * mean > 2 * std::max(variance, least) && std::abs(mean) > 0.2)
        open.push_back(&number);
    }
    return open;
  }

  // The range ends inside what users did, so the policy takes no action that the world may refuse.
  std::vector<ScaledInput> bound_actions(double share) {
    constexpr int kBins = 48;
    const int count = layout_.actions;
    const std::vector<Number> numbers = measure_numbers(layout_.features, count, share / 2, false);
    if (std::ranges::any_of(numbers, [](const Number& one) { return one.bound == 0; })) return {};
    const auto reach = [&](int i) {
      return std::min(numbers[i].bound, 3 * numbers[i].input.scale);
    };
    const auto fill = [&](User user, std::span<double> own) {
      for (int side = 0; side < 2 * count && log_.users[user].rows > 0; ++side) {
        const ScaledInput& input = numbers[side / 2].input;
        double farthest = 0;
        each_number(user, input.column, [&](double cell, double /*weight*/) {
          farthest = std::max(farthest, (side % 2 == 0 ? -1 : 1) * (cell - input.centre));
        });
        const double bin = std::min(farthest / reach(side / 2) * kBins, 1.0 * kBins);
        own[side * (kBins + 1) + static_cast<int>(bin)] = 1;
      }
    };
    const NoisySums sums =
        queries_.sums(share / 2, 2 * count * (kBins + 1), std::sqrt(2 * count), fill);
    const auto edge = [&](int side) {
      int bin = kBins;
      for (; bin > 0; --bin) {
        const auto first = sums.values.begin() + side * (kBins + 1);
        const int cells = std::min(kBins + 1 - bin, 8);
        const double near = std::accumulate(first + bin, first + bin + cells, 0.0);
        if (first[bin] > 4 * sums.sigma ||
            (first[bin] > sums.sigma && near > 4 * sums.sigma * std::sqrt(cells)))
          break;
      }
      return reach(side / 2) * std::max(bin, 1) / kBins;
    };
    std::vector<ScaledInput> actions;
    for (int i = 0; i < count; ++i) {
      const double below = edge(2 * i);
      const double above = edge(2 * i + 1);
      actions.push_back({layout_.features + i,
                         {},
                         numbers[i].input.centre + (above - below) / 2,
                         (above + below) / 2});
    }
    return actions;
  }

  void measure_reward(double share) {
    const Number reward = measure_numbers(layout_.reward(), 1, share, true)[0];
    if (reward.bound == 0) throw UnusableLog(too_few("have a reward other than 0"));
    scales_.reward = reward.input;
    scales_.reward_bound = reward.bound;
    scales_.reward_reach = reward.has_tail ? 2 * reward.bound : reward.bound;
  }

  void measure_features(const ScaleShares& shares) {
    std::vector<ScaledInput>& features = scales_.features;
    for (const Number& number : measure_numbers(0, layout_.features, shares.features, false)) {
      if (number.bound > 0) features.push_back(number.input);
    }
    for (const ScaledInput& name : select_names(0, layout_.features, shares.names, kMostNames))
      features.push_back(name);
    std::ranges::stable_sort(features, {}, &ScaledInput::column);
    if (!features.empty()) return;
    if (layout_.is_sequential) throw UnusableLog(too_few("have the same features"));
    features.emplace_back().scale = kLargestCell;  // A net needs an input, and this one is about 0.
  }

  static double scaled(const ScaledInput& input, double cell, double limit) {
    if (input.name) return !is_number_cell(cell) && name_id(cell) == *input.name ? 1 : 0;
    return is_number_cell(cell) ? std::clamp((cell - input.centre) / input.scale, -limit, limit)
                                : 0;
  }

  void measure_episodes(double share) {
    constexpr double kLimit = 2.5;
    std::vector<ScaledInput>& features = scales_.features;
    const std::size_t count = features.size();
    const auto fill = [&](User user, std::span<double> own) {
      const auto rows = log_.rows_of(user);
      for (std::size_t i = 0; i < count && !rows.empty(); ++i) {
        const ScaledInput& input = features[i];
        own[i] = scaled(input, log_.row(rows[0])[input.column], kLimit) / (input.name ? 1 : kLimit);
        own[count + i] = input.name ? 0 : own[i] * own[i];
      }
    };
    const NoisySums first = queries_.sums(0.4 * share, 2 * count, std::sqrt(count + 1), fill);
    for (std::size_t i = 0; i < count; ++i) {
      const double mean = std::clamp(first[i] / scales_.users, -1.0, 1.0);
      const double variance = first[count + i] / scales_.users - mean * mean;
      features[i].first_mean = mean * (features[i].name ? 1 : kLimit);
      features[i].first_spread = kLimit * std::sqrt(std::clamp(variance, 1e-3, 1.0));
    }
    if (layout_.is_sequential) measure_steps(0.6 * share);
  }

  void measure_steps(double share) {
    enum { kHorizon, kChanges };
    std::vector<ScaledInput>& features = scales_.features;
    const auto fill = [&](User user, std::span<double> sizes) {
      const UserFacts& facts = log_.users[user];
      sizes[kHorizon] = facts.rows / std::max(1.0, 1.0 * facts.episodes);
      some_rows(user, false, [&](const double* row, double weight) {
        if (row[layout_.mark()] != 0) return;
        for (std::size_t i = 0; i < features.size(); ++i) {
          const ScaledInput& input = features[i];
          if (input.name) continue;
          const double change = scaled(input, row[layout_.next() + input.column], 10) -
                                scaled(input, row[input.column], 10);
          sizes[kChanges + i] += weight * change * change;
        }
      });
      for (double& size : sizes.subspan(kChanges)) size = std::sqrt(size);
    };
    const auto octaves = queries_.octaves(0.8 * share, kChanges + features.size(), fill);
    scales_.horizon = std::max(1.0, octaves[kHorizon].covering(0.9).value_or(100));
    for (std::size_t i = 0; i < features.size(); ++i) {
      if (!features[i].name)
        features[i].change =
            std::clamp(octaves[kChanges + i].covering(0.5).value_or(0.1), 1e-3, 2.0);
    }
    const NoisySums ended = queries_.sums(0.2 * share, 1, 1, [&](User user, auto own) {
      for (const std::uint32_t row : log_.rows_of(user)) own[0] += log_.row(row)[layout_.mark()];
    });
    scales_.may_end = ended[0] > 3 * ended.sigma;
  }

  const FeatureLog& log_;
  const LogLayout& layout_;
  UserQueries& queries_;
  double name_delta_;
  LogScales scales_;
};

}  // namespace

LogScales measure_scales(const FeatureLog& log, UserQueries& queries, const ScaleShares& shares,
                         double name_delta) {
  return ScaleMeasurement(log, queries, name_delta).measure(shares);
}

}  // namespace tacit
