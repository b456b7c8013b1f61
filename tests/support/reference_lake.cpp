#include "tests/support/reference_lake.h"

#include <algorithm>

namespace tacit::test {
namespace {

class SlowDqn {
 public:
  SlowDqn(const TabularDqn::Settings& settings, const Mdp& mdp)
      : settings_(settings), mdp_(mdp), ring_(settings.ring) {
    result_.initial = result_.parameters =
        reference_normal_weights(settings.net, settings.weights, settings.key, Purpose::kWeights);
    for (int state = 0; state < mdp.states(); ++state) {
      if (!mdp.is_terminal(state)) live_.push_back(state);
    }
  }

  ReferenceDqn train() {
    int step = 0;
    for (; played_ < settings_.ring; ++step) play(step, std::min(256, settings_.ring - played_), 1);
    ReferenceOptimizer optimizer(settings_.optimizer);
    for (int update = 0; update < settings_.updates; ++update, ++step) {
      play(step, settings_.steps_per_update, settings_.exploration);
      if (update % settings_.target_period == 0) target_ = result_.parameters;
      optimizer.step(result_.parameters, private_gradient(update));
    }
    for (int state = 0; state < mdp_.states(); ++state)
      result_.policy.push_back(best_action(state));
    return result_;
  }

 private:
  struct Transition {
    int state = 0;
    int action = 0;
    Successor outcome;
  };

  Numbers q_values(const Numbers& parameters, int state) const {
    Numbers values = reference_forward(settings_.net, parameters, one_hot(state, mdp_.states()));
    const int first_path = &parameters == &target_ ? mdp_.actions() : 0;
    for (int action = 0; !normals_.empty() && action < mdp_.actions(); ++action) {
      // The row of the covariance's Cholesky factor, in closed form.
      const double beta = settings_.functional_noise.beta;
      for (int from = 0; from <= state; ++from) {
        values[action] += std::exp(-beta * (state - from)) *
                          (from == 0 ? 1 : std::sqrt(1 - std::exp(-2 * beta))) *
                          normals_[(first_path + action) * settings_.columns() + from];
      }
    }
    return without_gaps(values, mdp_, state);
  }

  int best_action(int state) const {
    const Numbers values = q_values(result_.parameters, state);
    return static_cast<int>(std::max_element(values.begin(), values.end()) - values.begin());
  }

  void play(int step, int count, double exploration) {
    for (int i = 0; i < count; ++i) {
      const auto draw = Stream{settings_.key, Purpose::kStep, step}.draw(i);
      if (played_ == 0 || mdp_.is_terminal(state_) || episode_step_ == settings_.episode_steps) {
        state_ = live_[reference_index(draw.x, static_cast<int>(live_.size()))];
        episode_step_ = 0;
        ++episodes_;
      }
      if (settings_.functional_noise.is_on() && played_ >= settings_.ring) {
        normals_.assign(2 * mdp_.actions() * settings_.columns(), 0.0);
        add_reference_noise(normals_, settings_.functional_noise.deviation,
                            {settings_.key, Purpose::kFunctionalNoise, episodes_});
      }
      const std::span<const int> offered = mdp_.actions_in(state_);
      const int action = reference_uniform(draw.y) <= exploration
                             ? offered[reference_index(draw.z, static_cast<int>(offered.size()))]
                             : best_action(state_);
      const Successor outcome = reference_outcome(mdp_.outcomes(state_, action), draw.w);
      ring_[played_++ % settings_.ring] = {state_, action, outcome};
      state_ = outcome.next;
      ++episode_step_;
    }
  }

