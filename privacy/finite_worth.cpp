#include "privacy/finite_worth.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "privacy/bandit_visit.h"
#include "privacy/log_worlds.h"

namespace tacit {
namespace {

using ChosenActions = std::unordered_map<std::string_view, std::string_view>;

// A state's action in a policy, as a place among its own, or kAsLogged.
std::vector<int> places_of_actions(const NoisyLog& log, const ChosenActions& chosen) {
  std::vector<int> places(log.states.size(), LogWorld::kAsLogged);
  for (int state = 0; state < log.named_states(); ++state) {
    const std::vector<NoisyAction>& actions = log.states[state].actions;
    if (const auto found = chosen.find(log.states[state].name); found != chosen.end())
      places[state] = static_cast<int>(
          std::ranges::find(actions, found->second, &NoisyAction::name) - actions.begin());
  }
  return places;
}

// Where the unclear counts sum to no more than their noise, nobody is taken to start there.
std::vector<double> start_shares(const NoisyLog& log) {
  const double clear = 4 * log.start_sigma;
  double unclear = 0;
  double all = 0;
  for (const NoisyState& state : log.states) {
    unclear += state.starts < clear ? state.starts : 0;
    all += state.starts;
  }
  const bool keeps_all =
      unclear == all || unclear > 2.5 * log.start_sigma * std::sqrt(log.states.size());
  std::vector<double> shares;
  for (const NoisyState& state : log.states)
    shares.push_back(keeps_all || state.starts >= clear ? state.starts : 0);
  const double users =
      std::max(std::accumulate(shares.begin(), shares.end(), 0.0), log.start_sigma);
  for (double& share : shares) share /= users;
  return shares;
}

// What the noisy counts say of a policy: means over the worlds that could have given them.
struct ModelledPolicy {
  ModelledPolicy(const NoisyLog& log, const ChosenActions& chosen, double discount,
                 const ForEach& for_each)
      : actions(places_of_actions(log, chosen)),
        values(actions.size()),
        visits(actions.size()),
        users(actions.size()) {
    constexpr int kWorlds = 12;
    std::vector<int> rows;
    int first = 0;
    for (std::size_t state = 0; state < actions.size(); ++state) {
      rows.push_back(actions[state] + (actions[state] == LogWorld::kAsLogged ? 0 : first));
      first += static_cast<int>(log.states[state].actions.size());
    }
    const std::vector<double> starts = start_shares(log);
    std::array<std::array<std::vector<double>, 3>, kWorlds> drawn;
    for_each(kWorlds, [&](std::size_t index) {
      const LogWorld world(log, discount, LogWorld::Mood::kPlain, static_cast<int>(index));
      drawn.at(index) = {world.values(rows), world.visits(rows, starts), {}};
      for (int state = 0; state < std::ssize(rows); ++state) {
        drawn.at(index).back().push_back(actions[state] == LogWorld::kAsLogged
                                             ? world.users_in(state)
                                             : log.states[state].actions[actions[state]].users);
      }
    });
    for (const auto& [own_values, own_visits, own_users] : drawn) {
      for (std::size_t state = 0; state < rows.size(); ++state) {
        values[state] += own_values[state] / kWorlds;
        visits[state] += own_visits[state] / kWorlds;
        users[state] += std::max(own_users[state], log.name_threshold) / kWorlds;
      }
    }
    value = std::inner_product(starts.begin(), starts.end(), values.begin(), 0.0);
  }

