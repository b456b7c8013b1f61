#include "tests/support/reference_ppo.h"

#include <algorithm>

namespace tacit::test {
namespace {

Numbers softmax(Numbers logits) {
  double sum = 0;
  for (double& logit : logits) sum += logit = std::exp(logit);
  for (double& chance : logits) chance /= sum;
  return logits;
}

class SlowPpo {
 public:
  SlowPpo(const TabularPpo::Settings& settings, const Mdp& mdp)
      : settings_(settings), mdp_(mdp), agents_(settings.round.envs) {
    for (const int role : {0, 1}) {
      const TabularPpo::Part& part = settings.parts[role];
      result_.initial[role] = result_.parameters[role] =
          reference_normal_weights(part.net, part.weights, settings.key,
                                   role == 0 ? Purpose::kWeights : Purpose::kCriticWeights);
    }
    for (int state = 0; state < mdp.states(); ++state) {
      if (!mdp.is_terminal(state)) live_.push_back(state);
    }
  }

  ReferencePpo train() {
    ReferenceOptimizer optimizers[] = {ReferenceOptimizer(settings_.parts[0].optimizer),
                                       ReferenceOptimizer(settings_.parts[1].optimizer)};
    for (int update = 0; update < settings_.rounds * settings_.updates_per_round; ++update) {
      if (update % settings_.updates_per_round == 0) play(update / settings_.updates_per_round);
      const std::vector<int> batch = reference_poisson_batch(
          {settings_.key, Purpose::kBatch, update}, settings_.round.steps, settings_.batch);
      result_.empty_batches += batch.empty() ? 1 : 0;
      for (const int role : {0, 1})
        optimizers[role].step(result_.parameters[role], gradient(role, batch, update));
    }
    for (int state = 0; state < mdp_.states(); ++state) {
      const Numbers logits = outputs(0, state);
      result_.policy.push_back(
          static_cast<int>(std::max_element(logits.begin(), logits.end()) - logits.begin()));
    }
    return result_;
  }

 private:
  struct Agent {
    int state = -1;
    int steps = 0;
  };
  struct Example {
    int state, action;
    double old_chance, error;
    bool ends_episode;
    double advantage = 0, goal = 0;
  };

  Numbers outputs(int role, int state) const {
    const Numbers all = reference_forward(settings_.parts[role].net, result_.parameters[role],
                                          one_hot(state, mdp_.states()));
    return role == 0 ? without_gaps(all, mdp_, state) : all;
  }

  Example take_step(Agent& agent, const Draw<std::uint32_t>& draw) {
    const RoundSettings& round = settings_.round;
    if (agent.state < 0)
      agent = {live_[reference_index(draw.x, static_cast<int>(live_.size()))], 0};
    const int state = agent.state;
    const Numbers chances = softmax(outputs(0, state));
    int action = 0;
    for (double sum = chances[0]; sum < reference_uniform(draw.y);) sum += chances.at(++action);
    const Successor outcome = reference_outcome(mdp_.outcomes(state, action), draw.z);
    const bool terminal = mdp_.is_terminal(outcome.next);
    const bool ends = terminal || ++agent.steps == round.episode_steps;
    result_.cut_short += ends && !terminal ? 1 : 0;
    agent.state = ends ? -1 : outcome.next;
    const double future = terminal ? 0 : outputs(1, outcome.next)[0];
    return {state, action, chances[action],
            round.reward_scale * outcome.reward + round.discount * future - outputs(1, state)[0],
            ends};
  }

  void play(int number) {
    const RoundSettings& round = settings_.round;
    examples_.clear();
    for (int env = 0; env < round.envs; ++env) {
      const int first = static_cast<int>(examples_.size());
      const int end = (env + 1) * round.steps / round.envs;
      for (int i = first; i < end; ++i) {
        examples_.push_back(
            take_step(agents_[env], Stream{settings_.key, Purpose::kStep, number}.draw(i)));
      }
      for (int i = first; i < end; ++i) {
        for (int later = i; later < end; ++later) {
          examples_[i].advantage +=
              std::pow(round.discount * round.gae_lambda, later - i) * examples_[later].error;
          if (examples_[later].ends_episode) break;
        }
        examples_[i].goal = examples_[i].advantage + outputs(1, examples_[i].state)[0];
      }
    }
    if (!round.normalize_advantages) return;
    double mean = 0;
    double square = 0;
    for (const Example& example : examples_) {
      mean += example.advantage / round.steps;
      square += example.advantage * example.advantage / round.steps;
    }
    for (Example& example : examples_)
      example.advantage = (example.advantage - mean) / std::sqrt(square - mean * mean);
  }

  // Equation 7 of Schulman et al., and the entropy bonus.
  double actor_loss(const Example& example, const Numbers& logits) const {
    const Numbers chances = softmax(logits);
    const double ratio = chances[example.action] / example.old_chance;
    const double held =
        std::clamp<double>(ratio, 1 - settings_.ratio_clip, 1 + settings_.ratio_clip);
    double loss = -std::min(ratio * example.advantage, held * example.advantage);
    for (const double chance : chances)
      loss += chance > 0 ? settings_.entropy_weight * chance * std::log(chance) : 0;
    return loss;
  }

  Numbers output_deltas(int role, const Example& example) {
    const Numbers own = outputs(role, example.state);
    if (role == 1) return {own[0] - example.goal};
    const double moved = softmax(own)[example.action] / example.old_chance - 1;
    result_.ratios_clipped +=
        (example.advantage > 0 ? moved : -moved) > settings_.ratio_clip ? 1 : 0;
    Numbers deltas;
    for (std::size_t action = 0; action < own.size(); ++action) {
      Numbers above = own;
      Numbers below = own;
      above[action] += 1e-6;
      below[action] -= 1e-6;
      deltas.push_back((actor_loss(example, above) - actor_loss(example, below)) / 2e-6);
    }
    return deltas;
  }

  Numbers gradient(int role, const std::vector<int>& batch, int update) {
    const TabularPpo::Part& part = settings_.parts[role];
    Numbers sum(part.net.parameters, 0.0);
    for (const int record : batch) {
      const Example& example = examples_[record];
      const Numbers own =
          reference_gradient(part.net, result_.parameters[role],
                             one_hot(example.state, mdp_.states()), output_deltas(role, example));
      const bool clipped = add_clipped(sum, own, part.privacy.clip, 1);
      if (role == 0) ++(clipped ? result_.clipped : result_.unclipped);
    }
    if (part.privacy.sigma > 0) {
      add_reference_noise(
          sum, part.privacy.sigma * part.privacy.clip,
          {settings_.key, role == 0 ? Purpose::kGradientNoise : Purpose::kCriticNoise, update});
    }
    for (double& value : sum) value /= settings_.batch;
    return sum;
  }

  const TabularPpo::Settings& settings_;
  const Mdp& mdp_;
  std::vector<Agent> agents_;
  std::vector<int> live_;
  std::vector<Example> examples_;
  ReferencePpo result_;
};

}  // namespace

ReferencePpo reference_lake_ppo(const TabularPpo::Settings& settings, const Mdp& mdp) {
  return SlowPpo(settings, mdp).train();
}

}  // namespace tacit::test
