#include "host/studies/control/learners.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/key.h"
#include "host/studies/control/dqn_agent.h"
#include "host/studies/control/user_privacy.h"
#include "privacy/gaussian.h"

namespace tacit {
namespace {

// Kernels index their arrays with an int.
constexpr double kMostFloats = 5e8;

NetPair pair_for(const Settings& settings, const std::string& table, int observations, int actions,
                 float actor_gain, float critic_gain) {
  const auto net = [&](int outputs) {
    return Mlp(observations, settings.widths(table + ".hidden"), outputs,
               settings.activation(table + ".activation"));
  };
  const float first = 1 / std::sqrt(static_cast<float>(observations));
  return {{net(actions), net(1)}, {{first, 1, actor_gain}, {first, 1, critic_gain}}};
}

// How many steps' rewards a value adds up, roughly.
double reward_horizon(const ControlRun& run) {
  return 1 / std::max(1 - run.settings->real("discount"), 1.0 / run.world->facts().max_steps);
}

// The first steps only fill a batch.
int updates_in_steps(const Settings& settings) {
  const int envs = settings.integer("dqn.envs");
  return settings.integer("dqn.steps") / envs - divide_up(settings.integer("dqn.batch"), envs);
}

void check_dqn(const ControlWorld& world, const Settings& settings) {
  const int updates = updates_in_steps(settings);
  settings.require(updates > 0, {"dqn.steps", "dqn.batch", "dqn.envs"},
                   "dqn.steps is too few to fill a batch and then make an update");
  settings.require(updates <= 100'000'000, {"dqn.steps", "dqn.envs"},
                   "a run has at most 100 million updates: dqn.steps over dqn.envs");
  check_replay(world, settings, updates);
}

void check_ppo(const ControlWorld& world, const Settings& settings) {
  const double round = settings.real("ppo.envs") * settings.real("ppo.horizon");
  settings.require(
      round * (world.facts().defaults.sizes.observations + PpoField::kCount) <= kMostFloats,
      {"ppo.envs", "ppo.horizon"},
      "a round, ppo.envs times ppo.horizon steps, may take 2 GB at most");
  settings.require(
      round <= settings.real("ppo.steps"), {"ppo.steps", "ppo.envs", "ppo.horizon"},
      fmt::format("ppo.steps is less than one round: ppo.envs times ppo.horizon is {}", round));
  settings.require(
      settings.real("ppo.minibatches") <= round, {"ppo.minibatches", "ppo.envs", "ppo.horizon"},
      "ppo.minibatches is more than a round's transitions: ppo.envs times ppo.horizon");
  const double phases =
      settings.real("ppo.horizon") + settings.real("ppo.epochs") * settings.real("ppo.minibatches");
  settings.require(settings.real("ppo.steps") / round * phases <= 1e9,
                   {"ppo.steps", "ppo.epochs", "ppo.minibatches"},
                   "a run has at most a billion updates and steps of each instance");
}

void check_actor_critic(const ControlRun& run) {
  const Settings& settings = *run.settings;
  const WorldFacts& facts = run.world->facts();
  const int observations = facts.defaults.sizes.observations;
  const double steps = settings.real("actor_critic.batch") * (facts.max_steps + kLaneMultiple);
  settings.require(steps <= 1e7 && steps * (observations + UserEpisodes::kFields) <= kMostFloats,
                   {"actor_critic.batch"},
                   "the episodes of one update may have ten million steps, and take 2 GB, at most; "
                   "lower actor_critic.batch");
  const std::size_t scales = settings.at("actor_critic.scales").size();
  settings.require(scales == 0 || std::cmp_equal(scales, observations), {"actor_critic.scales"},
                   fmt::format("actor_critic.scales has {} numbers, and {} has {} observations",
                               scales, run.world->name(), observations));
  user_sigma(run);
}

// Nothing in it comes from an episode.
Scaling public_scaling(const ControlRun& run) {
  const WorldFacts& facts = run.world->facts();
  const Json& given = run.settings->at("actor_critic.scales");
  Scaling scaling;
  for (int i = 0; i < facts.defaults.sizes.observations; ++i) {
    const double declared = facts.scales != nullptr ? facts.scales[i] : 1;
    scaling.centres.push_back(0);
    scaling.factors.push_back(
        static_cast<float>(1 / (given.empty() ? declared : to_double(given[i]))));
  }
  return scaling;
}

}  // namespace

Key ControlRun::key() const {
  return KeyHasher().add_integer(seed).add_text(method->name).add_real(epsilon).key();
}

void check_replay(const ControlWorld& world, const Settings& settings, double updates) {
  const double envs = settings.real("dqn.envs");
  settings.require(envs <= settings.real("dqn.ring"), {"dqn.envs", "dqn.ring"},
                   "dqn.envs is larger than dqn.ring, which must hold a step of every instance");
  const WorldSizes sizes = world.facts().defaults.sizes;
  const double stored =
      std::min((updates + 1) * envs + settings.real("dqn.batch"), settings.real("dqn.ring"));
  settings.require(stored * (4 * sizes.observations + sizes.actions + 3) <= 2 * kMostFloats,
                   {"dqn.ring"}, "the replay buffer is too large for this world; lower dqn.ring");
}

void check_run(const ControlRun& run) {
  run.world->env(*run.settings);
  if (run.method->learner == Learner::kActorCritic) return check_actor_critic(run);
  (run.method->learner == Learner::kDqn ? check_dqn : check_ppo)(*run.world, *run.settings);
}

AgentSettings<ControlEnv> control_agent(const ControlWorld& world, const ControlEnv& env,
                                        const Settings& settings, Key key, float discount,
                                        int updates) {
  auto agent = dqn_agent(settings, key, env, world.facts().max_steps, discount, updates);
  agent.curve_period = std::max(agent.steps() / kCurvePoints, 1);
  return agent;
}

// A world's declared sizes are of its observations, and say nothing of a constant in the reward.
bool may_centre_reward(const ControlRun& run) {
  if (run.method->learner != Learner::kActorCritic || measures_scales(run)) return true;
  return !run.method->has_epsilon() && run.settings->is("actor_critic.scaling", "auto");
}

Scaling dqn_scaling(Scaling measured) {
  measured.reward_factor *= kDqnTypicalReward;
  return measured;
}

ControlDqn::Task control_dqn_task(const ControlRun& run, const Scaling& measured) {
  const Settings& given = *run.settings;
  return {{control_agent(*run.world, run.world->env(given), given, run.key(),
                         given.real32("discount"), updates_in_steps(given))},
          {},
          dqn_scaling(measured)};
}

ControlPpo::Task control_ppo_task(const ControlRun& run, const Scaling& measured) {
  const Settings& given = *run.settings;
  ControlPpo::Task task{{}, measured};
  task.scaling.reward_factor /= static_cast<float>(std::sqrt(reward_horizon(run)));
  ControlPpo::Settings& ppo = task.settings;
  ppo.key = run.key();
  ppo.env = run.world->env(given);
  ppo.episode_steps = run.world->facts().max_steps;
  // An actor that starts near zero starts by playing at random.
  const WorldSizes sizes = run.world->facts().defaults.sizes;
  ppo.pair = pair_for(given, "ppo", sizes.observations, sizes.actions, 0.01F, 1);
  ppo.discount = given.real32("discount");
  ppo.gae_lambda = given.real32("ppo.gae_lambda");
  ppo.ratio_clip = given.real32("ppo.ratio_clip");
  ppo.entropy_weight = given.real32("ppo.entropy");
  ppo.value_weight = given.real32("ppo.value_weight");
  ppo.gradient_clip = given.real32("ppo.gradient_clip");
  ppo.envs = given.integer("ppo.envs");
  ppo.horizon = given.integer("ppo.horizon");
  ppo.epochs = given.integer("ppo.epochs");
  ppo.minibatches = given.integer("ppo.minibatches");
  ppo.rounds = given.integer("ppo.steps") / ppo.transitions();
  ppo.curve_rounds = std::max(ppo.rounds / kCurvePoints, 1);
  ppo.optimizer = {Optimizer::Rule::kAdam, given.real32("ppo.rate"),
                   given.is("ppo.schedule", "linear") ? ppo.rounds * ppo.updates_per_round() : 0};
  return task;
}

UserSettings user_settings(const Settings& given, int observations, int actions, double epsilon) {
  UserSettings learner;
  learner.pair = pair_for(given, "actor_critic", observations, actions, 0, 0);
  learner.rates[kActor] = given.real32("actor_critic.rate");
  learner.rates[kCritic] = given.real32("actor_critic.critic_rate");
  learner.discount = given.real32("discount");
  learner.gae_lambda = given.real32("actor_critic.gae_lambda");
  learner.users = given.integer("actor_critic.users");
  learner.batch = std::min(given.integer("actor_critic.batch"), learner.users);
  learner.noise_correlation = given.real32("actor_critic.noise_correlation");
  learner.noise_deviation =
      static_cast<float>(user_sigma(given, epsilon) *
                         correlated_noise_gain(learner.noise_correlation, learner.updates()));
  return learner;
}

ControlActorCritic::Task actor_critic_task(const ControlRun& run, const Scaling& measured) {
  const Settings& given = *run.settings;
  ControlActorCritic::Task task{{run.world->env(given), {}},
                                measures_scales(run) ? measured : public_scaling(run)};
  if (may_centre_reward(run) && measured.reward_constant.steps > 0) {
    task.scaling.reward_factor = measured.reward_factor;
    task.scaling.reward_constant = measured.reward_constant;
  }
  float& reward_factor = task.scaling.reward_factor;
  reward_factor = static_cast<float>(
      given.real_or("actor_critic.reward_scale", reward_factor / reward_horizon(run)));
  UserSettings& learner = task.settings.learner;
  const WorldSizes sizes = run.world->facts().defaults.sizes;
  learner = user_settings(given, sizes.observations, sizes.actions, run.epsilon);
  learner.key = run.key();
  learner.longest_episode = run.world->facts().max_steps;
  return task;
}

double control_work(const ControlRun& run) {
  // A step of the world and the activations cost about this much beside the products.
  constexpr double kPerStep = 4000;
  const auto pass = [](const Mlp& net) {
    return 4 * net.forward_products() + 2 * net.delta_products();
  };
  if (run.method->learner == Learner::kDqn) {
    const auto agent = control_dqn_task(run, {}).settings.agent;
    return agent.updates * (agent.batch * 1.4 * pass(agent.net) + agent.envs * kPerStep);
  }
  if (run.method->learner == Learner::kPpo) {
    const auto ppo = control_ppo_task(run, {}).settings;
    return 1.0 * ppo.rounds * ppo.transitions() *
           (2 * ppo.epochs * pass(ppo.pair.nets[kActor]) + kPerStep);
  }
  const UserSettings learner = actor_critic_task(run, {}).settings.learner;
  return 0.5 * learner.users * learner.longest_episode *
         (3 * pass(learner.pair.nets[kActor]) + 3 * kPerStep);
}

Footprint control_footprint(const ControlRun& run) {
  const auto footprint = [](std::size_t bytes, int weights) {
    return Footprint{static_cast<double>(bytes), 600 + 80.0 * kCurvePoints, 1.0 * weights};
  };
  if (run.method->learner == Learner::kDqn) {
    const auto settings = control_dqn_task(run, {}).settings;
    return footprint(job_bytes<ControlDqn>(settings), settings.agent.net.parameters);
  }
  if (run.method->learner == Learner::kPpo) {
    const auto settings = control_ppo_task(run, {}).settings;
    return footprint(job_bytes<ControlPpo>(settings), settings.pair.parameters());
  }
  const auto settings = actor_critic_task(run, {}).settings;
  return footprint(job_bytes<ControlActorCritic>(settings), settings.learner.pair.parameters());
}

}  // namespace tacit