  // All by state. `users` are those who did there as the policy does.
  std::vector<int> actions;
  std::vector<double> values, visits, users;
  double value = 0;
};

// One user's estimate of a policy's return: the model's, plus the model's errors on that user's
// steps, each weighed by how much more often the policy takes the step than users did. Its mean is
// off only by the product of the errors of the values and of the weights.
double corrected_return(std::span<const Visit> own, const ModelledPolicy& policy,
                        const NoisyLog& log, double discount) {
  const auto is_pooled = [&](const Visit& visit) {
    return std::cmp_equal(visit.state, log.named_states());
  };
  const auto pooled = static_cast<double>(std::ranges::count_if(own, is_pooled));
  const std::span starts = own.first(log.is_bandit ? own.size() : 1);
  double total = 0;
  double rows = 0;
  for (const Visit& visit : starts) {
    const double weight = log.is_bandit ? BanditVisit::unpacked(visit.next_state).rows : 1;
    total += weight * policy.values[visit.state];
    rows += weight;
  }
  total /= rows;
  for (const Visit& visit : own) {
    const int action = policy.actions[visit.state];
    if (action != LogWorld::kAsLogged && action != static_cast<int>(visit.action)) continue;
    const double ahead = visit.end == StepEnd::kEnds ? 0 : policy.values[visit.next_state];
    const double users_share = policy.users[visit.state] / (0.75 * log.users);
    total += policy.visits[visit.state] / users_share / (is_pooled(visit) ? std::sqrt(pooled) : 1) *
             (visit.reward + discount * ahead - policy.values[visit.state]);
  }
  return total;
}

struct MeanWithMargin {
  double value, margin;  // Half of a 95% interval.
};

// Of the users' numbers, which the model expects to be near `modelled`. The margin is infinite
// where too few of them are alike to bound them.
MeanWithMargin mean_with_margin(UserQueries& queries, double share, double modelled,
                                const std::function<double(User)>& number_of) {
  constexpr double kDeviations = 2.1;
  constexpr double kErrorOfWeights = 0.25;  // As a share of the correction that they make.
  const auto largest = queries
                           .octaves(0.2 * share, 1,
                                    [&](User user, std::span<double> size) {
                                      size[0] = std::abs(number_of(user) - modelled);
                                    })[0]
                           .largest();
  if (!largest) return {modelled, HUGE_VAL};
  const double bound = 2 * *largest;
  enum { kUsers, kSum, kSquares, kCells };
  const NoisySums sums =
      queries.sums(0.8 * share, kCells, std::sqrt(1.3125), [&](User user, std::span<double> own) {
        own[kUsers] = 0.25;
        own[kSum] = std::clamp((number_of(user) - modelled) / bound, -1.0, 1.0);
        own[kSquares] = own[kSum] * own[kSum] / 2;
      });
  const double users = 4 * std::max(sums[kUsers], sums.sigma);
  const double squares = 2 * std::max(sums[kSquares] + sums.sigma / 2, 0.0);
  const double correction = bound * sums[kSum] / users;
  return {modelled + correction,
          kDeviations * bound * std::sqrt(squares + sums.sigma * sums.sigma) / users +
              kErrorOfWeights * std::abs(correction)};
}

// Each user's visits begin at one of these places, and the last is the end.
template <class Visits>
std::vector<std::size_t> starts_of_users(const Visits& visits) {
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < visits.size(); ++i) {
    if (i == 0 || visits[i - 1].user != visits[i].user) starts.push_back(i);
  }
  starts.push_back(visits.size());
  return starts;
}

UserQueries held_out_queries(std::size_t count, const LogBudget& budget, SecretNoise& noise) {
  std::vector<User> users(count);
  std::iota(users.begin(), users.end(), 0);
  return {std::move(users), budget.unit_sigma, kHeldOutShare, noise};
}

Worth worth_by_model(const std::deque<Visit>& held, const NoisyLog& counts,
                     const ModelledPolicy& logged, const ModelledPolicy& released, double discount,
                     const LogBudget& budget, SecretNoise& noise) {
  const std::vector<Visit> visits(held.begin(), held.end());
  const std::vector<std::size_t> starts = starts_of_users(visits);
  UserQueries queries = held_out_queries(starts.size() - 1, budget, noise);
  const auto return_under = [&](const ModelledPolicy& policy) {
    return [&, under = &policy](User user) {
      const auto own = std::span(visits).subspan(starts[user], starts[user + 1] - starts[user]);
      return corrected_return(own, *under, counts, discount);
    };
  };
  const bool differs = released.actions != logged.actions;
  MeanWithMargin value = mean_with_margin(queries, (differs ? 0.35 : 1) * kHeldOutShare,
                                          released.value, return_under(released));
  Worth worth{value.value};
  if (differs) {
    worth.logged_value =
        mean_with_margin(queries, 0.2 * kHeldOutShare, logged.value, return_under(logged)).value;
    const MeanWithMargin gain = mean_with_margin(
        queries, 0.45 * kHeldOutShare, released.value - logged.value,
        [&](User user) { return return_under(released)(user) - return_under(logged)(user); });
    // The unnamed states to which the policy leads may be unlike those that users met.
    const auto [least, most] = std::ranges::minmax(released.values);
    const double unknown = std::clamp(released.visits.back() - logged.visits.back(), 0.0, 1.0) *
                           (counts.is_bandit ? 0 : std::max(most, 0.0) - std::min(least, 0.0));
    value.margin += unknown;
    if (std::abs(gain.value) > gain.margin + unknown)
      worth.verdict = gain.value > 0 ? Worth::Verdict::kBetter : Worth::Verdict::kWorse;
  }
  if (!std::isfinite(value.margin))
    return {.logged_value = worth.logged_value,
            .why_no_value = "too few of the users who were held out bear on it"};
  worth.value = value.value;
  worth.low = value.value - value.margin;
  worth.high = value.value + value.margin;
  return worth;
}

// Propensities also allow for what the state leaves out. Where the policy keeps the logged
// behaviour, the ratio is 1.
Worth worth_by_propensity(const LogVisits& held, const NoisyLog& counts,
                          const ChosenActions& chosen, const LogBudget& budget,
                          SecretNoise& noise) {
  const std::vector<double>& points = counts.end_grid.points;
  const double centre = (points.front() + points.back()) / 2;
  const double bound = points.size() > 1 ? points.back() - points.front() : 1;
  std::vector<BanditRow> rows;
  for (const Visit& visit : held.visits) {
    const auto found = chosen.find(held.states[visit.state]);
    const bool matches = found != chosen.end() && found->second == held.actions[visit.action];
    const BanditVisit own = BanditVisit::unpacked(visit.next_state);
    const double ratio = matches ? 1.0 / own.propensity : 0;
    rows.push_back({1.0 * own.rows, std::clamp((visit.reward - centre) / bound, -1.0, 1.0),
                    found == chosen.end() ? 1 : ratio, -centre / bound});
  }
  const std::vector<std::size_t> starts = starts_of_users(held.visits);
  UserQueries queries = held_out_queries(starts.size() - 1, budget, noise);
  const auto rows_of = [&](User user) {
    return std::span(rows).subspan(starts[user], starts[user + 1] - starts[user]);
  };
  for (const User user : queries.users()) {
    double all = 0;
    for (const BanditRow& row : rows_of(user)) all += row.weight;
    for (BanditRow& row : rows_of(user)) row.weight /= all;
  }
  return bandit_worth(queries, kHeldOutShare, rows_of, centre, bound, true);
}

}  // namespace

