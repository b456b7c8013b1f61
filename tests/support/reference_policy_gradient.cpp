#include "tests/support/reference_policy_gradient.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/support/reference_lake.h"

namespace tacit::test {
namespace {

struct Played {
  Numbers seen, next_seen;
  int action = 0;
  double chance = 0, reward = 0;
  bool terminated = false;
  bool ends_episode = false;
  double advantage = 0, value = 0;
  Numbers numbers = {};  // A continuous action, before it is clipped.
};

// The agent's own words follow the counter 2^31, and each four of them make four normal numbers.
double agent_normal(const Stream& stream, int instance, int index) {
  Draw<std::uint32_t> words[1] = {stream.counter(instance)};
  words[0].w = (1U << 31U) + 1 + index / 4;
  philox(words, stream.key);
  const auto [x, y, z, w] = words[0];
  return index % 4 < 2 ? reference_normal(x, y, index % 2 == 1)
                       : reference_normal(z, w, index % 2 == 1);
}

// By central differences, so that no derivative is shared with the kernels.
Numbers slopes_of(Numbers point, const std::function<double(const Numbers&)>& function) {
  Numbers slopes;
  for (double& number : point) {
    number += 1e-6;
    const double above = function(point);
    number -= 2e-6;
    slopes.push_back((above - function(point)) / 2e-6);
    number += 1e-6;
  }
  return slopes;
}

double length_of(const Numbers& values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
}

void add_times(Numbers& sum, double factor, const Numbers& values) {
  sum.resize(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) sum[i] += factor * values[i];
}

struct SlowPair {
  const NetPair& pair;
  Key key;
  const ReferenceWorld& world;
  ReferencePair result = {};

  void initialize() {
    for (const int role : {kActor, kCritic}) {
      result.initial[role] = result.nets[role] =
          reference_normal_weights(pair.nets[role], pair.weights[role], key,
                                   role == kActor ? Purpose::kWeights : Purpose::kCriticWeights);
    }
    result.log_deviations.resize(pair.actions());
  }

  Numbers outputs(const Played& step) const {
    return reference_forward(pair.nets[kActor], result.nets[kActor], step.seen);
  }

  // The squashed head scores a clipped number by the probability of all draws beyond its bound.
  double log_density(const Played& step, const Numbers& outputs, const Numbers& logs) const {
    const bool is_squashed = pair.head == HeadKind::kSquashed;
    double sum = 0;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const double mean = is_squashed ? std::tanh(outputs[i]) : outputs[i];
      const double number = step.numbers[i];
      sum += is_squashed && std::abs(number) >= 1
                 ? std::log(std::erfc((1 - std::copysign(1, number) * mean) / std::exp(logs[i]) /
                                      std::numbers::sqrt2))
                 : -0.5 * std::pow((number - mean) / std::exp(logs[i]), 2) - logs[i];
    }
    return sum;
  }

  double density(const Played& step) const {
    return std::exp(log_density(step, outputs(step), result.log_deviations));
  }

  Numbers deviation_slopes(const Played& step) const {
    return slopes_of(result.log_deviations,
                     [&](const Numbers& logs) { return log_density(step, outputs(step), logs); });
  }

  ReferenceOutcome act_in_box(Played& step, Numbers& state, const Stream& stream, int instance) {
    Numbers clipped;
    for (const double output : outputs(step)) {
      const int i = static_cast<int>(clipped.size());
      step.numbers.push_back((pair.head == HeadKind::kSquashed ? std::tanh(output) : output) +
                             std::exp(result.log_deviations[i]) *
                                 agent_normal(stream, instance, i));
      clipped.push_back(std::clamp(step.numbers[i], -1.0, 1.0));
    }
    result.clipped_actions += clipped != step.numbers ? 1 : 0;
    step.chance = density(step);
    return world.step_in_box(state, clipped, stream, instance);
  }

