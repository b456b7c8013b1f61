// The canaries of `release --logs`. Each joins a made-up crowd, in a log that is read, planned for
// and learnt from by the code of a release.
#include <numeric>

#include <fmt/format.h>

#include "host/data/log_file.h"
#include "host/studies/audit/canary.h"
#include "host/studies/offline/learner.h"
#include "privacy/audit/replayable_noise.h"
#include "privacy/log_counts.h"

namespace tacit {
namespace {

// A crowd must be clear above the noise, and so grows with it.
int crowd_for(double unit_sigma, double users_per_sigma) {
  if (unit_sigma > 100)
    throw std::domain_error("no audit that ends in time could show so small an ε of a log");
  return static_cast<int>(users_per_sigma * unit_sigma);
}

// Each user of the crowd walks one of several chains, from a first state to a last. The score is of
// all the noisy counts that a further walk adds to, from which a release then plans.
class ChainLog {
 public:
  static constexpr int kChains = 16;

  // Each canary is the list of the chains that it walks.
  ChainLog(const CanaryTerms& terms, const std::vector<std::vector<int>>& canaries)
      : budget_(terms.epsilon, terms.settings.real("delta")) {
    budget_.unit_sigma *= terms.noise_scale;
    crowd_ = 10 + crowd_for(budget_.unit_sigma, 48);
    std::vector<LoggedStep> steps;
    int user = 0;
    const auto walk = [&](int chain) {
      const std::string last = state_name(chain, true);
      steps.push_back({std::to_string(user), state_name(chain, false), "go", 1, last});
      steps.push_back({std::to_string(user), last, "go", 1, "", true});
    };
    for (; user < kChains * crowd_; ++user) walk(user % kChains);
    for (const std::vector<int>& chains : canaries) {
      for (const int chain : chains) {
        walk(chain);
        // Without the bounds on a user's visits, each walk would count as a user's does.
        if (terms.lacks_clip) ++user;
      }
      ++user;
    }
    visits_ = read_log({std::move(steps), terms.epsilon}, {}, {}).visits;
  }

  // One for each chain.
  std::vector<double> scores(SecretNoise& noise) const {
    std::optional<LogVisits> held_out;
    const NoisyLog log = measure_log(visits_, budget_, 0.5, noise, &held_out);
    std::vector<double> all;
    for (int chain = 0; chain < kChains; ++chain) all.push_back(score(log, chain));
    return all;
  }

 private:
  static std::string state_name(int chain, bool is_last) {
    return fmt::format("{} {}", is_last ? "last" : "first", chain);
  }

  // NaN in the rare release that does not name the chain's states.
  double score(const NoisyLog& log, int chain) const {
    const auto first = std::ranges::find(log.states, state_name(chain, false), &NoisyState::name);
    const auto last = std::ranges::find(log.states, state_name(chain, true), &NoisyState::name);
    if (first == log.states.end() || last == log.states.end()) return NAN;
    const auto evidence = [&](double count, double sigma) {
      return (count - crowd_) / (sigma * sigma);
    };
    const auto paid = [&](const RewardGrid& grid, const std::vector<float>& cells, double sigma) {
      const auto point = std::ranges::find(grid.points, 1.0);
      if (point == grid.points.end()) return 0.0;
      return evidence(cells[RewardGrid::kOutsideCells + (point - grid.points.begin())], sigma);
    };
    const NoisyAction& step = first->actions.front();
    const NoisyAction& ending = last->actions.front();
    const double name_sigma =
        budget_.unit_sigma * std::sqrt(log.visits_per_user / kLogShares[kNameQuery].share);
    return evidence(step.users, name_sigma) + evidence(ending.users, name_sigma) +
           evidence(first->starts, log.start_sigma) +
           (first->links.empty() ? 0 : evidence(step.outcomes.links.front(), log.next_sigma)) +
           paid(log.step_grid, step.outcomes.step_rewards, log.step_reward_sigma) +
           paid(log.end_grid, ending.outcomes.end_rewards, log.end_reward_sigma);
  }

