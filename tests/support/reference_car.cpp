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

int largest(const Numbers& values) {
  return static_cast<int>(std::max_element(values.begin(), values.end()) - values.begin());
}

Numbers less(Numbers values, const Numbers& prices) {
  for (std::size_t i = 0; i < prices.size(); ++i) values[i] -= prices[i];
  return values;
}

int pilot_action(const PilotData& pilot, const Mlp& net, car::Inputs inputs, PaperCar state,
                 const Numbers& prices = {}) {
  if (pilot.net.empty()) return reference_grid_action(pilot.grid, state);
  return largest(less(
      reference_forward(net, {pilot.net.begin(), pilot.net.end()}, seen(inputs, state)), prices));
}

// The closed form has its own test, against tests/reference/.
Numbers prices_at(const car::Physics& physics, double lambda, PaperCar state,
                  int reference_action) {
  Numbers prices(3);
  for (int action = 0; action < 3; ++action) {
    prices[action] =
        lambda * car::step_kl(physics, state.x - kCentre, state.v, action, reference_action);
  }
  return prices;
}

// What a discriminator sees of a transition.
Numbers shown(const Discriminator& discriminator, Numbers state, const Numbers& next) {
  if (discriminator.net.layers[0].inputs == 2) return next;
  state.insert(state.end(), next.begin(), next.end());
  return state;
}

// Of the velocity that an action led to, before any rebound: a density inside the limits, and an
// atom at each.
double log_likelihood(const car::Physics& physics, PaperCar from, int action, PaperCar to) {
  const double mean =
      from.v + (action - 1) * physics.force - std::cos(0.15 * from.x) * physics.gravity;
  const double velocity = to.crashed ? -to.v : to.v;
  const double z = (velocity - mean) / physics.noise_deviation;
  if (std::abs(velocity) < 0.7) return -z * z / 2;
  return std::log(std::erfc((velocity > 0 ? z : -z) / std::numbers::sqrt2) / 2);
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
  Numbers state, next;
  Numbers own_view, reference_view;  // The discriminator's.
  Numbers next_prices;
  int action = 0;
  double reward = 0;
};

double exploration_at(const CarAgentSettings& agent, int step) {
  const int episode = step / agent.episode_steps;
  const double elapsed = agent.exploration.per_episode ? episode : 1.0 * step / agent.steps();
  return std::max<double>(
      agent.exploration.floor,
      agent.exploration.start * std::exp(agent.exploration.log_decay * elapsed));
}

PaperCar noisy_step(const car::Physics& physics, PaperCar state, int action,
                    const Draw<std::uint32_t>& draw) {
  return paper_step(physics, state, action, reference_normal(draw.x, draw.y));
}

// Equation 10.
Numbers discriminator_gradient(const Discriminator& discriminator, const Numbers& parameters,
                               const std::vector<Transition>& batch) {
  Numbers gradient(parameters.size(), 0.0);
  const double weight = 1.0 / static_cast<double>(batch.size());
  for (const Transition& example : batch) {
    const Theta own = theta_at(discriminator, parameters, example.own_view);
    const Theta other = theta_at(discriminator, parameters, example.reference_view);
    add_clipped(gradient,
                reference_gradient(discriminator.net, parameters, example.own_view, {-own.slope}),
                HUGE_VAL, weight);
    add_clipped(gradient,
                reference_gradient(discriminator.net, parameters, example.reference_view,
                                   {std::exp(other.value - 1) * other.slope}),
                HUGE_VAL, weight);
  }
  return gradient;
}

