#include "tests/support/reference_dqn.h"

#include "tests/support/compare.h"

namespace tacit::test {
namespace {

using AnyAgent = AgentSettings<NoWorld>;

struct Transition {
  Numbers seen, next_seen;
  Numbers reference_next_seen;
  Numbers next_prices;
  int action = 0;
  double reward = 0;
  bool terminated = false;
};

Numbers values_after(const Numbers& prices, Numbers values) {
  for (std::size_t i = 0; i < prices.size(); ++i) values[i] -= prices[i];
  return values;
}

// What a discriminator sees of a transition.
Numbers shown(const Discriminator& discriminator, Numbers seen, const Numbers& next_seen) {
  if (discriminator.net.layers[0].inputs == std::ssize(next_seen)) return next_seen;
  seen.insert(seen.end(), next_seen.begin(), next_seen.end());
  return seen;
}

double exploration_at(const AnyAgent& agent, int step) {
  const int episode = step / agent.episode_steps;
  const double elapsed = agent.exploration.per_episode ? episode : 1.0 * step / agent.steps();
  return std::max<double>(
      agent.exploration.floor,
      agent.exploration.start * std::exp(agent.exploration.log_decay * elapsed));
}

// Equation 10.
Numbers discriminator_gradient(const Discriminator& discriminator, const Numbers& parameters,
                               const std::vector<Transition>& batch) {
  Numbers gradient(parameters.size(), 0.0);
  for (const Transition& example : batch) {
    for (const bool own : {true, false}) {
      const Numbers& next = own ? example.next_seen : example.reference_next_seen;
      const Theta theta = reference_theta(discriminator, parameters, example.seen, next);
      const double slope = own ? -theta.slope : std::exp(theta.value - 1) * theta.slope;
      add_clipped(gradient,
                  reference_gradient(discriminator.net, parameters,
                                     shown(discriminator, example.seen, next), {slope}),
                  HUGE_VAL, 1.0 / static_cast<double>(batch.size()));
    }
  }
  return gradient;
}

// Equation 15, or its Huber form.
Numbers q_gradient(const AnyAgent& agent, const Numbers& q, const Numbers& target,
                   const std::vector<Transition>& batch, double& loss) {
  Numbers gradient(q.size(), 0.0);
  for (const Transition& example : batch) {
    const Numbers next =
        values_after(example.next_prices, reference_forward(agent.net, target, example.next_seen));
    const double future = example.terminated ? 0 : *std::max_element(next.begin(), next.end());
    const double error = reference_forward(agent.net, q, example.seen)[example.action] -
                         example.reward - agent.discount * future;
    const double huber = std::abs(error) < 1 ? error * error / 2 : std::abs(error) - 0.5;
    loss += agent.loss == QLoss::kMeanHuber ? huber / agent.batch : error * error;
    Numbers delta(next.size(), 0.0);
    delta[example.action] =
        agent.loss == QLoss::kMeanHuber ? std::clamp(error, -1.0, 1.0) / agent.batch : 2 * error;
    add_clipped(gradient, reference_gradient(agent.net, q, example.seen, delta), HUGE_VAL, 1);
  }
  return gradient;
}

}  // namespace

int reference_greedy(const Mlp& net, const Numbers& parameters, const Numbers& input,
                     const Numbers& prices) {
  const Numbers values = values_after(prices, reference_forward(net, parameters, input));
  return static_cast<int>(std::max_element(values.begin(), values.end()) - values.begin());
}

Theta reference_theta(const Discriminator& discriminator, const Numbers& parameters,
                      const Numbers& seen, const Numbers& next_seen) {
  const double raw =
      reference_forward(discriminator.net, parameters, shown(discriminator, seen, next_seen))[0];
  const double bound = discriminator.bound;
  if (std::isinf(bound)) return {raw, 1};
  return {bound * std::tanh(raw / bound), 1 / std::pow(std::cosh(raw / bound), 2)};
}

Numbers reference_uniform_weights(const Mlp& net, Key key, Purpose purpose) {
  Numbers parameters(net.parameters, 0.0);
  for (int index = 0; index < net.depth; ++index) {
    const Layer& layer = net.layers[index];
    for (int from = 0; from <= layer.inputs; ++from) {
      for (int to = 0; to < layer.outputs; ++to) {
        const double uniform =
            reference_uniform(Stream{key, purpose, index}.draw(from * layer.outputs + to).x);
        parameters[from < layer.inputs ? net.weight_index(index, from, to) : layer.biases + to] =
            (2 * uniform - 1) / std::sqrt(layer.inputs);
      }
    }
  }
  return parameters;
}

ReferenceAgents reference_dqn(const DqnSettings<NoWorld>& settings, const ReferenceWorld& world) {
  enum { kEpisodes, kReward, kMeasures, kLoss = kMeasures + kMaxMeasures, kThetaLoss, kSums };
  const AnyAgent& agent = settings.agent;
  const Discriminator& discriminator = settings.penalty.discriminator;
  const bool discriminates = static_cast<bool>(world.action_of_a);
  const auto prices = [&](const Numbers& state) {
    return world.prices ? world.prices(state) : Numbers{};
  };
  Numbers theta =
      reference_uniform_weights(discriminator.net, agent.key, Purpose::kDiscriminatorWeights);
  Numbers q = reference_uniform_weights(agent.net, agent.key, Purpose::kWeights);
  Numbers target = q;
  ReferenceOptimizer q_optimizer(agent.optimizer);
  ReferenceOptimizer theta_optimizer(settings.penalty.discriminator_optimizer);
  std::vector<Transition> ring(agent.ring);
  std::vector<Numbers> states(agent.envs);
  std::vector<int> steps_left(agent.envs, 0);
  std::vector<Numbers> curve;
  Numbers sums(kSums, 0.0);
  int stored_count = 0;
  for (int step = 0, updates = 0, point_updates = 0; updates < agent.updates; ++step) {
    const bool learns = stored_count >= agent.batch;
    const auto stream = [&](Purpose purpose) { return Stream{agent.key, purpose, step}; };
    for (int i = 0; i < agent.envs; ++i) {
      Numbers& state = states[i];
      if (steps_left[i] == 0) {
        state = world.start(stream(Purpose::kStart), i);
        steps_left[i] =
            agent.episode_steps - (step == 0 ? i * agent.episode_steps / agent.envs : 0);
        sums[kEpisodes] += 1.0 / agent.envs;
      }
      Transition& stored = ring[stored_count++ % agent.ring];
      stored.seen = world.observe(state);
      if (discriminates) {
        Numbers other = state;
        world.step(other, world.action_of_a(state), stream(Purpose::kReferenceStep), i);
        stored.reference_next_seen = world.observe(other);
      }
      const auto draw = stream(Purpose::kStep).draw(i);
      stored.action = reference_uniform(draw.z) <= exploration_at(agent, step)
                          ? reference_index(draw.w, agent.net.last().outputs)
                          : reference_greedy(agent.net, q, stored.seen, prices(state));
      const ReferenceOutcome outcome = world.step(state, stored.action, stream(Purpose::kStep), i);
      stored.next_seen = world.observe(state);
      stored.next_prices = prices(state);
      stored.reward = outcome.reward;
      stored.terminated = outcome.terminated;
      steps_left[i] = outcome.terminated ? 0 : steps_left[i] - 1;
      sums[kReward] += outcome.reward / agent.envs;
      for (std::size_t j = 0; j < outcome.measures.size(); ++j)
        sums[kMeasures + j] += outcome.measures[j] / agent.envs;
    }

    std::vector<Transition> batch;
    for (int i = 0; learns && i < agent.batch; ++i) {
      const std::uint32_t word = stream(Purpose::kBatch).draw(i).x;
      Transition& example =
          batch.emplace_back(ring[reference_index(word, std::min(stored_count, agent.ring))]);
      if (!discriminates) continue;
      const auto theta_of = [&](const Numbers& next) {
        return reference_theta(discriminator, theta, example.seen, next).value;
      };
      const double loss =
          std::exp(theta_of(example.reference_next_seen) - 1) - theta_of(example.next_seen);
      example.reward = settings.penalty.reward_weight * example.reward +
                       settings.penalty.weight * loss;  // Equation 14
      sums[kThetaLoss] += loss / agent.batch;
    }
    if (learns) {
      for (int t = 0; discriminates && t < settings.penalty.discriminator_steps; ++t) {
        theta_optimizer.step(theta, discriminator_gradient(discriminator, theta, batch));
      }
      q_optimizer.step(q, q_gradient(agent, q, target, batch, sums[kLoss]));
      if (++updates % agent.target_period == 0) target = q;
      ++point_updates;
    }
    if ((step + 1) % agent.curve_steps() != 0) continue;
    sums[kLoss] /= point_updates;
    sums[kThetaLoss] /= point_updates;
    curve.push_back(sums);
    sums.assign(kSums, 0.0);
    point_updates = 0;
  }
  return {q, discriminates ? theta : Numbers{}, curve};
}

double dqn_error(const DqnSettings<NoWorld>& settings, const TrainedDqn& found,
                 const ReferenceAgents& expected) {
  if (found.curve.size() != expected.curve.size()) return HUGE_VAL;
  const auto error_of = [&](const Mlp& net, const auto& actual, const Numbers& wanted,
                            Purpose purpose) {
    return training_error(net, actual, wanted,
                          reference_uniform_weights(net, settings.agent.key, purpose));
  };
  double error = error_of(settings.agent.net, found.agent, expected.agent, Purpose::kWeights);
  if (!expected.discriminator.empty()) {
    error = std::max(error, error_of(settings.penalty.discriminator.net, found.discriminator,
                                     expected.discriminator, Purpose::kDiscriminatorWeights));
  }
  for (std::size_t i = 0; i < found.curve.size(); ++i) {
    const CurvePoint& point = found.curve[i];
    Numbers members = {point.episodes, point.reward};
    members.insert(members.end(), std::begin(point.measures), std::end(point.measures));
    members.insert(members.end(), {point.q_loss, point.penalty_loss});
    Numbers wanted = expected.curve[i];
    for (std::size_t j = 0; j < wanted.size();
         ++j) {  // Neither has a loss before its first update.
      if (std::isnan(wanted[j]) && std::isnan(members[j])) wanted[j] = members[j] = 0;
    }
    error = std::max(error, relative_error(members, wanted));
  }
  return error;
}

}  // namespace tacit::test