  LogBudget budget_;
  int crowd_;  // On each chain.
  LogVisits visits_;
};

// Each chain is a trial, and every second one has one more user.
CanaryRuns finite_log_counts(const CanaryTerms& terms) {
  std::vector<std::vector<int>> canaries;
  for (int chain = 1; chain < ChainLog::kChains; chain += 2) canaries.push_back({chain});
  return {ChainLog::kChains / 2, [log = ChainLog(terms, canaries)](SecretNoise& noise) {
            const std::vector<double> all = log.scores(noise);
            CanarySides scores;
            for (std::size_t i = 0; i < all.size(); ++i) scores.at(i % 2).push_back(all[i]);
            return scores;
          }};
}

// One user walks every chain four times, and only one walk should count.
CanaryRuns finite_log_episode(const CanaryTerms& terms) {
  std::vector<int> walks;
  for (int i = 0; i < 4 * ChainLog::kChains; ++i) walks.push_back(i % ChainLog::kChains);
  return one_training_each([with = ChainLog(terms, {walks}), without = ChainLog(terms, {})](
                               bool is_present, SecretNoise& noise) {
    const std::vector<double> all = (is_present ? with : without).scores(noise);
    return std::accumulate(all.begin(), all.end(), 0.0);
  });
}

// The crowd acts at random. One more user has 64 rows with a huge feature and a huge reward.
InputTable crowd_with_outlier(int crowd, bool is_sequential) {
  // A bandit's gradient reaches its clip only where users have many rows.
  const int rows = is_sequential ? 16 : 64;
  constexpr double kOutlier = 1e6;
  std::vector<std::int64_t> users, actions;
  std::vector<double> features, rewards, next_features;
  std::vector<bool> endings;
  Random random({}, 0);
  for (int row = 0; row < crowd * rows + kLogColumns; ++row) {
    const bool is_outlier = row >= crowd * rows;
    users.push_back(is_outlier ? crowd : row / rows);
    actions.push_back(is_outlier ? 0 : random.below(2));
    const double feature = features.emplace_back(is_outlier ? kOutlier : random.uniform(-1, 1));
    rewards.push_back(actions.back() == 0 ? feature : -feature);
    next_features.push_back(-feature);
    endings.push_back(!is_outlier && row % rows == rows - 1);
  }
  InputTable table{
      {{{"user", users}, {"obs_0", features}, {"action", actions}, {"reward", rewards}}}};
  if (is_sequential) {
    table.parts[0].push_back({"next_obs_0", next_features});
    table.parts[0].push_back({"terminal", endings});
  }
  return table;
}

// What a release makes of the crowd before DP-SGD, with the planted faults.
struct AuditedFit {
  AuditedFit(const CanaryTerms& terms, LogSettings settings, bool is_sequential) {
    const double delta = terms.settings.real("delta");
    const LogPlan::Budget budget(terms.epsilon, delta);
    outlier = std::max(crowd_for(budget.unit_sigma, 800), 1000);
    const ReadLog read = read_log(
        {crowd_with_outlier(static_cast<int>(outlier), is_sequential), terms.epsilon}, {}, {});
    const FeatureLog& log = read.features->log;
    std::vector<User> crowd = log.all_users();
    crowd.pop_back();
    SecretNoise noise = replayable_noise({});
    settings.width = 4;
    const LogLearning learning(log, crowd, settings, terms.epsilon, delta, noise);
    packed = std::make_shared<const PackedLog>(log, learning.scales());
    task = learning.fit_task(*packed, {});
    task.members = {};
    claimed_sigma = task.settings.sigma;
    query_share = learning.plan().shares.queries();
    query_sigma = learning.plan().budget.unit_sigma;
    task.settings.sigma *= static_cast<float>(terms.noise_scale) * terms.gradient_unit();
    for (LogNet& net : task.settings.nets) net.clip /= terms.gradient_unit();
  }

