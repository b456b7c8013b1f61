#include "privacy/log_counts.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "core/stop_scope.h"
#include "privacy/bandit_visit.h"
#include "privacy/gaussian.h"
#include "privacy/grid_noise.h"
#include "privacy/log_worlds.h"

namespace tacit {
namespace {

constexpr std::int64_t kOneUser = CountNoise::kOneUser;

// Calls body(first, end) for each run of visits that agree in their key.
template <class Key, class Body>
void each_run(std::deque<Visit>& visits, Key key, Body body) {
  const auto last = visits.end();
  for (auto first = visits.begin(), end = first; first != last; first = end) {
    while (end != last && key(*end) == key(*first)) ++end;
    body(first, end);
  }
}

std::uint32_t user_of(const Visit& visit) { return visit.user; }
std::uint32_t state_of(const Visit& visit) { return visit.state; }
std::pair<std::uint32_t, std::uint32_t> pair_of(const Visit& visit) {
  return {visit.state, visit.action};
}

// The two parts sum to the weight, so their L2 norm is at most the weight.
void add_reward(std::vector<std::int64_t>& cells, const RewardGrid& grid, double reward,
                std::int64_t weight) {
  const std::vector<double>& points = grid.points;
  if (reward < points.front()) {
    cells[reward < grid.near_low ? RewardGrid::kFarBelow : RewardGrid::kNearBelow] += weight;
  } else if (reward > points.back()) {
    cells[reward > grid.near_high ? RewardGrid::kFarAbove : RewardGrid::kNearAbove] += weight;
  } else {
    const auto upper = std::lower_bound(points.begin(), points.end(), reward);
    const std::size_t cell = RewardGrid::kOutsideCells + (upper - points.begin());
    const double share_below = *upper == reward ? 0 : (*upper - reward) / (*upper - upper[-1]);
    const auto below = static_cast<std::int64_t>(share_below * static_cast<double>(weight));
    cells[cell - 1] += below;
    cells[cell] += weight - below;
  }
}

// Whether a visit counts depends only on what came before it, so the counts favour no outcome.
void drop_visits_past_cap(std::deque<Visit>& visits, int cap) {
  auto kept = visits.begin();
  each_run(visits, user_of, [&](auto visit, const auto& end) {
    for (int rank = 0; visit != end && rank < cap; ++rank) *kept++ = *visit++;
  });
  visits.erase(kept, visits.end());
}

// Gives each visit the places of its names in `noisy`. Calls on_state(its number, its place) at
// least once for each state that has a visit.
template <class OnState>
void place_visits(LogVisits& log, const NoisyLog& noisy, OnState on_state) {
  const int pool = noisy.named_states();
  std::unordered_map<std::string_view, int> named;
  std::unordered_map<std::string, int> alike;
  for (int state = 0; state < pool; ++state) {
    named[noisy.states[state].name] = state;
    const auto [entry, is_new] = alike.emplace(log.likeness(noisy.states[state].name), state);
    if (!is_new) entry->second = pool;
  }
  const auto place_in = [&](const auto& places, const auto& name) {
    const auto found = places.find(name);
    return found == places.end() ? pool : found->second;
  };
  std::vector<int> next_places(log.states.size(), -1);
  each_run(log.visits, pair_of, [&](auto visit, const auto& end) {
    const int state = place_in(named, log.states[visit->state]);
    on_state(visit->state, state);
    const std::vector<NoisyAction>& actions = noisy.states[state].actions;
    const std::string_view name = log.actions[visit->action];
    auto action = std::partition_point(actions.begin(), actions.end() - 1,
                                       [&](const NoisyAction& own) { return own.name < name; });
    if (action->name != name) action = actions.end() - 1;
    for (; visit != end; ++visit) {
      visit->state = state;
      visit->action = action - actions.begin();
      if (log.is_bandit) continue;
      int& next = next_places[visit->next_state];
      if (next < 0) next = place_in(named, log.states[visit->next_state]);
      if (next == pool) next = place_in(alike, log.likeness(log.states[visit->next_state]));
      if (visit->end == StepEnd::kUserStops)
        visit->end = next == pool ? StepEnd::kEnds : StepEnd::kGoesOn;
      visit->next_state = next;
    }
  });
}

class LogMeasurement {
 public:
  LogMeasurement(LogVisits log, const LogBudget& budget, SecretNoise& noise)
      : log_(std::move(log)), budget_(budget), noise_(noise) {}

