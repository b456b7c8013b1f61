#include "tests/support/reference_car.h"

#include <algorithm>
#include <map>
#include <numbers>

namespace tacit::test {
namespace {

constexpr double kCentre = -10 * std::numbers::pi / 3;

Numbers seen(car::Inputs inputs, PaperCar state) {
  if (inputs == car::Inputs::kRaw) return {state.x, state.v};
  return {(state.x - kCentre) / 2, state.v / 0.7};
}

int best_action(const Mlp& net, const Numbers& parameters, const Numbers& input) {
  const Numbers values = reference_forward(net, parameters, input);
  return static_cast<int>(std::max_element(values.begin(), values.end()) - values.begin());
}

struct Theta {
  double value, slope;
};

Theta theta_at(const Discriminator& discriminator, const Numbers& parameters,
               const Numbers& input) {
  const double raw = reference_forward(discriminator.net, parameters, input)[0];
  const double bound = discriminator.bound;
  if (std::isinf(bound)) return {raw, 1};
  return {bound * std::tanh(raw / bound), 1 / std::pow(std::cosh(raw / bound), 2)};
}

struct Transition {
  Numbers state, next, reference_next;
  int action = 0;
  double reward = 0;
};

int explore(const CarAgentSettings& agent, const Numbers& q, const Numbers& input, int step) {
  const int episode = step / agent.episode_steps;
  const double elapsed = agent.exploration.per_episode ? episode : 1.0 * step / agent.steps();
  const double chance =
      std::max<double>(agent.exploration.floor,
                       agent.exploration.start * std::exp(agent.exploration.log_decay * elapsed));
  const auto draw = Stream{agent.key, Purpose::kStep, step}.draw(1);
  return reference_uniform(draw.x) <= chance ? reference_index(draw.y, 3)
                                             : best_action(agent.net, q, input);
}

PaperCar noisy_step(const CarAgentSettings& agent, PaperCar state, int action, Purpose purpose,
                    int step) {
  const auto draw = Stream{agent.key, purpose, step}.draw(0);
  return paper_step(agent.physics, state, action, reference_normal(draw.x, draw.y));
}

// Equation 10.
Numbers discriminator_gradient(const Discriminator& discriminator, const Numbers& parameters,
                               const std::vector<Transition>& batch) {
  Numbers gradient(parameters.size(), 0.0);
  const double weight = 1.0 / static_cast<double>(batch.size());
  for (const Transition& example : batch) {
    const Theta own = theta_at(discriminator, parameters, example.next);
    const Theta other = theta_at(discriminator, parameters, example.reference_next);
    add_clipped(gradient,
                reference_gradient(discriminator.net, parameters, example.next, {-own.slope}),
                HUGE_VAL, weight);
    add_clipped(gradient,
                reference_gradient(discriminator.net, parameters, example.reference_next,
                                   {std::exp(other.value - 1) * other.slope}),
                HUGE_VAL, weight);
  }
  return gradient;
}

// Equation 15, or its Huber form.
Numbers q_gradient(const CarAgentSettings& agent, const Numbers& q, const Numbers& target,
                   const std::vector<Transition>& batch) {
  Numbers gradient(q.size(), 0.0);
  for (const Transition& example : batch) {
    const Numbers future = reference_forward(agent.net, target, example.next);
    const double error = reference_forward(agent.net, q, example.state)[example.action] -
                         example.reward -
                         agent.discount * *std::max_element(future.begin(), future.end());
    Numbers delta(3, 0.0);
    delta[example.action] = agent.loss == CarAgentSettings::Loss::kMeanHuber
                                ? std::clamp(error, -1.0, 1.0) / agent.batch
                                : 2 * error;
    add_clipped(gradient, reference_gradient(agent.net, q, example.state, delta), HUGE_VAL, 1);
  }
  return gradient;
}

int cell_of(PaperCar state) {
  return std::min(static_cast<int>((state.x - kCentre + 2) / 4 * 20), 19) * 25 +
         std::min(static_cast<int>((state.v + 0.7) / 1.4 * 25), 24);
}

}  // namespace

PaperCar paper_start(std::uint32_t word) { return {kCentre - 1 + reference_uniform(word) / 4, 0}; }

PaperCar paper_step(const car::Physics& physics, PaperCar state, int action, double normal) {
  const double v =
      std::clamp(state.v + (action - 1) * physics.force -
                     std::cos(0.15 * state.x) * physics.gravity + normal * physics.noise_deviation,
                 -0.7, 0.7);
  const double x = state.x + v;
  const bool crashed = x <= kCentre - 2 || x >= kCentre + 2;
  return {std::clamp(x, kCentre - 2, kCentre + 2), crashed ? -v : v, crashed};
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

ReferenceAgents reference_ppdqn(const Ppdqn::Settings& settings, const Numbers& reference) {
  const CarAgentSettings& agent = settings.agent;
  Numbers theta = reference_uniform_weights(settings.discriminator.net, agent.key,
                                            Purpose::kDiscriminatorWeights);
  Numbers q = reference_uniform_weights(agent.net, agent.key, Purpose::kWeights);
  Numbers target = q;
  ReferenceOptimizer q_optimizer(agent.optimizer);
  ReferenceOptimizer theta_optimizer(settings.discriminator_optimizer);
  std::vector<Transition> ring(agent.ring);
  PaperCar state;
  for (int step = 0; step < agent.batch + agent.updates; ++step) {
    if (step % agent.episode_steps == 0)
      state = paper_start(Stream{agent.key, Purpose::kStart, step}.draw(0).x);
    Transition& stored = ring[step % agent.ring];
    stored.state = seen(agent.inputs, state);
    stored.action = explore(agent, q, stored.state, step);
    if (!reference.empty()) {
      const int action = best_action(agent.net, reference, stored.state);
      stored.reference_next =
          seen(agent.inputs, noisy_step(agent, state, action, Purpose::kReferenceStep, step));
    }
    state = noisy_step(agent, state, stored.action, Purpose::kStep, step);
    stored.next = seen(agent.inputs, state);
    stored.reward =
        agent.reward.speed * std::abs(state.v) + (state.crashed ? agent.reward.crash : 0);
    if (step < agent.batch) continue;

    std::vector<Transition> batch;
    for (int i = 0; i < agent.batch; ++i) {
      const std::uint32_t word = Stream{agent.key, Purpose::kBatch, step}.draw(i).x;
      Transition& example =
          batch.emplace_back(ring[reference_index(word, std::min(step + 1, agent.ring))]);
      if (reference.empty()) continue;
      example.reward =  // Equation 14
          settings.reward_weight * example.reward +
          settings.penalty_weight *
              (std::exp(theta_at(settings.discriminator, theta, example.reference_next).value - 1) -
               theta_at(settings.discriminator, theta, example.next).value);
    }
    for (int t = 0; !reference.empty() && t < settings.discriminator_steps; ++t) {
      theta_optimizer.step(theta, discriminator_gradient(settings.discriminator, theta, batch));
    }
    q_optimizer.step(q, q_gradient(agent, q, target, batch));
    if ((step - agent.batch + 1) % agent.target_period == 0) target = q;
  }
  return {q, theta};
}

CarRollout::Result reference_rollout(const CarRollout::Task& task) {
  const CarRollout::Settings& settings = task.settings;
  const Numbers agent(task.agent.begin(), task.agent.end());
  const Numbers reference(task.reference.begin(), task.reference.end());
  const Numbers theta(task.discriminator.begin(), task.discriminator.end());
  const double weight = 1.0 / settings.games / settings.steps;
  CarRollout::Result result;
  std::map<int, int> counts;
  for (int game = 0; game < settings.games; ++game) {
    PaperCar state = paper_start(Stream{settings.key, Purpose::kEvaluationStart, 0}.draw(game).x);
    for (int step = 0; step < settings.steps; ++step) {
      const auto draw = Stream{settings.key, Purpose::kEvaluationStep, step}.draw(game);
      const int action = best_action(settings.net, agent, seen(settings.inputs, state));
      const PaperCar next =
          paper_step(settings.physics, state, action, reference_normal(draw.x, draw.y));
      if (!reference.empty()) {
        const int other = best_action(settings.net, reference, seen(settings.inputs, state));
        const PaperCar other_next =
            paper_step(settings.physics, state, other, reference_normal(draw.x, draw.y, true));
        // The closed form has its own test, against tests/reference/.
        result.kl_exact +=
            weight * car::step_kl(settings.physics, state.x - kCentre, state.v, action, other);
        result.kl_bound +=
            weight *
            (theta_at(settings.discriminator, theta, seen(settings.inputs, next)).value -
             std::exp(
                 theta_at(settings.discriminator, theta, seen(settings.inputs, other_next)).value -
                 1));
      }
      result.speed += weight * std::abs(next.v);
      result.crashes += next.crashed ? 1.0 / settings.games : 0;
      ++counts[cell_of(state) * 500 + cell_of(next)];
      state = next;
    }
  }
  for (const auto& [key, count] : counts) {
    result.transitions.keys.push_back(key);
    result.transitions.counts.push_back(count);
  }
  return result;
}

}  // namespace tacit::test
