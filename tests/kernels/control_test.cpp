// The kernels of the classic control worlds, against their float64 forms.
#include <array>

#include "core/block_shape.h"
#include "privacy/outside_learner.h"
#include "tests/support/backends.h"
#include "tests/support/compare.h"
#include "tests/support/control_tasks.h"
#include "tests/support/reference_policy_gradient.h"
#include "tests/support/tasks.h"

using namespace tacit;
using namespace tacit::test;

namespace {

// It falls over within a few steps.
constexpr CartPole kWildPole{.force = 45};

// A steps in `of_a`.
template <class World>
ReferenceWorld as_learner_sees(World world, const Scaling& scaling, World of_a = {}) {
  using State = typename World::State;
  using Words = std::array<float, sizeof(State) / 4>;
  const auto numbers = [](const State& state) {
    const auto words = same_bits<Words>(state);
    return Numbers(words.begin(), words.end());
  };
  const auto state_in = [](const Numbers& given) {
    Words words;
    std::copy(given.begin(), given.end(), words.begin());
    return same_bits<State>(words);
  };
  return {
      [=](const Stream& stream, int i) {
        Random random(stream, i);
        return numbers(world.reset(random));
      },
      [=](Numbers& given, int action, const Stream& stream, int i) {
        Random random(stream, i);
        State state = state_in(given);
        const auto outcome =
            (stream.purpose == Purpose::kReferenceStep ? of_a : world).step(state, action, random);
        given = numbers(state);
        return ReferenceOutcome{1.0 * outcome.reward * scaling.reward_factor, outcome.terminated};
      },
      [=](const Numbers& given) {
        float raw[World::kObservations];
        world.observe(state_in(given), raw);
        Numbers seen;
        for (int i = 0; i < World::kObservations; ++i)
          seen.push_back((1.0 * raw[i] - scaling.centres[i]) * scaling.factors[i]);
        return seen;
      }};
}

// Each state ends with its episode's length so far.
ReferenceWorld with_constant_spared(const ReferenceWorld& world, const Scaling& scaling,
                                    double discount) {
  const auto own_part = [](const Numbers& state) {
    return Numbers(state.begin(), state.end() - 1);
  };
  return {[=](const Stream& stream, int i) {
            Numbers state = world.start(stream, i);
            state.push_back(0);
            return state;
          },
          [=](Numbers& state, int action, const Stream& stream, int i) {
            const int length = static_cast<int>(state.back()) + 1;
            state.pop_back();
            ReferenceOutcome outcome = world.step(state, action, stream, i);
            state.push_back(length);
            const auto [size, steps] = scaling.reward_constant;
            for (int step = length; to_real(step) <= steps; ++step) {
              outcome.reward -= std::pow(discount, step - length) * size * scaling.reward_factor;
              if (!outcome.terminated) break;
            }
            return outcome;
          },
          [=](const Numbers& state) { return world.observe(own_part(state)); }};
}

template <class World>
ReferencePair check_ppo_in(World world, int which, int envs, int horizon, int shards = 0) {
  ControlPpo::Task task = small_control_ppo(boxed(world, which), envs, horizon);
  task.settings.shards = shards;
  ReferencePair expected = reference_dense_ppo(task.settings, as_learner_sees(world, task.scaling));
  on_each_backend([&](Backend& backend) {
    const TrainedPpo found = backend.run<ControlPpo>({task})[0];
    CHECK(pair_error(task.settings.pair, found.nets, expected) < 1e-3);
    CHECK_FALSE(found.fault);
    for (std::size_t i = 0; i < expected.counts.size(); ++i) {
      CHECK(found.curve.at(i).ended == expected.counts[i]);
      CHECK(found.curve[i].ended_returns * task.scaling.reward_factor ==
            doctest::Approx(expected.returns[i]));
    }
  });
  return expected;
}

template <class World>
ReferencePair check_actor_critic_in(World world, int which, const UserSettings& learner,
                                    bool is_large = false) {
  const ControlActorCritic::Task task{{boxed(world, which), learner},
                                      uneven_scaling(World::kObservations, 0.5F)};
  ReferencePair expected = reference_actor_critic(learner, as_learner_sees(world, task.scaling));
  on_each_backend(
      [&](Backend& backend) {
        if (is_large && is_emulated(backend)) return;
        const TrainedActorCritic found = backend.run<ControlActorCritic>({task})[0];
        CHECK(pair_error(learner.pair, found.nets, expected) < 1e-3);
        for (std::size_t i = 0; i < expected.counts.size(); ++i) {
          CHECK(found.curve.at(i).steps == expected.counts[i]);
          CHECK(found.curve[i].returns * task.scaling.reward_factor ==
                doctest::Approx(expected.returns[i]));
        }
      },
      2);
  return expected;
}

template <class World>
void check_games_in(World world, int which) {
  ControlRollout::Settings settings;
  settings.key = {5, 6};
  settings.env = boxed(world, which);
  settings.games = settings.traced_games = 66;
  settings.steps = 5;
  settings.net = Mlp(World::kObservations, std::vector{9}, World::kActions, Activation::kTanh);
  std::mt19937 random(3);
  const std::vector<float> net = random_floats(random, settings.net.parameters, 2);
  const ReferenceWorld slow =
      as_learner_sees(world, {std::vector<float>(6, 0), std::vector<float>(6, 1)});
  for (const PolicyKind kind : {PolicyKind::kNet, PolicyKind::kNone}) {
    Numbers seen;
    std::vector<int> lengths(settings.games);
    double reward = 0;
    for (int game = 0; game < settings.games; ++game) {
      Numbers state = slow.start({settings.key, Purpose::kEvaluationStart, 0}, game);
      bool has_ended = false;
      for (int step = 0; step <= settings.steps; ++step) {
        const Numbers now = slow.observe(state);
        seen.insert(seen.end(), now.begin(), now.end());
        if (has_ended || step == settings.steps) continue;
        const Stream stream{settings.key, Purpose::kEvaluationStep, step};
        const int action = kind == PolicyKind::kNet
                               ? reference_greedy(settings.net, {net.begin(), net.end()}, now)
                               : reference_index(stream.draw(game).z, World::kActions);
        const ReferenceOutcome outcome = slow.step(state, action, stream, game);
        reward += outcome.reward / settings.games;
        has_ended = outcome.terminated;
        ++lengths[game];
      }
    }
    settings.agent = kind;
    on_each_backend(
        [&](Backend& backend) {
          const auto found = backend.run<ControlRollout>(
              {{settings, kind == PolicyKind::kNet ? FrozenPolicy{net} : FrozenPolicy{}}})[0];
          CHECK(relative_error(found.observations, seen) < 1e-5);
          CHECK(found.traced_lengths == lengths);
          CHECK(found.reward == doctest::Approx(reward));
          CHECK(found.squared_rewards == doctest::Approx(std::abs(reward)));
        },
        3);
  }
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE_TEMPLATE("control-steps over lanes are those of each instance alone", World, CartPole,
                   Acrobot) {
  constexpr bool kIsPole = std::is_same_v<World, CartPole>;
  using Kernel = std::conditional_t<kIsPole, CartPoleSteps, AcrobotSteps>;
  typename Kernel::Settings settings{{5, 6}, {}, 37, 12, true};
  if constexpr (kIsPole) settings.env = kWildPole;
  Numbers states;
  Numbers terminations(settings.instances);
  for (int i = 0; i < settings.instances; ++i) {
    Random first({settings.key, Purpose::kStart, 0}, i);
    auto state = World::reset(first);
    for (int step = 0; step < settings.steps; ++step) {
      Random random({settings.key, Purpose::kStep, step}, i);
      if (!settings.env.step(state, uniform_below(random.agent_word(0), World::kActions), random)
               .terminated)
        continue;
      terminations[i] += 1;
      state = World::reset(random);
    }
    for (const float word : same_bits<std::array<float, 4>>(state)) states.push_back(word);
  }
  CHECK((*std::max_element(terminations.begin(), terminations.end()) > 1) == kIsPole);
  on_each_backend([&](Backend& backend) {
    const auto found = backend.run<Kernel>({{settings}})[0];
    std::vector<float> words(states.size());
    std::memcpy(words.data(), found.states.data(), sizeof(float) * words.size());
    CHECK(relative_error(words, states) < 1e-4);
    CHECK(Numbers(found.terminations.begin(), found.terminations.end()) == terminations);
  });
}

TEST_CASE(
    "control-ppo bootstraps after a time-out and at a round's end, and not after a termination") {
  const ReferencePair reached = check_ppo_in(kWildPole, 0, 3, 7);
  CHECK(std::min({reached.terminations, reached.time_outs, reached.clipped_ratios,
                  reached.clipped_gradients}) > 0);
  CHECK(reached.clipped_gradients < 8);
}

TEST_CASE(
    "control-ppo takes more instances, and larger minibatches, than one pass of a net holds") {
  CHECK(check_ppo_in(Acrobot{.torque = 3}, 1, kPpoColumns + 3, 2).time_outs > 0);
}

TEST_CASE("control-ppo in shards follows the same definition") {
  CHECK(check_ppo_in(kWildPole, 0, 19, 4, 2).terminations > 0);
  CHECK(check_ppo_in(MountainCar{}, 2, 1, 35, 1).time_outs > 0);
}

TEST_CASE("a run in shards has the same bits on any number of threads, and beside other runs") {
  ControlPpo::Task task = small_control_ppo(boxed(kWildPole, 0), 35, 3);
  task.settings.rounds = task.settings.epochs = 1;
  const ControlPpo::Task whole = task;
  task.settings.shards = 3;
  const auto on_threads = [&](int threads) {
    return make_cpu_backend(best_instruction_set(), {}, Precision::kFp32, threads)
        ->run<ControlPpo>({task})[0]
        .nets;
  };
  for (const int threads : {2, 3, 16}) CHECK(on_threads(threads) == on_threads(1));
  for (const Target& target : targets()) {
    INFO(target.name);
    const auto together = target.make({.slice_steps = 2, .block_threads = kNarrowestBlock})
                              ->run<ControlPpo>({whole, task});
    CHECK(target.make({})->run<ControlPpo>({task})[0].nets == together[1].nets);
    CHECK(relative_error(together[1].nets, together[0].nets) < 1e-5);
  }
}

TEST_CASE("only a run's shape decides its shards, and its parts cover it once") {
  const auto shards_of = [](int width, int envs) {
    ControlPpo::Settings settings;
    for (Mlp& net : settings.pair.nets)
      net = Mlp(4, std::vector{width, width}, 2, Activation::kTanh);
    settings.envs = envs;
    settings.horizon = 128;
    settings.minibatches = 8;
    return shards_for(settings);
  };
  CHECK(std::vector{shards_of(64, 16), shards_of(64, 64), shards_of(256, 16), shards_of(256, 256),
                    shards_of(256, 4096),
                    shards_of(1024, 4096)} == std::vector{0, 4, 1, 16, 64, 31});
  for (const int count : {1, 15, 16, 17, 1000}) {
    int reached = 0;
    for (int part = 0; part < 7; ++part) {
      const Stretch own = part_of(count, 16, part, 7);
      CHECK((own.begin == reached && (own.begin % 16 == 0 || own.size() == 0)));
      reached = own.end;
    }
    CHECK(reached == count);
  }
}

TEST_CASE("control-actor-critic follows its definition, noise included") {
  const ReferencePair reached = check_actor_critic_in(kWildPole, 0, small_user_settings(4, 2));
  CHECK(std::min(reached.terminations, reached.time_outs) > 0);
}

TEST_CASE(
    "control-actor-critic takes longer episodes, and more users, than one pass of a net holds") {
  UserSettings learner = small_user_settings(2, 3);
  learner.users = 2;
  learner.batch = 1;
  learner.longest_episode = kUserColumns + 3;
  CHECK(check_actor_critic_in(MountainCar{}, 2, learner).time_outs == 2);
  learner.longest_episode = kUserColumns;  // The last state is then alone in its pass.
  check_actor_critic_in(MountainCar{}, 2, learner, true);
  learner.batch = kUserColumns + 2;
  learner.users = learner.batch + 5;
  learner.longest_episode = 2;
  check_actor_critic_in(MountainCar{}, 2, learner, true);
}

TEST_CASE("control-dqn and control-ppdqn scale what they see, and step A by its own parameters") {
  const MountainCar strong{{}, 0.0025F, 0.03F};
  DqnSettings<ControlEnv> settings = small_ppdqn<ControlEnv>({11}, {7}, 6);
  settings.agent.env = boxed(strong, 2);
  settings.penalty.reference_env = boxed(MountainCar{}, 2);
  settings.agent.net = Mlp(2, std::vector{11}, 3, Activation::kTanh);
  settings.agent.loss = QLoss::kSummedSquares;
  settings.agent.envs = 3;
  settings.agent.episode_steps = 4;
  settings.penalty.discriminator.net = Mlp(4, std::vector{7}, 1, Activation::kRelu);
  const DqnSettings<ControlEnv> plain{settings.agent};
  const Scaling scaling{{-0.5F, 0}, {5, 30}};
  std::mt19937 random(1);
  const std::vector<float> a = random_floats(random, settings.agent.net.parameters, 1);
  const auto behind_a = [&](MountainCar of_a) {
    ReferenceWorld world = as_learner_sees(strong, scaling, of_a);
    world.action_of_a = [&](const Numbers& state) {
      return reference_greedy(settings.agent.net, {a.begin(), a.end()}, world.observe(state));
    };
    return reference_dqn(without_world(settings), world);
  };
  const ReferenceAgents alone =
      reference_dqn(without_world(plain), as_learner_sees(strong, scaling));
  on_each_backend([&](Backend& backend) {
    CHECK(dqn_error(without_world(plain), backend.run<ControlDqn>({{plain, {}, scaling}})[0],
                    alone) < 2e-3);
    const TrainedDqn hidden = backend.run<ControlPpdqn>({{settings, {a}, scaling}})[0];
    CHECK(dqn_error(without_world(settings), hidden, behind_a({})) < 2e-3);
    CHECK(dqn_error(without_world(settings), hidden, behind_a(strong)) > 0.05);
  });
}

TEST_CASE("three runs of the default DQN on CartPole fit an H100's multiprocessor") {
  ControlDqn::Settings settings;
  settings.agent.env = boxed(CartPole{}, 0);
  settings.agent.net = Mlp(4, std::vector{64, 64}, 2, Activation::kTanh);
  settings.agent.batch = 64;
  // It has 228 KiB, of which each block reserves one.
  CHECK(scratch_bytes<ControlDqn>(settings, kBlockRowPadding) + kBlockHeaderBytes <= 76'800);
}

TEST_CASE("control-learners are spared a constant, and its remainder at a termination") {
  const ControlEnv env = boxed(kWildPole, 0);
  Scaling scaling = uneven_scaling(4, 0.5F);
  scaling.reward_constant = {0.7F, 9};
  const ReferenceWorld world =
      with_constant_spared(as_learner_sees(kWildPole, scaling), scaling, 0.9);

  const ControlPpo::Task ppo{small_control_ppo(env, 3, 7).settings, scaling};
  const ReferencePair of_ppo = reference_dense_ppo(ppo.settings, world);
  const ControlActorCritic::Task users{{env, small_user_settings(4, 2)}, scaling};
  const ReferencePair of_users = reference_actor_critic(users.settings.learner, world);
  REQUIRE(std::min(of_ppo.terminations, of_users.terminations) > 0);
  DqnSettings<ControlEnv> dqn{small_ppdqn<ControlEnv>({5}, {5}, 6).agent};
  dqn.agent.env = env;
  dqn.agent.net = Mlp(4, std::vector{5}, 2, Activation::kTanh);
  dqn.agent.loss = QLoss::kSummedSquares;
  dqn.agent.discount = 0.9F;
  dqn.agent.envs = 2;
  dqn.agent.updates = 12;
  dqn.agent.episode_steps = 12;
  ReferenceAgents of_dqn = reference_dqn(without_world(dqn), world);
  of_dqn.curve.clear();  // A curve is of the true rewards.
  on_each_backend([&](Backend& backend) {
    CHECK(pair_error(ppo.settings.pair, backend.run<ControlPpo>({ppo})[0].nets, of_ppo) < 1e-3);
    CHECK(pair_error(users.settings.learner.pair, backend.run<ControlActorCritic>({users})[0].nets,
                     of_users) < 1e-3);
    const TrainedDqn found = backend.run<ControlDqn>({{dqn, {}, scaling}})[0];
    CHECK(found.curve.at(0).ended > 0);
    CHECK(dqn_error(without_world(dqn), {found.agent, {}}, of_dqn) < 2e-3);
  });
}

TEST_CASE("control-rollout plays each world, greedily and at random") {
  check_games_in(kWildPole, 0);
  check_games_in(Acrobot{}, 1);
  check_games_in(MountainCar{}, 2);
}

TEST_CASE("control-kernels say which number was not finite") {
  const ControlEnv weightless = boxed(CartPole{.cart_mass = 0, .pole_mass = 0}, 0);
  ControlPpo::Task task = small_control_ppo(weightless, 2, 2);
  task.settings.rounds = 1;
  DqnSettings<ControlEnv> dqn{small_ppdqn<ControlEnv>({5}, {5}, 2).agent};
  dqn.agent.env = weightless;
  dqn.agent.net = Mlp(4, std::vector{5}, 2, Activation::kRelu);
  dqn.agent.episode_steps = dqn.agent.updates = 1;
  on_each_backend([&](Backend& backend) {
    CHECK(backend.run<ControlPpo>({task})[0].fault.observation >= 0);
    const WorldFault fault = backend.run<ControlDqn>({{dqn}})[0].fault;
    CHECK(fault.observation == 1);  // The velocity is the first to go.
    CHECK_FALSE(fault.reward);
  });
}

TEST_CASE("control-learners give the same bits in any slices") {
  const ControlEnv env = boxed(kWildPole, 0);
  const ControlPpo::Task ppo = small_control_ppo(env, 2, 3);
  ControlActorCritic::Task users{{env, small_user_settings(4, 2)}};
  users.settings.learner.users = 4;
  for (const Target& target : targets()) {
    INFO(target.name);
    const auto whole = target.make({.slice_steps = 100});
    const auto cut = target.make({.slice_steps = 1, .block_threads = kNarrowestBlock});
    CHECK(whole->run<ControlPpo>({ppo})[0].nets == cut->run<ControlPpo>({ppo})[0].nets);
    CHECK(whole->run<ControlActorCritic>({users})[0].nets ==
          cut->run<ControlActorCritic>({users})[0].nets);
  }
}

TEST_CASE("episodes that the kernel only plays teach the host what they would have taught it") {
  ControlActorCritic::Task task{{boxed(kWildPole, 0), small_user_settings(4, 2)},
                                uneven_scaling(4, 0.5F)};
  UserSettings& settings = task.settings.learner;
  settings.users = settings.batch = 3;
  settings.noise_deviation = 0;
  const std::vector<float> learnt = make_cpu_backend()->run<ControlActorCritic>({task})[0].nets;
  task.settings.only_plays = true;
  on_each_backend([&](Backend& backend) {
    OutsideLearner learner(settings, {std::vector(4, 0.0F), std::vector(4, 1.0F)}, 1,
                           [](std::int64_t /*deviation*/) { return 0; });
    task.nets = learner.parameters();
    const TrainedActorCritic played = backend.run<ControlActorCritic>({task})[0];
    CHECK(std::equal(played.nets.begin(), played.nets.end(), task.nets.begin()));
    for (const auto& [observations, actions, rewards, terminated] : played.episodes)
      learner.add_episode(observations, actions, rewards, terminated);
    CHECK(played.nets != learnt);
    for (std::size_t i = 0; i < learnt.size(); ++i)
      CHECK(learner.parameters()[i] == doctest::Approx(learnt[i]).epsilon(1e-4));
  });
}

TEST_SUITE_END();
