#include "privacy/log_worlds.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/normal.h"
#include "envs/finite/bellman_solver.h"
#include "privacy/confidence.h"

namespace tacit {

class WorldDrawer {
 public:
  WorldDrawer(const NoisyLog& log, LogWorld::Mood mood, int seed, LogWorld& world)
      : log_(log), is_wary_(mood == LogWorld::Mood::kWary), random_(seed), world_(world) {
    const double horizon = 1 / (1 - world.discount_);
    worst_ = horizon * log.step_grid.points.front() + log.end_grid.points.front();
    best_ = horizon * log.step_grid.points.back() + log.end_grid.points.back();
    measure_pool();
  }

  void draw() {
    world_.states_ = static_cast<int>(log_.states.size());
    for (const std::vector<int>& group : log_.groups)
      sample_starts_.push_back(sample_starts_.back() +
                               std::min<int>(std::ssize(group), kMostSamples));
    for (const NoisyState& state : log_.states) {
      double named_users = 0;
      for (const NoisyAction& action : state.actions) named_users += action.users;
      const std::size_t first = world_.shares_.size();
      double users = 0;
      for (const NoisyAction& action : state.actions) {
        typical_users_ =
            std::max(action.users > 0 ? action.users : named_users, log_.name_threshold);
        users += draw_row(state, action);
      }
      for (float& share : std::span(world_.shares_).subspan(first))
        share = static_cast<float>(share / users);
      world_.users_.push_back(users);
      world_.row_starts_.push_back(static_cast<int>(world_.shares_.size()));
    }
    draw_samples();
  }

 private:
  // A group's users go to a few of its members, so a group of unlike states gives unlike worlds.
  // Rows share such samples, which are states of their own, to keep a large world small.
  void draw_samples() {
    for (std::size_t group = 0; group < log_.groups.size(); ++group) {
      const std::vector<int>& members = log_.groups[group];
      for (int sample = sample_starts_[group]; sample < sample_starts_[group + 1]; ++sample) {
        for (int member = 0; member < LogWorld::kSampleSize; ++member)
          world_.samples_.push_back(members[random_() % members.size()]);
      }
    }
  }

  // Most cells are empty. Before its count is seen, a cell has `large_odds` of holding any share of
  // the row's users, and `small_odds` of holding about as many as the noise hides. The draw also
  // has the spread of a sample of users.
  double draw_count(double noisy, double sigma, double large_odds, double small_odds = 0) {
    const double deviations = noisy / sigma;
    if (deviations < 8) {
      const double prior_odds = large_odds * sigma / typical_users_ + small_odds;
      const double lot = uniform();
      // A bound on Mills' ratio settles most cells without the cost of the ratio itself.
      if (deviations < 2 && lot >= prior_odds * (deviations < 1 ? 3.5 : 18.2)) return 0;
      const double odds = prior_odds * std::exp(log_normal_cdf(deviations) +
                                                deviations * deviations / 2 + kLogRootTwoPi);
      if (lot * (1 + odds) >= odds) return 0;
    }
    const double mean = std::max(noisy, 0.0);
    return std::abs(mean + std::sqrt(sigma * sigma + mean) * normal_(random_));
  }

  // A reward that is rare everywhere shows in no one row, but it lifts the mean of the unclear
  // counts.
  std::vector<double> small_odds(std::vector<float> Outcomes::*counts, double sigma) const {
    std::vector<double> odds((log_.states.back().actions.back().outcomes.*counts).size());
    for (std::size_t cell = 0; cell < odds.size(); ++cell) {
      double sum = 0;
      double rows = 0;
      for (const NoisyState& state : log_.states) {
        for (const NoisyAction& action : state.actions) {
          const double deviations = (action.outcomes.*counts)[cell] / sigma;
          if (action.users == 0 || deviations > 5) continue;
          sum += deviations;
          ++rows;
        }
      }
      odds[cell] = 2 * std::max(sum - 1.5 * std::sqrt(rows), 0.0) / std::max(rows, 1.0);
    }
    return odds;
  }

  struct Paid {
    double users = 0, reward = 0;
  };

  Paid draw_rewards(const std::vector<float>& counts, const RewardGrid& grid, double sigma,
                    const std::vector<double>& small_odds, bool is_named) {
    Paid paid;
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
      const bool is_outside = cell < RewardGrid::kOutsideCells;
      // A false gain would draw the policy towards it from afar, so a wary world needs clear ones.
      const bool is_gain = !is_outside && grid.points[cell - RewardGrid::kOutsideCells] > 0;
      const bool is_doubted = is_outside || (is_wary_ && is_gain && small_odds[cell] < kCommonOdds);
      if (is_doubted && counts[cell] <= clear_deviations_ * sigma) continue;
      const double users =
          draw_count(counts[cell], sigma, kCellOdds, is_named ? small_odds[cell] : 0);
      paid.users += users;
      paid.reward += users * (is_outside ? outside_reward(cell, grid)
                                         : grid.points[cell - RewardGrid::kOutsideCells]);
    }
    return paid;
  }