  ReferenceOutcome act(Played& step, Numbers& state, const Stream& stream, int instance) {
    if (pair.head != HeadKind::kCategorical) return act_in_box(step, state, stream, instance);
    const Numbers all = chances(step.seen);
    for (double sum = all[0]; sum < reference_uniform(stream.draw(instance).z);)
      sum += all.at(++step.action);
    step.chance = all[step.action];
    return world.step(state, step.action, stream, instance);
  }

  Numbers chances(const Numbers& seen) const {
    Numbers all = reference_forward(pair.nets[kActor], result.nets[kActor], seen);
    double total = 0;
    for (double& chance : all) total += chance = std::exp(chance);
    for (double& chance : all) chance /= total;
    return all;
  }

  double value(const Numbers& seen) const {
    return reference_forward(pair.nets[kCritic], result.nets[kCritic], seen)[0];
  }

  Numbers gradient(int role, const Played& step, const Numbers& slopes) const {
    return reference_gradient(pair.nets[role], result.nets[role], step.seen, slopes);
  }

  // Of ln chance(action), by the logits.
  Numbers log_chance_slopes(const Played& step) const {
    if (pair.head != HeadKind::kCategorical) {
      return slopes_of(outputs(step), [&](const Numbers& moved) {
        return log_density(step, moved, result.log_deviations);
      });
    }
    Numbers slopes;
    add_times(slopes, -1, chances(step.seen));
    slopes[step.action] += 1;
    return slopes;
  }

  // A squashed mean that is pulled away from its bound takes the tanh's slope to be 0.05 at least.
  Numbers actor_critic_slopes(const Played& step) const {
    Numbers slopes = log_chance_slopes(step);
    for (std::size_t i = 0; i < slopes.size() && pair.head == HeadKind::kSquashed; ++i) {
      const double output = outputs(step)[i];
      if (step.advantage * slopes[i] * output < 0)
        slopes[i] *= std::max(1.0, 0.05 * std::pow(std::cosh(output), 2));
    }
    return slopes;
  }

  Played play(Numbers& state, int time, int instance, bool is_last) {
    const Stream stream{key, Purpose::kStep, time};
    Played step{world.observe(state), {}};
    const ReferenceOutcome outcome = act(step, state, stream, instance);
    step.next_seen = world.observe(state);
    step.reward = outcome.reward;
    step.terminated = outcome.terminated;
    step.ends_episode = outcome.terminated || is_last;
    result.terminations += outcome.terminated ? 1 : 0;
    result.time_outs += is_last && !outcome.terminated ? 1 : 0;
    return step;
  }