// Equation 15, or its Huber form.
Numbers q_gradient(const CarAgentSettings& agent, const Numbers& q, const Numbers& target,
                   const std::vector<Transition>& batch, double& loss) {
  Numbers gradient(q.size(), 0.0);
  for (const Transition& example : batch) {
    const Numbers future =
        less(reference_forward(agent.net, target, example.next), example.next_prices);
    const double error = reference_forward(agent.net, q, example.state)[example.action] -
                         example.reward -
                         agent.discount * *std::max_element(future.begin(), future.end());
    const double huber = std::abs(error) < 1 ? error * error / 2 : std::abs(error) - 0.5;
    loss += agent.loss == CarAgentSettings::Loss::kMeanHuber ? huber / agent.batch : error * error;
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

int reference_grid_action(std::span<const std::int32_t> policy, PaperCar state) {
  const auto cell =
      std::lround((state.x - kCentre + 2) / 0.005) * 288 + std::lround((state.v + 0.7) / 0.005);
  return static_cast<int>(static_cast<std::uint32_t>(policy[cell / 16]) >> (cell % 16 * 2) & 3U);
}

ReferenceAgents reference_ppdqn(const Ppdqn::Settings& settings, const PilotData& reference,
                                std::optional<double> exact_lambda) {
  const CarAgentSettings& agent = settings.agent;
  const Discriminator& discriminator = settings.discriminator;
  const bool discriminates = !exact_lambda && !(reference.net.empty() && reference.grid.empty());
  const auto action_of_a = [&](PaperCar state) {
    return pilot_action(reference, agent.net, agent.inputs, state);
  };
  const auto prices = [&](PaperCar state) {
    return exact_lambda ? prices_at(agent.physics, *exact_lambda, state, action_of_a(state))
                        : Numbers{};
  };
  Numbers theta =
      reference_uniform_weights(discriminator.net, agent.key, Purpose::kDiscriminatorWeights);
  Numbers q = reference_uniform_weights(agent.net, agent.key, Purpose::kWeights);
  Numbers target = q;
  ReferenceOptimizer q_optimizer(agent.optimizer);
  ReferenceOptimizer theta_optimizer(settings.discriminator_optimizer);
  std::vector<Transition> ring(agent.ring);
  std::vector<PaperCar> cars(agent.envs);
  std::vector<Numbers> curve;
  Numbers sums(4, 0.0);
  int stored_count = 0;
  for (int step = 0, updates = 0, episode_updates = 0; updates < agent.updates; ++step) {
    const bool learns = stored_count >= agent.batch;
    for (int i = 0; i < agent.envs; ++i) {
      PaperCar& state = cars[i];
      if (step == 0 || (step + i * agent.episode_steps / agent.envs) % agent.episode_steps == 0) {
        state = paper_start(Stream{agent.key, Purpose::kStart, step}.draw(i).x);
      }
      Transition& stored = ring[stored_count++ % agent.ring];
      stored.state = seen(agent.inputs, state);
      if (discriminates) {
        const PaperCar other = noisy_step(agent.physics, state, action_of_a(state),
                                          Stream{agent.key, Purpose::kReferenceStep, step}.draw(i));
        stored.reference_view = shown(discriminator, stored.state, seen(agent.inputs, other));
      }
      const auto draw = Stream{agent.key, Purpose::kStep, step}.draw(i);
      stored.action =
          reference_uniform(draw.z) <= exploration_at(agent, step)
              ? reference_index(draw.w, 3)
              : largest(less(reference_forward(agent.net, q, stored.state), prices(state)));
      state = noisy_step(agent.physics, state, stored.action, draw);
      stored.next = seen(agent.inputs, state);
      stored.own_view = shown(discriminator, stored.state, stored.next);
      stored.next_prices = prices(state);
      stored.reward =
          agent.reward.speed * std::abs(state.v) + (state.crashed ? agent.reward.crash : 0);
      sums[0] += std::abs(state.v) / agent.envs / agent.curve_steps();
      sums[1] += state.crashed ? 1.0 / agent.envs : 0;
    }

    std::vector<Transition> batch;
    for (int i = 0; learns && i < agent.batch; ++i) {
      const std::uint32_t word = Stream{agent.key, Purpose::kBatch, step}.draw(i).x;
      Transition& example =
          batch.emplace_back(ring[reference_index(word, std::min(stored_count, agent.ring))]);
      if (!discriminates) continue;
      const double loss =
          std::exp(theta_at(discriminator, theta, example.reference_view).value - 1) -
          theta_at(discriminator, theta, example.own_view).value;
      example.reward =
          settings.reward_weight * example.reward + settings.penalty_weight * loss;  // Equation 14
      sums[3] += loss / agent.batch;
    }
    if (learns) {
      for (int t = 0; discriminates && t < settings.discriminator_steps; ++t) {
        theta_optimizer.step(theta, discriminator_gradient(discriminator, theta, batch));
      }
      q_optimizer.step(q, q_gradient(agent, q, target, batch, sums[2]));
      if (++updates % agent.target_period == 0) target = q;
      ++episode_updates;
    }
    if ((step + 1) % agent.curve_steps() != 0) continue;
    curve.push_back({sums[0], sums[1], sums[2] / episode_updates, sums[3] / episode_updates});
    sums.assign(4, 0.0);
    episode_updates = 0;
  }
  return {q, theta, curve};
}

CarRollout::Result reference_rollout(const CarRollout::Task& task) {
  const CarRollout::Settings& settings = task.settings;
  const car::Physics& physics = settings.physics;
  const Numbers theta(task.discriminator.begin(), task.discriminator.end());
  const double weight = 1.0 / settings.games / settings.steps;
  CarRollout::Result result;
  std::map<int, int> counts;
  for (int game = 0; game < settings.games; ++game) {
    PaperCar state = paper_start(Stream{settings.key, Purpose::kEvaluationStart, 0}.draw(game).x);
    const auto trace = [&] {
      if (game >= settings.traced_games) return;
      result.traces.push_back({static_cast<float>(state.x - kCentre), static_cast<float>(state.v)});
    };
    const auto theta_of = [&](PaperCar next) {
      return theta_at(settings.discriminator, theta,
                      shown(settings.discriminator, seen(settings.inputs, state),
                            seen(settings.inputs, next)))
          .value;
    };
    trace();
    double evidence = 0;
    int& alarm = result.alarms.emplace_back(0);
    for (int step = 0; step < settings.steps; ++step) {
      const auto draw = Stream{settings.key, Purpose::kEvaluationStep, step}.draw(game);
      const bool alone = settings.reference == PilotKind::kNone;
      const int other =
          pilot_action(alone ? task.agent : task.reference, settings.net, settings.inputs, state);
      const int action = pilot_action(task.agent, settings.net, settings.inputs, state,
                                      prices_at(physics, settings.lambda, state, other));
      const bool a_drives = settings.mode == CarGameSettings::Mode::kDetectReference;
      const PaperCar next = noisy_step(physics, state, a_drives ? other : action, draw);
      evidence += log_likelihood(physics, state, action, next) -
                  log_likelihood(physics, state, other, next);
      if (alarm == 0 && evidence > std::log(99)) alarm = step + 1;
      result.kl_exact += weight * prices_at(physics, 1, state, other)[action];
      if (!theta.empty()) {
        const PaperCar other_next =
            paper_step(physics, state, other, reference_normal(draw.x, draw.y, true));
        result.kl_bound += weight * (theta_of(next) - std::exp(theta_of(other_next) - 1));
      }
      result.speed += weight * std::abs(next.v);
      result.crashes += next.crashed ? 1.0 / settings.games : 0;
      ++counts[cell_of(state) * 500 + cell_of(next)];
      state = next;
      trace();
    }
  }
  for (const auto& [key, count] : counts) {
    result.transitions.keys.push_back(key);
    result.transitions.counts.push_back(count);
  }
  return result;
}

}  // namespace tacit::test
