#include "privacy/finite_worth.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <random>
#include <unordered_map>

#include "privacy/log_worlds.h"

namespace tacit {
namespace {

using ChosenActions = std::unordered_map<std::string_view, std::string_view>;

// The returns of the logged behaviour and of the policy, in each of many worlds.
struct DrawnReturns {
  std::vector<double> logged, released;
};

std::vector<int> rows_in_worlds(const NoisyLog& log, const ChosenActions& chosen) {
  std::vector<int> rows(log.states.size(), LogWorld::kAsLogged);
  int row = 0;
  for (std::size_t state = 0; state < rows.size(); ++state) {
    const auto found = chosen.find(log.states[state].name);
    for (const NoisyAction& action : log.states[state].actions) {
      if (found != chosen.end() && found->second == action.name) rows[state] = row;
      ++row;
    }
  }
  return rows;
}

// Where the unclear counts sum to no more than their noise, nobody is taken to start there.
std::vector<double> draw_start_shares(const NoisyLog& log, int seed) {
  const double clear = 4 * log.start_sigma;
  double unclear = 0;
  double all = 0;
  for (const NoisyState& state : log.states) {
    unclear += state.starts < clear ? state.starts : 0;
    all += state.starts;
  }
  const bool keeps_all =
      unclear == all || unclear > 2.5 * log.start_sigma * std::sqrt(log.states.size());
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  std::vector<double> shares;
  for (const NoisyState& state : log.states) {
    const double spread = std::sqrt(std::pow(log.start_sigma, 2) + std::max(state.starts, 0.0));
    shares.push_back(keeps_all || state.starts >= clear ? state.starts + spread * normal(random)
                                                        : 0);
  }
  const double users =
      std::max(std::accumulate(shares.begin(), shares.end(), 0.0), log.start_sigma);
  for (double& share : shares) share /= users;
  return shares;
}

DrawnReturns draw_returns(const NoisyLog& log, const ChosenActions& chosen, double discount,
                          LogWorld::Mood mood, std::size_t count, const ForEach& for_each) {
  const std::vector<int> rows = rows_in_worlds(log, chosen);
  DrawnReturns returns{std::vector<double>(count), std::vector<double>(count)};
  for_each(count, [&](std::size_t index) {
    const int seed = static_cast<int>(index);
    const LogWorld world(log, discount, mood, seed);
    const std::vector<double> starts = draw_start_shares(log, -1 - seed);
    const auto value_of = [&](const std::vector<int>& own) {
      return std::inner_product(starts.begin(), starts.end(), world.values(own).begin(), 0.0);
    };
    returns.logged[index] = value_of(std::vector(rows.size(), LogWorld::kAsLogged));
    returns.released[index] = chosen.empty() ? returns.logged[index] : value_of(rows);
  });
  return returns;
}

double mean_of_draws(const std::vector<double>& draws) {
  return std::accumulate(draws.begin(), draws.end(), 0.0) / static_cast<double>(draws.size());
}

// The plain worlds' spread, widened to take in the middle half of the wary ones.
std::pair<double, double> interval_of(const std::vector<double>& plain, std::vector<double> wary) {
  constexpr double kDeviations = 2.2;
  const double mean = mean_of_draws(plain);
  double squares = 0;
  for (const double draw : plain) squares += std::pow(draw - mean, 2);
  const double margin = kDeviations * std::sqrt(squares / static_cast<double>(plain.size() - 1));
  std::ranges::sort(wary);
  return {std::min(mean - margin, wary[wary.size() / 4]),
          std::max(mean + margin, wary[wary.size() * 3 / 4])};
}

Worth worth_in_worlds(const NoisyLog& log, const ChosenActions& chosen, double discount,
                      const ForEach& for_each) {
  DrawnReturns plain = draw_returns(log, chosen, discount, LogWorld::Mood::kPlain, 44, for_each);
  DrawnReturns wary = draw_returns(log, chosen, discount, LogWorld::Mood::kWary, 20, for_each);
  Worth worth{mean_of_draws(plain.logged), mean_of_draws(plain.released)};
  std::tie(worth.low, worth.high) = interval_of(plain.released, wary.released);
  for (DrawnReturns* own : {&plain, &wary})
    std::ranges::transform(own->released, own->logged, own->released.begin(), std::minus());
  const auto [least_gain, most_gain] = interval_of(plain.released, wary.released);
  if (least_gain > 0) worth.verdict = Worth::Verdict::kBetter;
  if (most_gain < 0) worth.verdict = Worth::Verdict::kWorse;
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
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < held.visits.size(); ++i) {
    const Visit& visit = held.visits[i];
    if (i == 0 || held.visits[i - 1].user != visit.user) starts.push_back(i);
    const auto found = chosen.find(held.states[visit.state]);
    const bool matches = found != chosen.end() && found->second == held.actions[visit.action];
    const double ratio = matches ? 1.0 / std::bit_cast<float>(visit.next_state) : 0;
    rows.push_back({0, std::clamp((visit.reward - centre) / bound, -1.0, 1.0),
                    found == chosen.end() ? 1 : ratio, -centre / bound});
  }
  std::vector<User> users(starts.size());
  std::iota(users.begin(), users.end(), 0);
  starts.push_back(rows.size());
  const auto rows_of = [&](User user) {
    return std::span(rows).subspan(starts[user], starts[user + 1] - starts[user]);
  };
  for (const User user : users) {
    for (BanditRow& row : rows_of(user)) row.weight = 1 / static_cast<double>(rows_of(user).size());
  }
  UserQueries queries(std::move(users), budget.unit_sigma, kHeldOutShare, noise);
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
  if (!held) {
    release.worth = {
        .logged_value = mean_of_draws(
            draw_returns(counts, {}, discount, LogWorld::Mood::kPlain, 16, for_each).logged),
        .why_no_value = "there are too few users to hold any out"};
  } else if (held->has_propensity) {
    release.worth = worth_by_propensity(*held, counts, chosen, budget, noise);
  } else {
    release.worth = worth_in_worlds(recount_log(std::move(*held), counts, budget, noise), chosen,
                                    discount, for_each);
  }
  return release;
}

}  // namespace tacit
