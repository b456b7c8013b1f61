#include "host/studies/control/learners.h"

#include <algorithm>
#include <array>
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
double reward_horizon(double discount, const ControlEnv& env) {
  return 1 / std::max(1 - discount, 1.0 / env.sizes.max_steps);
}

// The first steps only fill a batch.
int updates_in_steps(const Settings& settings) {
  const int envs = settings.integer("dqn.envs");
  return settings.integer("dqn.steps") / envs - divide_up(settings.integer("dqn.batch"), envs);
}

void check_dqn(const ControlRun& run) {
  const Settings& settings = *run.settings;
  const int updates = updates_in_steps(settings);
  settings.require(updates > 0, {"dqn.steps", "dqn.batch", "dqn.envs"},
                   "dqn.steps is too few to fill a batch and then make an update");
  settings.require(updates <= 100'000'000, {"dqn.steps", "dqn.envs"},
                   "a run has at most 100 million updates: dqn.steps over dqn.envs");
  check_replay(*run.world, settings, updates);
}

void check_ppo(const ControlRun& run) {
  check_ppo_rounds(*run.settings, run.world->sizes().observations, run.world->sizes());
}

void check_actor_critic(const ControlRun& run) {
  const Settings& settings = *run.settings;
  const WorldFacts& facts = run.world->facts();
  const int observations = facts.defaults.sizes.observations;
  const double steps = settings.real("actor_critic.batch") * (facts.max_steps + kLaneMultiple);
  settings.require(
      steps <= 1e7 &&
          steps * (observations + 1 +
                   (facts.defaults.sizes.is_continuous ? facts.defaults.sizes.actions : 1)) <=
              kMostFloats,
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

// A world's declared sizes are of its observations, and say nothing of a constant in the reward.
bool actor_critic_may_centre(const ControlRun& run) {
  return measures_scales(run) ||
         (!run.method->has_epsilon() && run.settings->is("actor_critic.scaling", "auto"));
}

// Floating-point operations: of a step of the world with its activations, and of training a net on
// one example.
constexpr double kWorkPerStep = 4000;
double work_per_pass(const Mlp& net) {
  return 4 * net.forward_products() + 2 * net.delta_products();
}

LearnerCost control_dqn_cost(const ControlDqn::Settings& settings) {
  const auto& agent = settings.agent;
  return {
      agent.updates * (agent.batch * 1.4 * work_per_pass(agent.net) + agent.envs * kWorkPerStep),
      1.0 * agent.net.parameters};
}

LearnerCost actor_critic_cost(const ControlActorCritic::Settings& settings) {
  const UserSettings& learner = settings.learner;
  return {0.5 * learner.users * learner.longest_episode *
              (3 * work_per_pass(learner.pair.nets[kActor]) + 3 * kWorkPerStep),
          1.0 * learner.pair.parameters(), learner.users};
}

void add_point(Json& curve, std::int64_t steps, double returns, double episodes) {
  const std::size_t point = curve["point"].size();
  curve["point"].push_back(point);
  curve["steps"].push_back(steps);
  curve["return"].push_back(rounded(returns / episodes));
}

Json curve_of(std::span<const CurvePoint> points, std::int64_t steps_per_point) {
  Json curve;
  std::int64_t steps = 0;
  for (const CurvePoint& point : points)
    add_point(curve, steps += steps_per_point, point.ended_returns, point.ended);
  return curve;
}

void take_nets(ControlOutcome& outcome, const NetPair& pair, std::span<const float> nets,
               const Scaling& scaling) {
  outcome.policy = actor_of(pair, nets, scaling, outcome.box);
  outcome.critic = unscaled(pair.nets[kCritic], nets.subspan(pair.offset(kCritic)), scaling);
}

void take_actor_critic(ControlOutcome& outcome, const ControlActorCritic::Task& task,
                       const TrainedActorCritic& trained) {
  const UserSettings& learner = task.settings.learner;
  const int period = divide_up(learner.updates(), kCurvePoints);
  outcome.steps = 0;
  outcome.curve = {};
  for (int first = 0; first < learner.updates(); first += period) {
    double returns = 0;
    int users = 0;
    for (int update = first; update < std::min(first + period, learner.updates()); ++update) {
      outcome.steps += static_cast<std::int64_t>(trained.curve[update].steps);
      returns += trained.curve[update].returns;
      users += learner.users_in(update);
    }
    add_point(outcome.curve, outcome.steps, returns, users);
  }
  take_nets(outcome, learner.pair, trained.nets, task.scaling);
}

void check_trained(ControlOutcome& outcome, const WorldFault& fault) {
  outcome.check(fault, outcome.has_diverged());
}

void train_actor_critic_in_secret(ControlWave& wave, std::span<const ControlRun> runs) {
  ControlOutcome& outcome = wave.outcomes.front();
  if (!outcome.is_ok()) return;
  const ControlActorCritic::Task task = actor_critic_task(runs.front(), {});
  const TrainedActorCritic trained =
      learn_on_host(runs.front(), task, wave.backend, wave.on_progress);
  take_actor_critic(outcome, task, trained);
  check_trained(outcome, trained.fault);
}

template <class Kernel, class Task = typename Kernel::Task, class Result = typename Kernel::Result>
ControlLearner learner_row(
    Learner learner, std::string_view settings, void (*check)(const ControlRun&),
    Task (*task_of)(const ControlRun&, const Scaling& measured),
    LearnerCost (*cost_of)(const typename Kernel::Settings&),
    void (*take_result)(ControlOutcome&, const Task&, const Result&),
    bool (*may_centre_reward)(const ControlRun&) =
        [](const ControlRun& run) { return !run.method->has_epsilon(); },
    const PrivateForm& privacy = {}) {
  const auto cost = [=](const ControlRun& run) {
    const Task task = task_of(run, {});
    LearnerCost own = cost_of(task.settings);
    own.memory_bytes = static_cast<double>(job_bytes<Kernel>(task.settings));
    return own;
  };
  const auto train = [=](ControlWave& wave, std::span<const ControlRun> runs) {
    wave.stage<Kernel>(
        1, [&](std::size_t i) { return task_of(runs[i], wave.outcomes[i].measured); },
        [&](std::size_t i, const Task& task, const Result& trained) {
          take_result(wave.outcomes[i], task, trained);
          check_trained(wave.outcomes[i], trained.fault);
        });
  };
  const auto compile = [](const ControlWorld& world, Backend& backend) {
    world.run<Kernel>(backend, {}, {});
  };
  const auto size = [=](const ControlRun& run) {
    return size_of_kernel<Kernel>(task_of(run, {}).settings);
  };
  return {learner, settings, check, cost, train, compile, size, may_centre_reward, privacy};
}

}  // namespace

std::span<const ControlLearner> control_learners() {
  static const std::array rows = {
      learner_row<ControlDqn>(Learner::kDqn, "dqn.", check_dqn, control_dqn_task, control_dqn_cost,
                              take_dqn),
      learner_row<ControlPpo>(Learner::kPpo, "ppo.", check_ppo, control_ppo_task, control_ppo_cost,
                              take_ppo),
      learner_row<ControlActorCritic>(Learner::kActorCritic, "actor_critic.", check_actor_critic,
                                      actor_critic_task, actor_critic_cost, take_actor_critic,
                                      actor_critic_may_centre,
                                      {train_actor_critic_in_secret, user_sigma, lacks_scales})};
  return rows;
}

const ControlLearner& learner_of(const Method& method) {
  for (const ControlLearner& row : control_learners()) {
    if (row.learner == method.learner && (!method.has_epsilon() || row.privacy.train_in_secret))
      return row;
  }
  throw std::logic_error(fmt::format("{} has no row in control_learners(){}", method.name,
                                     method.has_epsilon() ? " that trains in secret" : ""));
}

Key ControlRun::key() const {
  return KeyHasher().add_integer(seed).add_text(method->name).add_real(epsilon).key();
}

double discount_of(const Settings& settings, Learner learner, bool is_continuous) {
  return settings.real_or("discount",
                          learner == Learner::kActorCritic && is_continuous ? 0.95 : 0.99);
}

double ControlRun::discount() const {
  return discount_of(*settings, method->learner, world->sizes().is_continuous);
}

void check_replay(const ControlWorld& world, const Settings& settings, double updates) {
  if (world.sizes().is_continuous) {
    throw InputError(world.name(),
                     "its actions are continuous, and dqn can only choose among a few; use ppo");
  }
  const double envs = settings.real("dqn.envs");
  settings.require(envs <= settings.real("dqn.ring"), {"dqn.envs", "dqn.ring"},
                   "dqn.envs is larger than dqn.ring, which must hold a step of every instance");
  const WorldSizes sizes = world.facts().defaults.sizes;
  const double stored =
      std::min((updates + 1) * envs + settings.real("dqn.batch"), settings.real("dqn.ring"));
  settings.require(
      stored * (4 * (sizes.observations + sizes.viewed) + sizes.actions + 3) <= 2 * kMostFloats,
      {"dqn.ring"}, "the replay buffer is too large for this world; lower dqn.ring");
}

void check_ppo_rounds(const Settings& settings, int inputs, WorldSizes sizes) {
  const double round = settings.real("ppo.envs") * settings.real("ppo.horizon");
  settings.require(round * (inputs + 4 + (sizes.is_continuous ? sizes.actions : 1)) <= kMostFloats,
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
  // A job counts its ticks with an int, and may take three for each of these.
  settings.require(settings.real("ppo.steps") / round * phases <= 7e8,
                   {"ppo.steps", "ppo.epochs", "ppo.minibatches"},
                   "a run has at most 700 million updates and steps of each instance");
}

void check_run(const ControlRun& run) {
  run.env();
  learner_of(*run.method).check(run);
}

AgentSettings<ControlEnv> control_agent(const ControlWorld& world, const ControlEnv& env,
                                        const Settings& settings, Key key, float discount,
                                        int updates) {
  auto agent = dqn_agent(settings, key, env, world.facts().max_steps, discount, updates);
  agent.curve_period = std::max(agent.steps() / kCurvePoints, 1);
  return agent;
}

Scaling dqn_scaling(Scaling measured) {
  measured.reward_factor *= kDqnTypicalReward;
  return measured;
}

ControlDqn::Task control_dqn_task(const ControlRun& run, const Scaling& measured) {
  const Settings& given = *run.settings;
  return {{control_agent(*run.world, run.env(), given, run.key(),
                         static_cast<float>(run.discount()), updates_in_steps(given))},
          {},
          dqn_scaling(measured)};
}

ControlPpo::Task control_ppo_task(const ControlRun& run, const Scaling& measured) {
  return ppo_task(run.env(), *run.settings, run.key(), run.discount(), measured);
}

ControlPpo::Task ppo_task(const ControlEnv& env, const Settings& given, Key key, double discount,
                          const Scaling& measured, int added_inputs) {
  ControlPpo::Task task{{}, measured};
  task.scaling.reward_factor /= static_cast<float>(std::sqrt(reward_horizon(discount, env)));
  ControlPpo::Settings& ppo = task.settings;
  ppo.key = key;
  ppo.env = env;
  ppo.episode_steps = env.sizes.max_steps;
  // An actor that starts near zero starts by playing at random.
  ppo.pair =
      pair_for(given, "ppo", env.sizes.observations + added_inputs, env.sizes.actions, 0.01F, 1);
  if (env.sizes.is_continuous) ppo.pair.head = HeadKind::kGaussian;
  ppo.discount = static_cast<float>(discount);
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
  ppo.shards = shards_for(ppo);
  ppo.optimizer = {Optimizer::Rule::kAdam, given.real32("ppo.rate"),
                   given.is("ppo.schedule", "linear") ? ppo.rounds * ppo.updates_per_round() : 0};
  return task;
}

UserSettings user_settings(const Settings& given, WorldSizes sizes, double epsilon) {
  const auto by_kind = [&](const char* key, double if_discrete, double if_continuous) {
    return static_cast<float>(
        given.real_or(key, sizes.is_continuous ? if_continuous : if_discrete));
  };
  UserSettings learner;
  learner.pair = pair_for(given, "actor_critic", sizes.observations, sizes.actions, 0, 0);
  if (sizes.is_continuous) {
    // A learnt deviation collapses under the noise. The first layer moves little, so it starts
    // with varied features.
    learner.pair.head = HeadKind::kSquashed;
    learner.last_log_deviation = std::log(0.2F);
    for (NormalWeights& weights : learner.pair.weights) {
      weights.first_deviation *= 2;
      weights.first_bias_deviation = 1;
    }
  }
  learner.rates[kActor] = by_kind("actor_critic.rate", 0.3, 1);
  learner.rates[kCritic] = by_kind("actor_critic.critic_rate", 0.1, 0.5);
  learner.discount =
      static_cast<float>(discount_of(given, Learner::kActorCritic, sizes.is_continuous));
  learner.gae_lambda = by_kind("actor_critic.gae_lambda", 0.98, 0.9);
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
  ControlActorCritic::Task task{{run.env(), {}},
                                measures_scales(run) ? measured : public_scaling(run)};
  if (actor_critic_may_centre(run) && measured.reward_constant.steps > 0) {
    task.scaling.reward_factor = measured.reward_factor;
    task.scaling.reward_constant = measured.reward_constant;
  }
  float& reward_factor = task.scaling.reward_factor;
  reward_factor = static_cast<float>(
      given.real_or("actor_critic.reward_scale",
                    reward_factor / reward_horizon(run.discount(), task.settings.env)));
  UserSettings& learner = task.settings.learner;
  learner = user_settings(given, run.world->sizes(), run.epsilon);
  learner.key = run.key();
  learner.longest_episode = run.world->facts().max_steps;
  return task;
}

LearnerCost control_ppo_cost(const ControlPpo::Settings& ppo) {
  return {1.0 * ppo.rounds * ppo.transitions() *
              (2 * ppo.epochs * work_per_pass(ppo.pair.nets[kActor]) + kWorkPerStep),
          1.0 * ppo.pair.parameters()};
}

void take_ppo(ControlOutcome& outcome, const ControlPpo::Task& task, const TrainedPpo& trained) {
  const auto& ppo = task.settings;
  outcome.steps = std::int64_t{ppo.rounds} * ppo.transitions();
  outcome.curve = curve_of(trained.curve, std::int64_t{ppo.curve_rounds} * ppo.transitions());
  take_nets(outcome, ppo.pair, trained.nets, task.scaling);
}

void take_dqn(ControlOutcome& outcome, const ControlDqn::Task& task, const TrainedDqn& trained) {
  const auto& agent = task.settings.agent;
  outcome.steps = std::int64_t{agent.steps()} * agent.envs;
  outcome.curve = curve_of(trained.curve, std::int64_t{agent.curve_steps()} * agent.envs);
  outcome.policy = unscaled(agent.net, trained.agent, task.scaling);
}

}  // namespace tacit