  std::shared_ptr<const PackedLog> packed;  // The task refers to it.
  LogFit::Task task;
  User outlier;
  double claimed_sigma, query_share, query_sigma;
};

CorrelatedSums::DrawNoise draws_of(SecretNoise& noise) {
  return [&noise](std::int64_t deviation) { return noise.rounded_normal(deviation); };
}

// Each weight is a trial. For every second one, a user has a gradient of 1 there whenever a step
// takes that user, and also fills a cell of one query that has the share of all the queries. The
// score is the log-likelihood ratio of the noisy sums, so it tests how the budget is split too.
CanaryRuns log_net_gradient(const CanaryTerms& terms, bool is_sequential) {
  const AuditedFit fit(terms, log_settings_of(terms.settings), is_sequential);
  const int count = fit.task.settings.parameters;
  std::vector<User> canaries(count / 2);
  std::iota(canaries.begin(), canaries.end(), 0);
  const float unit = terms.gradient_unit();
  const double query_sigma = fit.query_sigma * terms.noise_scale;
  return {count / 2, [=](SecretNoise& noise) {
            const NoisySums answers =
                UserQueries(canaries, query_sigma, fit.query_share, noise)
                    .sums(fit.query_share, count, 1,
                          [](User user, std::span<double> own) { own[2 * user + 1] = 1e3; });
            CanarySides scores;
            for (int i = 0; i < count; ++i) {
              scores.at(i % 2).push_back((answers[i] - 0.5) * fit.query_share /
                                         (fit.query_sigma * fit.query_sigma));
            }
            FittedNets nets(fit.task);
            nets.plant_gradient = [&](User user, std::span<float> gradient) {
              std::ranges::fill(gradient, 0);
              gradient[2 * user + 1] = unit;
            };
            const double rate = fit.task.settings.sample_rate;
            const double precision = 1 / (fit.claimed_sigma * fit.claimed_sigma);
            nets.fit(canaries, noise, draws_of(noise), [&] {
              for (int i = 0; i < count; ++i) {
                const double if_taken = (nets.noisy_sum()[i] / unit - 0.5) * precision;
                scores[i % 2][i / 2] +=
                    std::log(1 - rate + rate * std::exp(std::clamp(if_taken, -700.0, 700.0)));
              }
            });
            return scores;
          }};
}

// One step takes every user, and the crowd gives nothing. The score is the change of the weights
// along the outlier's gradient.
CanaryRuns log_net_episode(const CanaryTerms& terms, bool is_sequential) {
  const AuditedFit fit(terms, {.steps = 1, .batch = INT_MAX}, is_sequential);
  const LogFitSettings& settings = fit.task.settings;
  FittedNets exact(fit.task);
  const std::vector<float> first(exact.parameters(kHabit).data(),
                                 exact.parameters(kHabit).data() + settings.parameters);
  SecretNoise rows = replayable_noise({});
  exact.fit(
      {&fit.outlier, 1}, rows, [](std::int64_t /*deviation*/) { return 0; }, [] {});
  const std::vector<float> gradient(exact.noisy_sum(), exact.noisy_sum() + settings.parameters);
  return one_training_each([=](bool is_present, SecretNoise& noise) {
    FittedNets nets(fit.task);
    nets.fit({&fit.outlier, is_present ? 1U : 0U}, noise, draws_of(noise), [] {});
    double score = 0;
    for (const int role : {kHabit, kChange, kOutcome}) {
      const LogNet& net = nets.settings().nets[role];
      int place = net.offset;
      for (const float weight : nets.parameters(role)) {
        score += gradient[place] * (first[place] - weight) / net.rate;
        ++place;
      }
    }
    return score;
  });
}

}  // namespace

std::vector<Canary> log_canaries() {
  std::vector<Canary> all = {{"finite", "counts", finite_log_counts},
                             {"finite", "episode", finite_log_episode, ScoreShape::kBell, 200}};
  for (const bool is_sequential : {false, true}) {
    const char* kind = is_sequential ? "sequential" : "bandit";
    all.push_back({kind, "gradient", [=](const CanaryTerms& terms) {
                     return log_net_gradient(terms, is_sequential);
                   }});
    all.push_back({kind, "episode", [=](const CanaryTerms& terms) {
                     return log_net_episode(terms, is_sequential);
                   }});
  }
  return all;
}

}  // namespace tacit
