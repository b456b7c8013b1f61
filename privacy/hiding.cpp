#include "privacy/hiding.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/stop_scope.h"
#include "envs/finite/planning.h"
#include "irl/vectors.h"

namespace tacit {

// Improves one state at a time by mirror ascent, which multiplies each action's probability by
// exp(Q / lambda - E ln(M / reference)), where M is the law of the next state. Alone that crawls
// where actions lead to much the same states, so it has Nesterov's momentum.
class HidingProblem::StateSearch {
 public:
  StateSearch(const HidingProblem& problem, double lambda) : problem_(problem), lambda_(lambda) {}

  struct Outcome {
    double kl;
    double gap;  // No change to the probabilities that it was given could have gained more in one
                 // step.
  };

  // It stops at a gap of `enough`. `q` and `probabilities` are whole tables.
  Outcome improve(int state, const std::vector<double>& q, std::vector<double>& probabilities,
                  int steps, double enough) {
    const std::vector<Option>& options = problem_.options_[state];
    double best = -HUGE_VAL;
    for (const Option& option : options) best = std::max(best, q[option.row]);
    ahead_.clear();
    merits_.clear();
    for (const Option& option : options) {
      ahead_.push_back(std::log(probabilities[option.row]));
      merits_.push_back((q[option.row] - best) / lambda_);
    }
    normalise(ahead_);
    logits_ = ahead_;
    Outcome now = measure(state);
    const double first_gap = now.gap;
    for (int step = 0, run = 0; step < steps && now.gap > enough; ++step, ++run) {
      if (step % 16 == 0 && revive(state)) {
        logits_ = ahead_;
        now = measure(state);
        run = 0;
      }
      next_.clear();
      for (std::size_t i = 0; i < options.size(); ++i) next_.push_back(ahead_[i] + slopes_[i]);
      normalise(next_);
      double agreement = 0;
      for (std::size_t i = 0; i < options.size(); ++i)
        agreement += probabilities_[i] * slopes_[i] * (next_[i] - logits_[i]);
      // Momentum starts anew where it leads downhill, and has no part in the last step.
      if (agreement < 0 || step + 1 == steps) run = 0;
      for (std::size_t i = 0; i < options.size(); ++i)
        ahead_[i] = next_[i] + run / (run + 3.0) * (next_[i] - logits_[i]);
      logits_.swap(next_);
      normalise(ahead_);
      now = measure(state);
    }
    for (std::size_t i = 0; i < options.size(); ++i)
      probabilities[options[i].row] = probabilities_[i];
    return {now.kl, first_gap};
  }

 private:
  // The largest becomes 0. The floor lets an action come back.
  static void normalise(std::vector<double>& logits) {
    const double largest = *std::max_element(logits.begin(), logits.end());
    for (double& logit : logits) logit = std::max(logit - largest, -40.0);
  }

  // An action with almost no probability would take thousands of steps to get one. This moves
  // straight towards the best, by a share that must gain: up to a half, the curvature at most
  // doubles.
  bool revive(int state) {
    const auto best = std::max_element(slopes_.begin(), slopes_.end()) - slopes_.begin();
    const Option& option = problem_.options_[state][best];
    double curvature = -1;
    auto place = option.places.begin();
    for (const Successor& outcome : problem_.mdp_.outcomes(option.row))
      curvature += outcome.probability * outcome.probability / mixed_[*place++];
    const double share = std::min(slopes_[best] / std::max(2 * curvature, 1e-300), 0.5);
    if (!(share > probabilities_[best])) return false;
    for (int i = 0; i < std::ssize(ahead_); ++i)
      ahead_[i] = std::log((1 - share) * probabilities_[i] + (i == best ? share : 0));
    normalise(ahead_);
    return true;
  }

