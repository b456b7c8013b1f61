// Continuous actions, and PPO that hides behind a recording, against their float64 forms.
#include <numbers>

#include "tests/support/backends.h"
#include "tests/support/compare.h"
#include "tests/support/control_tasks.h"
#include "tests/support/reference_policy_gradient.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// The pendulum heeds only the first, and the heads must draw and learn them all.
constexpr int kActionNumbers = 5;
constexpr ViewHistory kShortHistory{3, 2, 4};
constexpr float kViewScales[] = {0.1F, 2, -0.2F, 1, 0, 3};

ControlEnv wide_pendulum() {
  ControlEnv env = boxed(Pendulum{}, 3);
  env.sizes.actions = kActionNumbers;
  return env;
}

Numbers pendulum_view(const Numbers& state, std::size_t first = 0) {
  return {std::cos(state[first]), std::sin(state[first]), state[first + 1]};
}

// By its definition, from all the states after the first.
Numbers history_of_states(const Numbers& states) {
  const int length = static_cast<int>(states.size()) / 2 - 1;
  Numbers rows(kShortHistory.rows());
  if (length == 0) return rows;
  const double share = ((length - 1) % kShortHistory.period + 1.0) / kShortHistory.period;
  rows = {2 * share - 1, std::sin(2 * std::numbers::pi * share),
          std::cos(2 * std::numbers::pi * share)};
  const auto seen = [&](int age, std::size_t i) {
    const double number = pendulum_view(states, std::size_t{2} * std::min(age, length - 1))[i];
    return std::asinh((number - kViewScales[2 * i]) * kViewScales[2 * i + 1]);
  };
  for (int i = 0; i < 3; ++i) rows.push_back(seen(0, i));
  for (int age = 0; age < kShortHistory.changes; ++age) {
    for (int i = 0; i < 3; ++i) rows.push_back(seen(age, i) - seen(age + 1, i));
  }
  for (const double rate : {1.0 / 6, 1.0 / 24}) {
    for (int i = 0; i < 3; ++i) {
      double& mean = rows.emplace_back(std::pow(1 - rate, length) * seen(length, i));
      for (int age = 0; age < length; ++age) mean += rate * std::pow(1 - rate, age) * seen(age, i);
    }
  }
  return rows;
}

// A state lists the episode's angles and spins, the newest first.
ReferenceWorld slow_pendulum(const Scaling& scaling, bool has_history = false) {
  return {.start =
              [](const Stream& stream, int i) {
                Random random(stream, i);
                const Pendulum::State state = Pendulum::reset(random);
                return Numbers{state.angle, state.spin};
              },
          .step = {},
          .observe =
              [=](const Numbers& state) {
                Numbers seen = pendulum_view(state);
                for (int i = 0; i < 3; ++i)
                  seen[i] = (seen[i] - scaling.centres[i]) * scaling.factors[i];
                for (const double row : has_history ? history_of_states(state) : Numbers())
                  seen.push_back(row);
                return seen;
              },
          .step_in_box =
              [=](Numbers& given, const Numbers& action, const Stream& stream, int i) {
                Random random(stream, i);
                Pendulum::State state{static_cast<float>(given[0]), static_cast<float>(given[1])};
                const auto torque = static_cast<float>(2 * action[0]);
                const double reward = Pendulum{}.step(state, &torque, random).reward;
                given.insert(given.begin(), {state.angle, state.spin});
                return ReferenceOutcome{reward * scaling.reward_factor};
              }};
}

ControlPpo::Task gaussian_ppo(int envs, int horizon, int added_inputs = 0) {
  ControlPpo::Task task = small_control_ppo(wide_pendulum(), envs, horizon);
  task.settings.pair = small_pair(3 + added_inputs, kActionNumbers);
  task.settings.pair.head = HeadKind::kGaussian;
  return task;
}

// It learns by the logistic loss, and then prices each history of the round.
struct SlowDiscriminator {
  const ControlHidingPpo::Settings& settings;
  std::span<const float> recording;
  Numbers parameters = {};
  ReferenceOptimizer optimizer{{Optimizer::Rule::kAdam, settings.penalty.rate, 0}};
  int clipped = 0;

  Numbers operator()(int round, const std::vector<Numbers>& next_seen) {
    const RecordingPenalty& penalty = settings.penalty;
    const Mlp& net = penalty.discriminator;
    if (round == 0)
      parameters = reference_uniform_weights(net, settings.key, Purpose::kDiscriminatorWeights);
    const auto of_agent = [&](int i) {
      return Numbers(next_seen[i].begin() + 3, next_seen[i].end());
    };
    const int batch = 64 * penalty.passes;
    for (int step = round * penalty.steps; step < (round + 1) * penalty.steps; ++step) {
      Numbers sum(parameters.size());
      for (int i = 0; i < batch; ++i) {
        const std::uint32_t word = Stream{settings.key, Purpose::kBatch, step}.draw(i).x;
        const std::size_t rows = kShortHistory.rows();
        const auto recorded =
            recording.subspan(rows * reference_index(word, penalty.examples), rows);
        const bool is_agent = i % 64 < 32;
        const Numbers input = is_agent ? of_agent(reference_index(word, settings.transitions()))
                                       : Numbers(recorded.begin(), recorded.end());
        const double chance = 1 / (1 + std::exp(-reference_forward(net, parameters, input)[0]));
        add_clipped(sum, reference_gradient(net, parameters, input, {chance - (is_agent ? 1 : 0)}),
                    HUGE_VAL, 1.0 / batch);
      }
      optimizer.step(parameters, sum);
    }
    Numbers charges;
    for (int i = 0; i < settings.transitions(); ++i) {
      const double logit = reference_forward(net, parameters, of_agent(i))[0];
      clipped += std::abs(logit) > penalty.bound ? 1 : 0;
      charges.push_back(penalty.weight * std::clamp<double>(logit, -penalty.bound, penalty.bound));
    }
    return charges;
  }
};

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("control-ppo learns a Gaussian's means and deviations") {
  ControlPpo::Task in_shards = gaussian_ppo(3, 7);
  in_shards.settings.shards = 2;
  for (const ControlPpo::Task& task :
       {gaussian_ppo(3, 7), gaussian_ppo(kPpoColumns + 3, 2), in_shards}) {
    const ReferencePair expected = reference_dense_ppo(task.settings, slow_pendulum(task.scaling));
    CHECK(std::min({expected.clipped_actions, expected.clipped_ratios, expected.time_outs}) > 0);
    on_each_backend([&](Backend& backend) {
      CHECK(pair_error(task.settings.pair, backend.run<ControlPpo>({task})[0].nets, expected) <
            1e-3);
    });
  }
}