  double outside_reward(std::size_t cell, const RewardGrid& grid) {
    const double reach = is_wary_ ? uniform() : 0;
    if (cell == RewardGrid::kNearBelow) return std::lerp(grid.points.front(), grid.near_low, reach);
    if (cell == RewardGrid::kNearAbove) return std::lerp(grid.points.back(), grid.near_high, reach);
    return (cell == RewardGrid::kFarBelow ? grid.near_low : grid.near_high) * std::pow(1e6, reach);
  }

  void draw_moves(const NoisyState& state, const Outcomes& counts) {
    const auto add = [&](int next, double users) {
      if (users > 0) world_.moves_.push_back({next, static_cast<float>(users)});
    };
    const auto users_in = [&](double noisy, double odds) {
      return is_wary_ && noisy < kClear * log_.next_sigma
                 ? 0
                 : draw_count(noisy, log_.next_sigma, odds);
    };
    for (std::size_t link = 0; link < state.links.size(); ++link)
      add(state.links[link], users_in(counts.links[link], kLinkOdds));
    for (std::size_t group = 0; group < counts.groups.size(); ++group) {
      const int samples = sample_starts_[group + 1] - sample_starts_[group];
      const double users = users_in(counts.groups[group], kGroupOdds);
      if (users > 0)
        add(world_.states_ + sample_starts_[group] + static_cast<int>(random_() % samples), users);
    }
  }

  // The unnamed states that one row leads to may be unlike the pool. Gives the part of the row's
  // unnamed users who get the worst or the best return instead.
  Paid draw_strays(const NoisyAction& action, double unnamed) {
    const double count = action.outcomes.unnamed;
    if (unnamed == 0 || (!is_wary_ && uniform() * typical_users_ > count)) return {};
    if (count < kClear * log_.next_sigma) return {unnamed, unnamed * worst_};
    const double strays = unnamed * uniform();
    if (uniform() < 0.5) return {strays, strays * worst_};
    // A row that fills most of the pool cannot be much better than the pool.
    const double own = std::min(count, pool_users_);
    const double room = own > 0 ? std::min(1.0, std::max(pool_users_, pool_inflow_) / own - 1) : 1;
    return {room * strays, room * strays * best_};
  }

  void measure_pool() {
    const auto clear = [](double count, double sigma) {
      return count > kClear * sigma ? count : 0;
    };
    for (const NoisyState& state : std::span(log_.states).first(log_.named_states())) {
      for (const NoisyAction& action : state.actions)
        pool_inflow_ += clear(action.outcomes.unnamed, log_.next_sigma);
    }
    const Outcomes& pool = log_.states.back().actions.back().outcomes;
    pool_users_ = clear(pool.unnamed, log_.next_sigma);
    for (const float count : pool.groups) pool_users_ += clear(count, log_.next_sigma);
    for (const float count : pool.end_rewards) pool_users_ += clear(count, log_.end_reward_sigma);
  }

  // Returns the row's users, who are never quite 0.
  double draw_row(const NoisyState& state, const NoisyAction& action) {
    const Outcomes& counts = action.outcomes;
    std::vector<LogWorld::Move>& moves = world_.moves_;
    const std::size_t first = moves.size();
    draw_moves(state, counts);
    const double unnamed = draw_count(counts.unnamed, log_.next_sigma, kUnnamedOdds);
    const Paid strays = draw_strays(action, unnamed);
    if (unnamed > 0)
      moves.push_back({log_.named_states(), static_cast<float>(unnamed - strays.users)});
    double going_on = strays.users;
    for (const LogWorld::Move& move : std::span(moves).subspan(first)) going_on += move.probability;

    const bool is_named = action.users > 0;
    const Paid steps = draw_rewards(counts.step_rewards, log_.step_grid, log_.step_reward_sigma,
                                    small_step_odds_, is_named);
    const Paid ends = draw_rewards(counts.end_rewards, log_.end_grid, log_.end_reward_sigma,
                                   small_end_odds_, is_named);
    // Where no users show, as in an empty pool, the two moods take opposite extremes.
    constexpr double kNobody = 1e-9;
    const double users = going_on + ends.users + kNobody;
    const double reward = going_on * steps.reward / (steps.users + kNobody) + ends.reward +
                          world_.discount_ * strays.reward + kNobody * (is_wary_ ? worst_ : best_);
    for (LogWorld::Move& move : std::span(moves).subspan(first))
      move.probability = static_cast<float>(move.probability / users);
    world_.move_starts_.push_back(static_cast<int>(moves.size()));
    world_.rewards_.push_back(static_cast<float>(reward / users));
    world_.shares_.push_back(static_cast<float>(users));
    return users;
  }