  // Finds the probabilities and the slopes at `ahead_`.
  Outcome measure(int state) {
    const std::vector<Option>& options = problem_.options_[state];
    const std::vector<NextState>& reference = problem_.law_[state];
    probabilities_.clear();
    for (const double logit : ahead_) probabilities_.push_back(std::exp(logit));
    const double sum = std::accumulate(probabilities_.begin(), probabilities_.end(), 0.0);
    mixed_.assign(reference.size(), 0);
    surprises_.resize(reference.size());
    for (std::size_t i = 0; i < options.size(); ++i) {
      probabilities_[i] /= sum;
      auto place = options[i].places.begin();
      for (const Successor& outcome : problem_.mdp_.outcomes(options[i].row))
        mixed_[*place++] += probabilities_[i] * outcome.probability;
    }
    for (std::size_t place = 0; place < reference.size(); ++place)
      surprises_[place] = std::log(std::max(mixed_[place] / reference[place].probability, 1e-300));
    slopes_ = merits_;
    double kl = 0;
    for (std::size_t i = 0; i < options.size(); ++i) {
      double surprise = 0;
      auto place = options[i].places.begin();
      for (const Successor& outcome : problem_.mdp_.outcomes(options[i].row))
        surprise += outcome.probability * surprises_[*place++];
      kl += probabilities_[i] * surprise;
      slopes_[i] -= surprise;
    }
    const double mean = dot_product(probabilities_, slopes_);
    for (double& slope : slopes_) slope -= mean;
    return {kl, lambda_ * *std::max_element(slopes_.begin(), slopes_.end())};
  }

  const HidingProblem& problem_;
  double lambda_;
  std::vector<double> merits_, logits_, ahead_, next_, probabilities_, slopes_;  // Per option.
  std::vector<double> mixed_, surprises_;                                        // Per next state.
};

HidingProblem::HidingProblem(const Mdp& mdp, const std::vector<double>& reference, double scale)
    : mdp_(mdp),
      reference_(reference),
      law_(next_state_law(mdp, reference)),
      options_(mdp.states()),
      scale_(scale) {
  for (const int row : mdp.offered_rows()) {
    const int state = row / mdp.actions();
    const std::span<const Successor> outcomes = mdp.outcomes(row);
    Option option{row, {}};
    for (int place = 0; place < std::ssize(law_[state]) && option.places.size() < outcomes.size();
         ++place) {
      if (law_[state][place].state == outcomes[option.places.size()].next)
        option.places.push_back(place);
    }
    if (option.places.size() == outcomes.size()) options_[state].push_back(std::move(option));
  }
}

HiddenPolicy HidingProblem::scored(double lambda, std::vector<double> probabilities) const {
  const double achieved = expected_return(mdp_, probabilities);
  const double kl = trajectory_kl(mdp_, probabilities, law_);
  return {lambda, std::move(probabilities), achieved, kl};
}

HiddenPolicy HidingProblem::solve(double lambda, const HiddenPolicy* near) const {
  constexpr int kMaxRounds = 200;
  constexpr int kMostSteps = 2048;
  const double horizon = 1 / (1 - mdp_.damped_discount());
  const double enough = 1e-7 * scale_ / horizon;
  const std::vector<double> rewards = mdp_.expected_rewards();
  std::vector<double> probabilities = reference_;
  // A policy's distance from the reference falls about as 1 / lambda.
  const double share = near != nullptr ? std::min(near->lambda / lambda, 1.0) : 0;
  for (std::size_t row = 0; share > 0 && row < probabilities.size(); ++row)
    probabilities[row] += share * (near->probabilities[row] - probabilities[row]);
  std::vector<double> values(mdp_.states());
  std::vector<double> q(rewards.size());
  StateSearch search(*this, lambda);
  double gap = HUGE_VAL;
  // The first round only evaluates. Later ones take ever more steps, as the values settle.
  for (int round = 0, steps = 0; round < kMaxRounds;
       ++round, steps = std::clamp(2 * steps, 32, kMostSteps)) {
    std::vector<double> net_rewards = rewards;
    gap = 0;
    for (int state = 0; state < mdp_.states(); ++state) {
      if (state % 64 == 0) stop_if_requested();
      if (mdp_.is_terminal(state)) continue;
      const StateSearch::Outcome found = search.improve(state, q, probabilities, steps, enough / 2);
      gap = std::max(gap, found.gap);
      for (const Option& option : options_[state]) net_rewards[option.row] -= lambda * found.kl;
    }
    if (round > 0 && gap <= enough) break;
    stop_if_requested();
    const std::vector<double> before = std::exchange(
        values, evaluate_mixed_policy(mdp_.with_action_rewards(net_rewards), probabilities));
    const auto is_still = [&](double now, double earlier) { return now - earlier <= enough; };
    if (steps == kMostSteps && std::equal(values.begin(), values.end(), before.begin(), is_still))
      break;
    q = q_table(mdp_, values);
  }
  for (double& probability : probabilities) probability = probability < 1e-14 ? 0 : probability;
  HiddenPolicy found = scored(lambda, std::move(probabilities));
  found.shortfall = gap * horizon;
  return found;
}

}  // namespace tacit