TEST_CASE("control-actor-critic scores a clipped number by all the draws beyond its bound") {
  ControlActorCritic::Task task{{wide_pendulum(), small_user_settings(3, kActionNumbers)},
                                uneven_scaling(3, 0.5F)};
  NetPair& pair = task.settings.learner.pair;
  pair.head = HeadKind::kSquashed;
  pair.weights[kActor].first_bias_deviation = 1;
  task.settings.learner.last_log_deviation = -1.5F;
  const ReferencePair expected =
      reference_actor_critic(task.settings.learner, slow_pendulum(task.scaling));
  CHECK(expected.clipped_actions > 0);
  on_each_backend(
      [&](Backend& backend) {
        CHECK(pair_error(pair, backend.run<ControlActorCritic>({task})[0].nets, expected) < 1e-3);
      },
      2);
}

TEST_CASE("control-hiding-ppo pays its discriminator's price for each history") {
  std::mt19937 random(4);
  constexpr int kExamples = 9;
  const std::vector<float> recording = random_floats(random, kExamples * kShortHistory.rows(), 1);
  const ControlPpo::Task plain = gaussian_ppo(3, 7, kShortHistory.rows());
  ControlHidingPpo::Task task{
      {plain.settings,
       {nullptr, kExamples, kShortHistory,
        Mlp(kShortHistory.rows(), std::vector{11}, 1, Activation::kRelu), 0.05F, 0.5F, 3, 2, 2}},
      plain.scaling,
      kViewScales};
  const ReferenceWorld world = slow_pendulum(plain.scaling, true);
  SlowDiscriminator slow{task.settings, recording};
  const ReferencePair expected = reference_dense_ppo(plain.settings, world, std::ref(slow));
  CHECK((slow.clipped > 0 && slow.clipped < 2 * plain.settings.transitions()));
  const ReferencePair unpaid = reference_dense_ppo(plain.settings, world);
  SUBCASE("on one team") {}
  SUBCASE("in shards") { task.settings.shards = 1; }
  on_each_backend(
      [&](Backend& backend) {
        const SharedFloats shared(recording);
        task.settings.penalty.recording = backend.address_of(shared);
        CHECK(backend.address_of(shared) == task.settings.penalty.recording);
        const TrainedHider found = backend.run<ControlHidingPpo>({task})[0];
        CHECK(pair_error(plain.settings.pair, found.nets, expected) < 2e-3);
        CHECK(pair_error(plain.settings.pair, found.nets, unpaid) > 0.05);
        CHECK(relative_error(found.discriminator, slow.parameters) < 1e-3);
      },
      3);
}

TEST_CASE("control-rollout plays a Gaussian's mean, with the history that training had") {
  ControlRollout::Settings settings;
  settings.key = {5, 6};
  settings.env = wide_pendulum();
  settings.games = 66;
  settings.steps = 6;
  settings.history = kShortHistory;
  settings.head = HeadKind::kGaussian;
  settings.net = Mlp(3 + kShortHistory.rows(), std::vector{9}, kActionNumbers, Activation::kTanh);
  std::mt19937 random(3);
  const std::vector<float> net = random_floats(random, settings.net.parameters, 0.5F);
  const ReferenceWorld slow = slow_pendulum({{0, 0, 0}, {1, 1, 1}}, true);
  double reward = 0;
  for (int game = 0; game < settings.games; ++game) {
    Numbers state = slow.start({settings.key, Purpose::kEvaluationStart, 0}, game);
    for (int step = 0; step < settings.steps; ++step) {
      const double mean =
          reference_forward(settings.net, {net.begin(), net.end()}, slow.observe(state))[0];
      reward +=
          slow.step_in_box(state, {std::clamp(mean, -1.0, 1.0)}, {}, game).reward / settings.games;
    }
  }
  on_each_backend(
      [&](Backend& backend) {
        const auto reward_at = [&](bool samples, float log_deviation) {
          settings.samples = samples;
          const std::vector logs(kActionNumbers, log_deviation);
          return backend
              .run<ControlRollout>({{.settings = settings,
                                     .agent = {net},
                                     .log_deviations = logs,
                                     .view_scales = kViewScales}})[0]
              .reward;
        };
        CHECK(reward_at(false, 0) == doctest::Approx(reward).epsilon(1e-5));
        CHECK(reward_at(true, -20) == doctest::Approx(reward).epsilon(1e-5));
        CHECK(reward_at(true, 1) != doctest::Approx(reward).epsilon(1e-4));
      },
      4);
}

TEST_SUITE_END();