  NoisyLog measure(double discount, std::optional<LogVisits>* held_out) && {
    noisy_.is_bandit = log_.is_bandit;
    choose_cap();
    if (held_out != nullptr) *held_out = hold_out();
    choose_grids();
    drop_visits_past_cap(log_.visits, noisy_.visits_per_user);
    weigh_starts();
    select_names();
    renumber_visits();
    if (held_out != nullptr && *held_out) {
      (*held_out)->states = std::move(log_.states);
      (*held_out)->actions = std::move(log_.actions);
    }
    log_.states = {};
    if (noisy_.named_states() == 0) return std::move(noisy_);
    select_links();
    group_of_.resize(noisy_.named_states());
    noisy_.groups = {group_of_};
    std::iota(noisy_.groups.front().begin(), noisy_.groups.front().end(), 0);
    count_outcomes(share_of(kRoughQuery));
    choose_groups(discount);
    count_outcomes(share_of(kOutcomeQuery));
    count_starts(share_of(kStartQuery));
    return std::move(noisy_);
  }

 private:
  static double share_of(int query) { return kLogShares.at(query).share; }

  // For a query to which a user adds at most 1 in each of so many cells, with a part of its share.
  CountNoise noise_for(double share, int cells, double part = 1) const {
    stop_if_requested();
    return {budget_.unit_sigma / std::sqrt(share * part), std::sqrt(cells), noise_};
  }

  // Each user has a coin of their own. A named pair needs more users where each has more visits.
  std::optional<LogVisits> hold_out() {
    if (noisy_.users < 1000 * std::max(budget_.unit_sigma * std::sqrt(noisy_.visits_per_user), 2.0))
      return {};
    LogVisits held{
        {}, {}, {}, log_.likeness, log_.marks_endings, log_.is_bandit, log_.has_propensity};
    auto kept = log_.visits.begin();
    each_run(log_.visits, user_of, [&](auto visit, const auto& end) {
      if (noise_.word() % 4 == 0) {
        held.visits.insert(held.visits.end(), visit, end);
      } else {
        while (visit != end) *kept++ = *visit++;
      }
    });
    log_.visits.erase(kept, log_.visits.end());
    return held;
  }

  // A user's weights sum to 1. In a bandit log every row is a start.
  void weigh_starts() {
    starts_.assign(log_.states.size(), 0);
    const auto rows_in = [&](const Visit& visit) -> std::int64_t {
      return log_.is_bandit ? BanditVisit::unpacked(visit.next_state).rows : 1;
    };
    each_run(log_.visits, user_of, [&](const auto& first, const auto& end) {
      const auto last = log_.is_bandit ? end : first + 1;
      const std::int64_t rows =
          std::transform_reduce(first, last, std::int64_t{0}, std::plus(), rows_in);
      for (auto visit = first; visit != last; ++visit)
        starts_[visit->state] += kOneUser * rows_in(*visit) / rows;
    });
  }

  void count_starts(double share) {
    CountNoise noise = noise_for(share, 1);
    noisy_.start_sigma = noise.sigma();
    for (std::size_t state = 0; state < starts_.size(); ++state)
      noisy_.states[state].starts = noise.noisy(starts_[state]);
  }

  void sort_by_pair() {
    const auto key = [](const Visit& visit) {
      return std::uint64_t{visit.state} << 32U | visit.action;
    };
    std::sort(log_.visits.begin(), log_.visits.end(),
              [&](const Visit& a, const Visit& b) { return key(a) < key(b); });
  }