FiniteRelease release_finite(LogVisits log, const LogBudget& budget, double discount,
                             SecretNoise& noise, const ForEach& for_each) {
  std::optional<LogVisits> held;
  FiniteRelease release{measure_log(std::move(log), budget, discount, noise, &held)};
  const NoisyLog& counts = release.counts;
  release.rows = improve_on_log(counts, discount, for_each);
  release.holds_out = held.has_value();
  if (counts.named_states() == 0) {
    release.worth.why_no_value = "no state has enough users";
    return release;
  }
  // A state's last action is the pool of its rare ones.
  const auto has_choice = [](const NoisyState& state) { return state.actions.size() > 2; };
  if (release.rows.empty() && std::ranges::none_of(counts.states, has_choice)) {
    throw UnusableLog(
        "the log explores too little to learn from: in no state did enough users take each of two "
        "actions. Log a policy that sometimes acts at random");
  }
  ChosenActions chosen;
  for (const PolicyRow& row : release.rows) chosen[row.state] = row.action;
  if (held && held->has_propensity) {
    release.worth = worth_by_propensity(*held, counts, chosen, budget, noise);
    return release;
  }
  const ModelledPolicy logged(counts, {}, discount, for_each);
  release.worth =
      held ? worth_by_model(placed_visits(std::move(*held), counts), counts, logged,
                            {counts, chosen, discount, for_each}, discount, budget, noise)
           : Worth{.logged_value = logged.value,
                   .why_no_value = "there are too few users to hold any out"};
  return release;
}

}  // namespace tacit
