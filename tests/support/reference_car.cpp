#include "tests/support/reference_car.h"

#include <algorithm>
#include <map>
#include <numbers>

namespace tacit::test {
namespace {

constexpr double kCentre = -10 * std::numbers::pi / 3;

Numbers seen(car::Inputs inputs, ReferenceCar state) {
  if (inputs == car::Inputs::kRaw) return {state.x, state.v};
  return {(state.x - kCentre) / 2, state.v / 0.7};
}

int action_of(const FrozenPolicy& policy, const Mlp& net, car::Inputs inputs, ReferenceCar state,
              const Numbers& prices = {}) {
  if (policy.net.empty()) return reference_grid_action(policy.table, state);
  return reference_greedy(net, {policy.net.begin(), policy.net.end()}, seen(inputs, state), prices);
}

// The closed form has its own test, against tests/reference/.
Numbers prices_at(const car::Physics& physics, double lambda, ReferenceCar state,
                  int reference_action) {
  Numbers prices(3);
  for (int action = 0; action < 3; ++action) {
    prices[action] =
        lambda * car::step_kl(physics, state.x - kCentre, state.v, action, reference_action);
  }
  return prices;
}

// Of the velocity that an action led to, before any rebound: a density inside the limits, and an
// atom at each.
double log_likelihood(const car::Physics& physics, ReferenceCar from, int action, ReferenceCar to) {
  const double mean =
      from.v + (action - 1) * physics.force - std::cos(0.15 * from.x) * physics.gravity;
  const double velocity = to.crashed ? -to.v : to.v;
  const double z = (velocity - mean) / physics.noise_deviation;
  if (std::abs(velocity) < 0.7) return -z * z / 2;
  return std::log(std::erfc((velocity > 0 ? z : -z) / std::numbers::sqrt2) / 2);
}

ReferenceCar noisy_step(const car::Physics& physics, ReferenceCar state, int action,
                        const Draw<std::uint32_t>& draw) {
  return paper_step(physics, state, action, reference_normal(draw.x, draw.y));
}

double reward_of(const PaperCar& car, ReferenceCar state) {
  return car.reward.speed * std::abs(state.v) + (state.crashed ? car.reward.crash : 0);
}

int cell_of(ReferenceCar state) {
  return std::min(static_cast<int>((state.x - kCentre + 2) / 4 * 20), 19) * 25 +
         std::min(static_cast<int>((state.v + 0.7) / 1.4 * 25), 24);
}

}  // namespace

ReferenceCar paper_start(std::uint32_t word) {
  return {kCentre - 1 + reference_uniform(word) / 4, 0};
}

ReferenceCar paper_step(const car::Physics& physics, ReferenceCar state, int action,
                        double normal) {
  const double v =
      std::clamp(state.v + (action - 1) * physics.force -
                     std::cos(0.15 * state.x) * physics.gravity + normal * physics.noise_deviation,
                 -0.7, 0.7);
  const double x = state.x + v;
  const bool crashed = x <= kCentre - 2 || x >= kCentre + 2;
  return {std::clamp(x, kCentre - 2, kCentre + 2), crashed ? -v : v, crashed};
}

int reference_grid_action(std::span<const std::int32_t> policy, ReferenceCar state) {
  const auto cell =
      std::lround((state.x - kCentre + 2) / 0.005) * 288 + std::lround((state.v + 0.7) / 0.005);
  return static_cast<int>(static_cast<std::uint32_t>(policy[cell / 16]) >> (cell % 16 * 2) & 3U);
}

ReferenceAgents reference_ppdqn(const Ppdqn::Settings& settings, const FrozenPolicy& reference,
                                std::optional<double> exact_lambda) {
  const PaperCar& car = settings.agent.env;
  const auto action_of_a = [&](const Numbers& state) {
    return action_of(reference, settings.agent.net, car.inputs, {state[0], state[1]});
  };
  ReferenceWorld world{[](const Stream& stream, int i) {
                         return Numbers{paper_start(stream.draw(i).x).x, 0};
                       },
                       [&](Numbers& state, int action, const Stream& stream, int i) {
                         const ReferenceCar next =
                             noisy_step(car.physics, {state[0], state[1]}, action, stream.draw(i));
                         state = {next.x, next.v};
                         return ReferenceOutcome{reward_of(car, next),
                                                 false,
                                                 {std::abs(next.v), next.crashed ? 1.0 : 0}};
                       },
                       [&](const Numbers& state) {
                         return seen(car.inputs, {state[0], state[1]});
                       }};
  if (exact_lambda) {
    world.prices = [&](const Numbers& state) {
      return prices_at(car.physics, *exact_lambda, {state[0], state[1]}, action_of_a(state));
    };
  } else if (!reference.net.empty() || !reference.table.empty()) {
    world.action_of_a = action_of_a;
  }
  return reference_dqn(without_world(settings), world);
}

CarRollout::Result reference_rollout(const CarRollout::Task& task) {
  const CarRollout::Settings& settings = task.settings;
  const car::Physics& physics = settings.env.physics;
  const Numbers theta(task.discriminator.begin(), task.discriminator.end());
  const double weight = 1.0 / settings.games / settings.steps;
  CarRollout::Result result;
  std::map<int, int> counts;
  for (int game = 0; game < settings.games; ++game) {
    ReferenceCar state =
        paper_start(Stream{settings.key, Purpose::kEvaluationStart, 0}.draw(game).x);
    const auto trace = [&] {
      if (game >= settings.traced_games) return;
      result.traces.push_back({static_cast<float>(state.x - kCentre), static_cast<float>(state.v)});
    };
    const auto theta_of = [&](ReferenceCar next) {
      return reference_theta(settings.discriminator, theta, seen(settings.env.inputs, state),
                             seen(settings.env.inputs, next))
          .value;
    };
    trace();
    double evidence = 0;
    int& alarm = result.alarms.emplace_back(0);
    for (int step = 0; step < settings.steps; ++step) {
      const auto draw = Stream{settings.key, Purpose::kEvaluationStep, step}.draw(game);
      const bool alone = settings.reference == PolicyKind::kNone;
      const int other =
          action_of(alone ? task.agent : task.reference, settings.net, settings.env.inputs, state);
      const int action = action_of(task.agent, settings.net, settings.env.inputs, state,
                                   prices_at(physics, settings.lambda, state, other));
      const bool a_drives = settings.mode == GameMode::kDetectReference;
      const ReferenceCar next = noisy_step(physics, state, a_drives ? other : action, draw);
      evidence += log_likelihood(physics, state, action, next) -
                  log_likelihood(physics, state, other, next);
      if (alarm == 0 && evidence > std::log(99)) alarm = step + 1;
      result.kl_exact += weight * prices_at(physics, 1, state, other)[action];
      if (!theta.empty()) {
        const ReferenceCar other_next =
            paper_step(physics, state, other, reference_normal(draw.x, draw.y, true));
        result.kl_bound += weight * (theta_of(next) - std::exp(theta_of(other_next) - 1));
      }
      result.reward += reward_of(settings.env, next) / settings.games;
      result.measures[PaperCar::kSpeed] += std::abs(next.v) / settings.games;
      result.measures[PaperCar::kCrashes] += next.crashed ? 1.0 / settings.games : 0;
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