  double uniform() { return static_cast<double>(random_()) * 0x1p-32; }

  // Some action of its state is known to use a link, and most logs have few unnamed states.
  static constexpr double kCellOdds = 0.2, kLinkOdds = 3, kGroupOdds = 0.1, kUnnamedOdds = 0.02;
  // A loop with no way out is ruinous, so a wary world lacks the moves whose counts are
  // below so many deviations.
  static constexpr double kClear = 3;
  // With these odds of small counts, a reward is one that most rows pay.
  static constexpr double kCommonOdds = 0.5;
  static constexpr int kMostSamples = 32;  // Of one group.

  const NoisyLog& log_;
  bool is_wary_;
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  LogWorld& world_;
  double clear_deviations_ = clear_deviations(log_);
  std::vector<double> small_step_odds_ =
      small_odds(&Outcomes::step_rewards, log_.step_reward_sigma);
  std::vector<double> small_end_odds_ = small_odds(&Outcomes::end_rewards, log_.end_reward_sigma);
  double worst_, best_;  // Of the returns from an unnamed state.
  double typical_users_ = 1;
  double pool_users_ = 0, pool_inflow_ = 0;
  std::vector<int> sample_starts_{0};  // By group.
};

// A discount of 1 is damped, since a drawn world may have a loop that never ends.
LogWorld::LogWorld(const NoisyLog& log, double discount, Mood mood, int seed)
    : discount_(std::min(discount, 0.9999)) {
  WorldDrawer(log, mood, seed, *this).draw();
  moves_.shrink_to_fit();
}

std::vector<double> LogWorld::values(std::span<const int> rows) const { return solve(rows, {}); }

std::vector<double> LogWorld::visits(std::span<const int> rows,
                                     std::span<const double> starts) const {
  return solve(rows, starts);
}

std::vector<double> LogWorld::solve(std::span<const int> rows,
                                    std::span<const double> starts) const {
  const int states = states_ + static_cast<int>(samples_.size()) / kSampleSize;
  std::vector<Eigen::Triplet<double>> entries;
  Eigen::VectorXd rewards = Eigen::VectorXd::Zero(states);
  for (int state = 0; state < states; ++state) entries.emplace_back(state, state, 1);
  for (int member = 0; member < std::ssize(samples_); ++member)
    entries.emplace_back(states_ + member / kSampleSize, samples_[member], -1.0 / kSampleSize);
  for (int state = 0; state < states_; ++state) {
    for (int row = row_starts_[state]; row < row_starts_[state + 1]; ++row) {
      if (rows[state] != kAsLogged && rows[state] != row) continue;
      const double share = rows[state] == row ? 1 : shares_[row];
      rewards[state] += share * rewards_[row];
      for (const Move& move : moves_of(row))
        entries.emplace_back(state, move.next, -discount_ * share * move.probability);
    }
  }
  if (!starts.empty()) {
    for (Eigen::Triplet<double>& entry : entries) entry = {entry.col(), entry.row(), entry.value()};
    std::ranges::copy(starts, rewards.begin());
  }
  RowMatrix matrix(states, states);
  matrix.setFromTriplets(entries.begin(), entries.end());
  const Eigen::VectorXd solved = BellmanSolver(matrix).solve(rewards, 1e-8);
  return {solved.begin(), solved.begin() + states_};
}

std::vector<double> LogWorld::action_values(std::vector<double> values) const {
  values.resize(states_ + samples_.size() / kSampleSize);
  for (std::size_t member = 0; member < samples_.size(); ++member)
    values[states_ + member / kSampleSize] += values[samples_[member]] / kSampleSize;
  std::vector<double> ahead(rewards_.begin(), rewards_.end());
  for (int row = 0; row < std::ssize(ahead); ++row) {
    for (const Move& move : moves_of(row))
      ahead[row] += discount_ * move.probability * values[move.next];
  }
  return ahead;
}

std::vector<double> logged_values(const NoisyLog& log, double discount) {
  constexpr int kWorlds = 12;
  const std::vector<int> as_logged(log.states.size(), LogWorld::kAsLogged);
  std::vector<double> means(log.states.size());
  for (int seed = 0; seed < kWorlds; ++seed) {
    const auto values = LogWorld(log, discount, LogWorld::Mood::kPlain, seed).values(as_logged);
    for (std::size_t state = 0; state < means.size(); ++state)
      means[state] += values[state] / kWorlds;
  }
  return means;
}

double clear_deviations(const NoisyLog& log) {
  double cells = 0;
  for (const NoisyState& state : log.states)
    cells += static_cast<double>(state.actions.size() * 2 * RewardGrid::kOutsideCells);
  return -normal_quantile(0.001 / cells);
}

}  // namespace tacit