  // By the definition: a discounted sum of the errors that follow in the episode.
  void find_advantages(std::vector<Played>& steps, double discount, double lambda) const {
    for (std::size_t t = 0; t < steps.size(); ++t) {
      steps[t].value = value(steps[t].seen);
      for (std::size_t k = t; k < steps.size(); ++k) {
        const Played& later = steps[k];
        const double error = later.reward +
                             (later.terminated ? 0 : discount * value(later.next_seen)) -
                             value(later.seen);
        steps[t].advantage += std::pow(discount * lambda, k - t) * error;
        if (later.ends_episode) break;
      }
    }
  }
};

// Of the loss, by the actor's outputs. It adds those by the logarithms of the deviations.
Numbers ppo_slopes(SlowPair& slow, const ControlPpo::Settings& settings, const Played& step,
                   double advantage, Numbers& by_deviations) {
  const bool is_gaussian = settings.pair.head == HeadKind::kGaussian;
  const Numbers chances = slow.chances(step.seen);
  const double ratio = (is_gaussian ? slow.density(step) : chances[step.action]) / step.chance;
  const double clipped = std::clamp(ratio, 1.0 - settings.ratio_clip, 1.0 + settings.ratio_clip);
  const bool is_clipped = clipped * advantage < ratio * advantage;
  slow.result.clipped_ratios += is_clipped ? 1 : 0;
  Numbers slopes;
  add_times(slopes, is_clipped ? 0 : -ratio * advantage, slow.log_chance_slopes(step));
  if (is_gaussian) {
    add_times(by_deviations, is_clipped ? 0 : -ratio * advantage, slow.deviation_slopes(step));
    for (double& slope : by_deviations) slope -= settings.entropy_weight;
    return slopes;
  }
  for (std::size_t a = 0; a < chances.size(); ++a) {
    for (std::size_t b = 0; b < chances.size(); ++b) {
      slopes[b] += settings.entropy_weight * (std::log(chances[a]) + 1) * chances[a] *
                   ((a == b ? 1 : 0) - chances[b]);
    }
  }
  return slopes;
}

void learn_round(SlowPair& slow, const ControlPpo::Settings& settings,
                 const std::vector<Played>& steps, int round,
                 std::vector<ReferenceOptimizer>& optimizers) {
  const int total = settings.transitions();
  double mean = 0;
  double squares = 0;
  for (const Played& step : steps) {
    mean += step.advantage / total;
    squares += step.advantage * step.advantage / total;
  }
  for (int update = 0; update < settings.updates_per_round(); ++update) {
    const Shuffle order(
        {settings.key, Purpose::kShuffle, round * settings.epochs + update / settings.minibatches},
        total);
    Numbers sums[kRoles];
    Numbers by_deviations(settings.pair.actions());
    int size = 0;
    for (int place = update % settings.minibatches; place < total;
         place += settings.minibatches, ++size) {
      const Played& step = steps[order(place)];
      const double advantage = (step.advantage - mean) / std::sqrt(squares - mean * mean);
      add_times(
          sums[kActor], 1,
          slow.gradient(kActor, step, ppo_slopes(slow, settings, step, advantage, by_deviations)));
      add_times(
          sums[kCritic], settings.value_weight,
          slow.gradient(kCritic, step, {slow.value(step.seen) - step.value - step.advantage}));
    }
    const double norm =
        std::hypot(length_of(sums[kActor]), length_of(sums[kCritic]), length_of(by_deviations)) /
        size;
    slow.result.clipped_gradients += norm > settings.gradient_clip ? 1 : 0;
    for (const int role : {kActor, kCritic, kRoles}) {
      Numbers gradient;
      add_times(gradient, std::min(1.0, settings.gradient_clip / norm) / size,
                role < kRoles ? sums[role] : by_deviations);
      optimizers[role].step(role < kRoles ? slow.result.nets[role] : slow.result.log_deviations,
                            gradient);
    }
  }
}

}  // namespace

ReferencePair reference_dense_ppo(const ControlPpo::Settings& settings, const ReferenceWorld& world,
                                  const ReferenceCharge& charge) {
  struct Instance {
    Numbers state;
    int steps_left = 0;
    bool is_whole = true;
    double so_far = 0;
  };
  SlowPair slow{settings.pair, settings.key, world};
  slow.initialize();
  std::vector<ReferenceOptimizer> optimizers(kRoles + 1, ReferenceOptimizer(settings.optimizer));
  std::vector<Instance> instances(settings.envs);
  for (int round = 0; round < settings.rounds; ++round) {
    double& ended = slow.result.counts.emplace_back(0);
    double& returns = slow.result.returns.emplace_back(0);
    std::vector<Played> all(settings.transitions());
    std::vector<std::vector<Played>> by_instance(settings.envs);
    std::vector<Numbers> next_seen(all.size());
    for (int i = 0; i < settings.envs; ++i) {
      Instance& own = instances[i];
      std::vector<Played>& steps = by_instance[i];
      for (int time = round * settings.horizon; time < (round + 1) * settings.horizon; ++time) {
        if (own.steps_left == 0) {
          const int cut = time == 0 ? i * settings.episode_steps / settings.envs : 0;
          own = {world.start({settings.key, Purpose::kStart, time}, i),
                 settings.episode_steps - cut, cut == 0};
        }
        const Played& step =
            steps.emplace_back(slow.play(own.state, time, i, --own.steps_left == 0));
        next_seen[time % settings.horizon * settings.envs + i] = step.next_seen;
        own.so_far += step.reward;
        if (!step.ends_episode) continue;
        own.steps_left = 0;
        ended += own.is_whole ? 1 : 0;
        returns += own.is_whole ? own.so_far : 0;
      }
    }
    const Numbers charges = charge ? charge(round, next_seen) : Numbers(all.size());
    for (int i = 0; i < settings.envs; ++i) {
      std::vector<Played>& steps = by_instance[i];
      for (int time = 0; time < settings.horizon; ++time)
        steps[time].reward -= charges[time * settings.envs + i];
      slow.find_advantages(steps, settings.discount, settings.gae_lambda);
      for (int time = 0; time < settings.horizon; ++time)
        all[time * settings.envs + i] = steps[time];
    }
    learn_round(slow, settings, all, round, optimizers);
  }
  return slow.result;
}