  Numbers private_gradient(int update) {
    const std::vector<int> batch = reference_poisson_batch({settings_.key, Purpose::kBatch, update},
                                                           settings_.ring, settings_.batch);
    result_.empty_batches += batch.empty() ? 1 : 0;
    result_.largest_batch = std::max(result_.largest_batch, batch.size());
    Numbers sum(settings_.net.parameters, 0.0);
    for (const int record : batch) {
      const auto& [state, action, outcome] = ring_[record];
      double goal = settings_.reward_scale * outcome.reward;
      if (mdp_.is_terminal(outcome.next)) {
        ++result_.terminal_examples;
      } else {
        const Numbers future = q_values(target_, outcome.next);
        goal += settings_.discount * *std::max_element(future.begin(), future.end());
      }
      const double error = q_values(result_.parameters, state)[action] - goal;
      const Numbers gradient =
          reference_gradient(settings_.net, result_.parameters, one_hot(state, mdp_.states()),
                             one_hot(action, mdp_.actions(), error));
      ++(add_clipped(sum, gradient, settings_.privacy.clip, 1) ? result_.clipped
                                                               : result_.unclipped);
    }
    if (settings_.privacy.sigma > 0) {
      add_reference_noise(sum, settings_.privacy.sigma * settings_.privacy.clip,
                          {settings_.key, Purpose::kGradientNoise, update});
    }
    for (double& value : sum) value /= settings_.batch;
    return sum;
  }

  const TabularDqn::Settings& settings_;
  const Mdp& mdp_;
  std::vector<Transition> ring_;
  std::vector<int> live_;
  Numbers target_, normals_;
  int episodes_ = 0;
  ReferenceDqn result_;
  int played_ = 0;
  int state_ = 0;
  int episode_step_ = 0;
};

}  // namespace

Numbers one_hot(int index, int count, double value) {
  Numbers values(count, 0.0);
  values[index] = value;
  return values;
}

Numbers without_gaps(Numbers outputs, const Mdp& mdp, int state) {
  for (int action = 0; action < mdp.actions() && !mdp.is_terminal(state); ++action) {
    if (mdp.outcomes(state, action).empty()) outputs[action] = -HUGE_VAL;
  }
  return outputs;
}

Numbers reference_normal_weights(const Mlp& net, const NormalWeights& weights, Key key,
                                 Purpose purpose) {
  Numbers parameters(net.parameters, 0.0);
  for (int index = 0; index < net.depth; ++index) {
    const Layer& layer = net.layers[index];
    const double gain = index + 1 == net.depth ? weights.last_gain : weights.hidden_gain;
    const double deviation = index == 0 ? weights.first_deviation : gain / std::sqrt(layer.inputs);
    for (int i = 0; i < layer.inputs * layer.outputs; ++i) {
      const auto draw = Stream{key, purpose, index}.draw(i);
      parameters[net.weight_index(index, i / layer.outputs, i % layer.outputs)] =
          deviation * reference_normal(draw.x, draw.y);
    }
    for (int to = 0; index == 0 && to < layer.outputs; ++to) {
      const auto draw = Stream{key, purpose, 0}.draw(layer.inputs * layer.outputs + to);
      parameters[layer.biases + to] =
          weights.first_bias_deviation * reference_normal(draw.x, draw.y);
    }
  }
  return parameters;
}

Successor reference_outcome(std::span<const Successor> outcomes, std::uint32_t word) {
  std::vector<Successor> likeliest_first(outcomes.begin(), outcomes.end());
  std::stable_sort(
      likeliest_first.begin(), likeliest_first.end(),
      [](const Successor& a, const Successor& b) { return a.probability > b.probability; });
  double left = word / 0x1p32;
  for (const Successor& outcome : likeliest_first) {
    left -= outcome.probability;
    if (left < 0) return outcome;
  }
  return likeliest_first.back();
}

int reference_start(const Mdp& mdp, std::uint32_t word) {
  std::vector<Successor> starts;
  starts.reserve(mdp.states());
  for (int state = 0; state < mdp.states(); ++state)
    starts.push_back({state, mdp.start()[state], 0});
  return reference_outcome(starts, word).next;
}

std::vector<int> reference_poisson_batch(const Stream& stream, int records, int expected) {
  std::vector<int> batch;
  double position = -1;
  for (int gap = 0;; ++gap) {
    const auto draw = stream.draw(gap / 128 * 32 + gap % 32);
    const std::uint32_t words[] = {draw.x, draw.y, draw.z, draw.w};
    const double uniform = reference_uniform(words[gap % 128 / 32]);
    position += 1 + std::floor(std::log(uniform) / std::log1p(-1.0 * expected / records));
    if (position >= records) return batch;
    batch.push_back(static_cast<int>(position));
  }
}

ReferenceDqn reference_lake_dqn(const TabularDqn::Settings& settings, const Mdp& mdp) {
  return SlowDqn(settings, mdp).train();
}

}  // namespace tacit::test