  // A user adds 1 to one cell, and at most 1 to the vote on the order of rows. The cap covers all
  // the visits of 49 users in 50.
  void choose_cap() {
    constexpr std::array kCaps = {1,  2,  3,  4,   6,   8,   12,  16,  24,  32,
                                  48, 64, 96, 128, 192, 256, 384, 512, 768, kMostVisits};
    std::array<std::int64_t, kCaps.size()> counts{};
    std::int64_t backwards = 0;
    each_run(log_.visits, user_of, [&](const auto& first, const auto& end) {
      counts.at(std::lower_bound(kCaps.begin(), kCaps.end(), end - first) - kCaps.begin()) +=
          kOneUser;
      backwards += kOneUser * ((first->order == RowOrder::kBackwards ? 1 : 0) -
                               (first->order == RowOrder::kForwards ? 1 : 0));
    });
    CountNoise noise = noise_for(share_of(kCapQuery), 1, 0.8);
    std::vector<double> covered;
    double users = 0;
    for (const std::int64_t count : counts) {
      const double noisy = noise.noisy(count);
      // The larger a cap is, the more a false one costs.
      const double deviations = std::min(2 + 0.3 * static_cast<double>(covered.size()), 3.8);
      covered.push_back(users += noisy > deviations * noise.sigma() ? noisy : 0);
    }
    // In reverse, a first visit would be the last, and so one that was picked by its outcome.
    CountNoise vote = noise_for(share_of(kCapQuery), 1, 0.2);
    if (vote.noisy(backwards) > 5 * std::sqrt(std::pow(vote.sigma(), 2) + users))
      throw UnusableLog("many users' rows run from the newest to the oldest; sort them by time");
    noisy_.users = users;
    noisy_.visits_per_user =
        kCaps.at(std::lower_bound(covered.begin(), covered.end(), 0.98 * users) - covered.begin());
  }

  // A user with rewards of t kinds adds 1 / sqrt(t) to each. A kind is a sign, the next power of
  // two, and whether the episode ended.
  void choose_grids() {
    static constexpr int kLeastPower = -30;
    static constexpr int kPowers = 61;
    std::vector<std::int64_t> counts(4 * kPowers);
    std::vector<int> kinds;
    each_run(log_.visits, user_of, [&](auto visit, const auto& end) {
      for (kinds.clear(); visit != end; ++visit) {
        if (visit->reward == 0) continue;
        const int power = std::ilogb(std::nextafter(std::abs(double{visit->reward}), 0.0)) + 1;
        const int side = (visit->end == StepEnd::kEnds ? 2 : 0) + (visit->reward > 0 ? 1 : 0);
        kinds.push_back(side * kPowers + std::clamp(power - kLeastPower, 0, kPowers - 1));
      }
      std::sort(kinds.begin(), kinds.end());
      kinds.erase(std::unique(kinds.begin(), kinds.end()), kinds.end());
      for (const int kind : kinds) counts[kind] += CountNoise::weight_among(kinds.size());
    });
    CountNoise noise = noise_for(share_of(kGridQuery), 1);
    double largest = 0;
    for (int kind = 0; kind < std::ssize(counts); ++kind) {
      if (noise.noisy(counts[kind]) <= 4.5 * noise.sigma()) continue;
      const int side = kind / kPowers;
      const double size = std::ldexp(1, kLeastPower + kind % kPowers);
      (side < 2 ? noisy_.step_grid : noisy_.end_grid)
          .points.push_back(side % 2 == 0 ? -size : size);
      largest = std::max(largest, size);
    }
    if (!log_.marks_endings) noisy_.end_grid = noisy_.step_grid;
    const auto reach = [&](double end) {
      return RewardGrid::kNearFactor * (end != 0 ? std::abs(end) : largest > 0 ? largest : 1);
    };
    for (RewardGrid* grid : {&noisy_.step_grid, &noisy_.end_grid}) {
      std::sort(grid->points.begin(), grid->points.end());
      grid->near_low = -reach(grid->points.front());
      grid->near_high = reach(grid->points.back());
    }
  }