ReferencePair reference_actor_critic(const UserSettings& settings, const ReferenceWorld& world) {
  SlowPair slow{settings.pair, settings.key, world};
  slow.initialize();
  const int updates = settings.updates();
  for (int update = 0; update < updates; ++update) {
    Numbers ascent[kRoles];
    double& steps_taken = slow.result.counts.emplace_back(0);
    double& returns = slow.result.returns.emplace_back(0);
    for (int user = update * settings.batch;
         user < std::min((update + 1) * settings.batch, settings.users); ++user) {
      Numbers state = world.start({settings.key, Purpose::kStart, 0}, user);
      std::vector<Played> steps;
      for (int time = 0; steps.empty() || !steps.back().ends_episode; ++time, ++steps_taken)
        returns +=
            steps.emplace_back(slow.play(state, time, user, time + 1 == settings.longest_episode))
                .reward;
      slow.find_advantages(steps, settings.discount, settings.gae_lambda);
      Numbers own[kRoles];
      for (const Played& step : steps) {
        add_times(own[kActor], step.advantage,
                  slow.gradient(kActor, step, slow.actor_critic_slopes(step)));
        add_times(own[kCritic], step.advantage, slow.gradient(kCritic, step, {1}));
      }
      for (const int role : {kActor, kCritic})
        add_times(ascent[role],
                  0.999 * std::sqrt(role == kActor ? 0.8 : 0.2) / (length_of(own[role]) + 0.01),
                  own[role]);
    }
    Numbers noise(settings.pair.parameters());
    add_reference_noise(noise, settings.noise_deviation,
                        {settings.key, Purpose::kGradientNoise, update});
    if (update > 0) {
      add_reference_noise(noise, -settings.noise_deviation * settings.noise_correlation,
                          {settings.key, Purpose::kGradientNoise, update - 1});
    }
    for (const int role : {kActor, kCritic}) {
      const double rate = settings.rates[role] * (1 - 1.0 * update / updates) / settings.batch;
      for (std::size_t i = 0; i < ascent[role].size(); ++i)
        slow.result.nets[role][i] +=
            rate * (ascent[role][i] - noise[settings.pair.offset(role) + i]);
    }
    std::ranges::fill(slow.result.log_deviations,
                      settings.last_log_deviation * std::pow((update + 1.0) / updates, 2));
  }
  return slow.result;
}

double pair_error(const NetPair& pair, const std::vector<float>& found,
                  const ReferencePair& expected) {
  const auto error_of = [&](int role) {
    return training_error(pair.nets[role], {found.begin() + pair.offset(role), found.end()},
                          expected.nets[role], expected.initial[role]);
  };
  double error = std::max(error_of(kActor), error_of(kCritic));
  if (pair.head == HeadKind::kCategorical) return error;
  for (int i = 0; i < pair.actions(); ++i) {
    const double off = found.at(pair.deviations_offset() + i) - expected.log_deviations[i];
    error = std::max(error, std::abs(off) / length_of(expected.log_deviations));
  }
  return error;
}

}  // namespace tacit::test