  // A user adds 1 to a pair of each state that the user visited.
  void select_names() {
    const int cap = noisy_.visits_per_user;
    CountNoise noise = noise_for(share_of(kNameQuery), cap);
    noisy_.name_threshold = noise.threshold(budget_.name_delta / cap);
    sort_by_pair();
    // The order of the log is private, so the names are sorted.
    std::map<std::string_view, std::map<std::string_view, double>> selected;
    each_run(log_.visits, pair_of, [&](const auto& first, const auto& end) {
      stop_if_requested();
      const double users = noise.noisy((end - first) * kOneUser);
      if (users > noisy_.name_threshold)
        selected[log_.states[first->state]][log_.actions[first->action]] = users;
    });
    for (const auto& [state, actions] : selected) {
      noisy_.states.push_back({std::string(state)});
      for (const auto& [action, users] : actions)
        noisy_.states.back().actions.push_back({std::string(action), users});
    }
    noisy_.states.emplace_back();
    for (NoisyState& state : noisy_.states) state.actions.emplace_back();
  }

  // From here on a visit has the places of its names in `noisy_`, and `user` holds its weight.
  void renumber_visits() {
    const int pool = noisy_.named_states();
    std::vector<std::int64_t> starts(pool + 1);
    place_visits(log_, noisy_, [&](std::uint32_t state, int place) {
      starts[place] += std::exchange(starts_[state], 0);
    });
    starts_ = std::move(starts);
    std::vector<std::uint16_t> pooled_visits;
    for (const Visit& visit : log_.visits) {
      if (std::cmp_not_equal(visit.state, pool)) continue;
      if (visit.user >= pooled_visits.size()) pooled_visits.resize(visit.user + 1);
      ++pooled_visits[visit.user];
    }
    // A user's m visits to the pool share their cells, so together they may weigh sqrt(m).
    for (Visit& visit : log_.visits)
      visit.user = std::cmp_equal(visit.state, pool)
                       ? CountNoise::weight_among(pooled_visits[visit.user])
                       : kOneUser;
    sort_by_pair();
  }

  // A user adds 1 to a link of each named state that the user visited.
  void select_links() {
    constexpr std::size_t kMostCells = 1 << 23;
    const int cap = noisy_.visits_per_user;
    const std::uint32_t pool = noisy_.named_states();
    CountNoise noise = noise_for(share_of(kLinkQuery), cap);
    const double threshold = noise.threshold(budget_.link_delta / cap);
    each_run(log_.visits, state_of, [&](const auto& first, const auto& end) {
      std::map<int, std::int64_t> counts;
      for (auto visit = first; visit != end; ++visit) {
        if (visit->end == StepEnd::kGoesOn && visit->state != pool && visit->next_state != pool)
          counts[visit->next_state] += kOneUser;
      }
      for (const auto& [next, count] : counts) {
        if (noise.noisy(count) > threshold) noisy_.states[first->state].links.push_back(next);
      }
    });
    std::size_t cells = 0;
    for (const NoisyState& state : noisy_.states) {
      cells += state.actions.size() *
               (state.links.size() + noisy_.step_grid.cells() + noisy_.end_grid.cells());
    }
    if (cells > kMostCells)
      throw UnusableLog("there are too many states and actions to plan with; make them coarser");
  }

  // A visit that ends its episode adds to its reward's cells. One that goes on adds to its next
  // state's cell too, so those two kinds of cell divide the share. Empty cells get noise as well.
  void count_outcomes(double share) {
    const int cap = noisy_.visits_per_user;
    const double reward_part = noisy_.step_grid.points.size() > 1 ? 0.5 : 0.1;
    CountNoise next_noise = noise_for(share, cap, 1 - reward_part);
    CountNoise step_noise = noise_for(share, cap, reward_part);
    CountNoise end_noise = noise_for(share, cap);
    noisy_.next_sigma = next_noise.sigma();
    noisy_.step_reward_sigma = step_noise.sigma();
    noisy_.end_reward_sigma = end_noise.sigma();
    const auto with = [](CountNoise& noise, const std::vector<std::int64_t>& counts) {
      std::vector<float> noisy;
      for (const std::int64_t count : counts)
        noisy.push_back(static_cast<float>(noise.noisy(count)));
      return noisy;
    };
    auto visit = log_.visits.begin();
    for (std::uint32_t place = 0; place < noisy_.states.size(); ++place) {
      stop_if_requested();
      NoisyState& state = noisy_.states[place];
      for (std::uint32_t action = 0; action < state.actions.size(); ++action) {
        std::vector<std::int64_t> links(state.links.size());
        std::vector<std::int64_t> groups(noisy_.groups.size());
        std::vector<std::int64_t> step_rewards(noisy_.step_grid.cells());
        std::vector<std::int64_t> end_rewards(noisy_.end_grid.cells());
        std::int64_t unnamed = 0;
        for (; visit != log_.visits.end() && pair_of(*visit) == std::pair(place, action); ++visit) {
          const std::int64_t weight = visit->user;
          if (visit->end == StepEnd::kEnds) {
            add_reward(end_rewards, noisy_.end_grid, visit->reward, weight);
            continue;
          }
          add_reward(step_rewards, noisy_.step_grid, visit->reward, weight);
          const int next = static_cast<int>(visit->next_state);
          const auto link = std::lower_bound(state.links.begin(), state.links.end(), next);
          if (next == noisy_.named_states()) {
            unnamed += weight;
          } else if (link != state.links.end() && *link == next) {
            links[link - state.links.begin()] += weight;
          } else {
            groups[group_of_[next]] += weight;
          }
        }
        state.actions[action].outcomes = {with(next_noise, links), with(next_noise, groups),
                                          static_cast<float>(next_noise.noisy(unnamed)),
                                          with(step_noise, step_rewards),
                                          with(end_noise, end_rewards)};
      }
    }
  }

  // Reads only noisy counts. Where users scatter over many next states, a count of each would be
  // lost in its noise, and a count of all that are worth about the same is not.
  void choose_groups(double discount) {
    constexpr int kGroups = 6;
    const std::vector<double> values = logged_values(noisy_, discount);
    const auto [least, most] = std::minmax_element(values.begin(), values.end() - 1);
    const double width = std::max((*most - *least) / kGroups, 1e-300);
    std::map<int, std::vector<int>> bands;
    for (int state = 0; state < noisy_.named_states(); ++state)
      bands[static_cast<int>(std::fmin((values[state] - *least) / width, kGroups - 1))].push_back(
          state);
    noisy_.groups.clear();
    for (const auto& [band, members] : bands) {
      for (const int state : members) group_of_[state] = static_cast<int>(noisy_.groups.size());
      noisy_.groups.push_back(members);
    }
  }

  LogVisits log_;
  LogBudget budget_;
  SecretNoise& noise_;
  NoisyLog noisy_;
  std::vector<int> group_of_;
  std::vector<std::int64_t> starts_;  // By state, numbered as the visits have them.
};

}  // namespace

// With the probability 1 - name_delta - link_delta, nothing that the user alone has is selected.
// The queries are then one Gaussian mechanism, and that factor is paid for in epsilon.
LogBudget::LogBudget(double epsilon, double delta)
    : name_delta(std::min({1e-12, delta / 10, epsilon / 100})),
      link_delta(std::min(delta / 10, epsilon / 100)),
      unit_sigma(gaussian_sigma(epsilon + std::log1p(-name_delta - link_delta),
                                delta - name_delta - link_delta)) {}

NoisyLog measure_log(LogVisits log, const LogBudget& budget, double discount, SecretNoise& noise,
                     std::optional<LogVisits>* held_out) {
  return LogMeasurement(std::move(log), budget, noise).measure(discount, held_out);
}

std::deque<Visit> placed_visits(LogVisits held_out, const NoisyLog& trained) {
  drop_visits_past_cap(held_out.visits, trained.visits_per_user);
  place_visits(held_out, trained, [](std::uint32_t /*state*/, int /*place*/) {});
  return std::move(held_out.visits);
}

}  // namespace tacit
