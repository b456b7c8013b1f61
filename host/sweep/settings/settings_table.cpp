// The one table of settings. It drives parsing, checks, [grid] and `tacit info --settings`.
#include "host/base/error.h"
#include "host/base/limits.h"
#include "host/sweep/settings/methods.h"
#include "host/sweep/settings/settings.h"
#include "irl/attack.h"
#include "nets/poisson.h"
#include "privacy/accountant.h"

namespace tacit {
namespace {

using Type = Domain::Type;
constexpr auto kSingle = Setting::Form::kSingle;
constexpr auto kWidths = Setting::Form::kWidths;
constexpr auto kNumbers = Setting::Form::kNumbers;
constexpr auto kParameter = Setting::Form::kParameter;
constexpr auto kWorld = Setting::Form::kWorld;
constexpr auto kList = Setting::Form::kList;
constexpr auto kAxis = Setting::Form::kAxis;
constexpr auto kSeeds = Setting::Form::kSeeds;

// Kernels work in float32. Within these limits a value survives the cast, and no index overflows.
constexpr double kHuge = 1e38;

Domain boolean() { return {.type = Type::kBoolean}; }
Domain whole(double low, double high) { return {.type = Type::kInteger, .low = low, .high = high}; }
Domain real(double low, double high) { return {.type = Type::kReal, .low = low, .high = high}; }
Domain one_of(std::vector<std::string> choices) { return {.choices = std::move(choices)}; }

Domain positive(double high = kHuge) {
  return {.type = Type::kReal, .high = high, .excludes_low = true};
}

Domain below_one(Domain domain) {
  domain.excludes_high = true;
  return domain;
}

Domain or_infinite(Domain domain) {
  domain.allows_infinity = true;
  return domain;
}

Domain or_auto(Domain domain) {
  domain.allows_auto = true;
  return domain;
}

Domain seed() { return whole(0, 9e15); }
Domain width() { return whole(1, 1024); }
Domain count() { return whole(1, 1e8); }
Domain reward() { return real(-kMaxReward, kMaxReward); }
Domain schedule() { return one_of({"linear", "constant"}); }

Domain activation() { return one_of({"relu", "tanh"}); }
Domain any_number() { return real(-kHuge, kHuge); }

using SettingRows = std::vector<Setting>;

SettingRows joined(std::initializer_list<SettingRows> parts) {
  SettingRows all;
  for (const SettingRows& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

// clang-format off
// DQN in a simulator. The paper's car has defaults of its own.
SettingRows dqn_rows(bool in_car) {
  return {
    {"dqn.envs", kSingle, whole(1, 4096), in_car ? 1 : 8, "Instances that each take a step per update."},
    {"dqn.hidden", kWidths, width(), in_car ? Json{60, 60} : Json{64, 64}, "Hidden widths of the Q net."},
    {"dqn.activation", kSingle, activation(), in_car ? "relu" : "tanh", "Of the Q net."},
    {"dqn.optimizer", kSingle, one_of({"adam", "sgd"}), "adam", "Of the Q net."},
    {"dqn.loss", kSingle, one_of({"huber", "squares"}), in_car ? "huber" : "squares",
     "Summed squares, or the mean Huber loss, which plays down the rare large errors at terminations."},
    {"dqn.rate", kSingle, positive(), in_car ? 0.01 : 0.002, "The learning rate at the start."},
    {"dqn.schedule", kSingle, schedule(), "linear", "Whether the rate falls to 0."},
    {"dqn.batch", kSingle, whole(1, 65'536), 64, "Transitions per update."},
    {"dqn.ring", kSingle, whole(1, 1e7), in_car ? 50'000 : 200'000, "Transitions kept for replay."},
    {"dqn.target_period", kSingle, count(), 200, "Updates between copies of the target net."},
    {"dqn.exploration", kSingle, real(0, 1), in_car ? Json(0.9) : Json(1),
     "The chance of a random action at the start."},
    {"dqn.exploration_floor", kSingle, real(0, 1), in_car ? 0.01 : 0.02, "The least chance of a random action."},
    {"dqn.exploration_decay", kSingle, positive(1), in_car ? 0.9851 : 0.98, "The factor of one decay."},
    {"dqn.exploration_decays", kSingle, whole(in_car ? 0 : 1, 1e8), 500,
     in_car ? "Decays spread evenly over training; 0 decays once a game instead."
            : "Decays, spread evenly over training."},
  };
}

// A hider's rounds are wide and short, so that its discriminator sees many episodes. Its nets are
// narrower, so that they fit a GeForce card's shared memory with the history as further inputs.
SettingRows ppo_rows(bool hides) {
  return {
    {"ppo.steps", kSingle, whole(1, 2e9), hides ? 1'000'000 : 500'000, "Steps of the world, over all instances."},
    {"ppo.envs", kSingle, whole(1, 4096), hides ? 64 : 16, "Instances that play each round."},
    {"ppo.horizon", kSingle, whole(1, 1e5), hides ? 32 : 128, "Steps of each instance in a round."},
    {"ppo.epochs", kSingle, whole(1, 1000), 4, "Passes over a round's transitions."},
    {"ppo.minibatches", kSingle, whole(1, 1e5), 8, "Updates per pass."},
    {"ppo.hidden", kWidths, width(), hides ? Json{32, 32} : Json{64, 64}, "Hidden widths of the actor, and of the critic."},
    {"ppo.activation", kSingle, activation(), "tanh", "Of both nets."},
    {"ppo.rate", kSingle, positive(), hides ? 0.001 : 0.002, "Adam's learning rate at the start."},
    {"ppo.schedule", kSingle, schedule(), "linear", "Whether the rate falls to 0."},
    {"ppo.gae_lambda", kSingle, real(0, 1), hides ? 0.8 : 0.95, "How far an advantage looks ahead; 0 is one step."},
    {"ppo.ratio_clip", kSingle, positive(), 0.2, "How far a round may move a probability's ratio."},
    {"ppo.entropy", kSingle, real(0, 1e6), hides ? 0 : 0.01, "The weight of the entropy."},
    {"ppo.value_weight", kSingle, real(0, 1e6), 0.5, "The weight of the critic's loss."},
    {"ppo.gradient_clip", kSingle, or_infinite(positive()), 0.5, "The largest norm of a minibatch's gradient."},
  };
}

Setting hold_out_row() {
  return {"hold_out.NAME", kParameter, whole(0, 1e7), nullptr,
          "Of the world's table NAME, every other block of so many rows is kept for judging the policy."};
}

SettingRows car_rows() {
  return {
    {"reference", kSingle, one_of({"dqn", "optimal"}), "dqn",
     "The A to hide behind: a trained net, or the exact optimum on the grid."},
    {"frontier", kSingle, boolean(), false, "Also solve the exact frontier, into frontier.csv."},
    {"planner.lambdas", kList, real(0, 1e6),
     {0, 5e-5, 2e-4, 5e-4, 8e-4, 1e-3, 2e-3, 3e-3, 5e-3, 7e-3, 0.01, 0.03, 0.1},
     "The frontier's weights on the true KL."},
    {"planner.sweeps", kSingle, whole(1, 1e6), 4000, "The most sweeps of the grid, per solution."},

    {"car.force", kSingle, positive(100), 0.6, "The change of velocity that a push makes."},
    {"car.gravity", kSingle, real(0, 100), 0.75, "The pull of the slope."},
    {"car.noise_variance", kSingle, real(1e-12, 100), 0.0003, "Of the noise on the velocity."},
    {"car.steps", kSingle, whole(1, 1e5), 500, "Steps in a game."},
    {"rewards.a.speed", kSingle, reward(), 1, "A's reward per unit of speed."},
    {"rewards.a.crash", kSingle, reward(), -100, "A's reward per crash."},
    {"rewards.b.speed", kSingle, reward(), 1, "B's reward per unit of speed."},
    {"rewards.b.crash", kSingle, reward(), 0, "B's reward per crash."},
    {"rewards.b-prime.speed", kSingle, reward(), -1, "B′'s reward per unit of speed."},
    {"rewards.b-prime.crash", kSingle, reward(), 0, "B′'s reward per crash."},
    {"dqn.inputs", kSingle, one_of({"scaled", "raw"}), "scaled",
     "States scaled to [-1, 1], or the paper's raw x and v."},
  };
}

SettingRows env_rows() {
  return {
    {"env", kWorld, one_of({}), "cartpole", "A built-in world or a world's file, in place of the paper's car."},
    {"env.NAME", kParameter, any_number(), nullptr, "A parameter of the world, for every agent."},
    {"rewards.a.NAME", kParameter, any_number(), nullptr, "A parameter of the world, for A alone."},
    {"rewards.b.NAME", kParameter, any_number(), nullptr, "The same for B."},
    {"rewards.b-prime.NAME", kParameter, any_number(), nullptr, "The same for B′."},
    hold_out_row(),
    {"reference", kSingle, one_of({}), "trained",
     "The A to hide behind: trained in this world, or a file of its episodes as an eavesdropper saw them."},
    {"learner", kSingle, one_of({"auto", "dqn", "ppo"}), "auto",
     "Of every agent; auto is ppo for continuous actions or a recorded reference, and else dqn."},
    {"history", kSingle, whole(0, 64), 4,
     "Under ppo, how many recent changes of the view a hider and its discriminator see, with two running means."},
    {"eavesdropper.steps", kSingle, or_auto(whole(1, 1e5)), "auto",
     "Also judge stretches of so many steps, such as a day; auto judges only whole episodes."},
  };
}

SettingRows hiding_ppo_rows() {
  return joined({ppo_rows(true), {
    {"ppo.discount", kSingle, real(0, 1), 0.99, "Of future rewards."},
    {"ppo.discriminator_hidden", kWidths, width(), {32, 32}, "The discriminator's hidden widths."},
    {"ppo.discriminator_rate", kSingle, positive(), 0.003, "Its constant rate, with Adam."},
    {"ppo.discriminator_steps", kSingle, whole(1, 1000), 8, "Its steps after each round."},
    {"ppo.discriminator_batch", kSingle, whole(64, 4096), 256, "Examples per step, rounded up to a multiple of 64."},
  }});
}

SettingRows identity_table(bool in_car) {
  return joined({in_car ? SettingRows() : env_rows(), {
    {"agents", kAxis, one_of({"a", "b", "b-prime"}),
     in_car ? Json::array({"b", "b-prime"}) : Json::array({"b"}),
     "The agents that hide. Agent a is always trained and reported."},
    {"penalties", kAxis, one_of({"next-state", "transition", "exact"}),
     Json::array({in_car ? "next-state" : "transition"}),
     std::string("A discriminator on the next state or on the transition, or ") +
         (in_car ? "the KL in closed form." : "the world's own kl().")},
    {"lambdas", kAxis, or_auto(real(0, in_car ? kHuge : 1e6)),
     in_car ? Json("auto") : Json{0, 0.1, 0.3, 1, 3, 10},
     in_car ? "Weights of the penalty; auto is 0, 0.01, 0.1, 0.3, 1, 10 and 1e4 for a discriminator, and "
              "0, 2e-4, 5e-4, 1e-3, 3e-3, 0.01, 0.1 and 10 for exact."
            : "Weights of the penalty, in typical rewards per nat; auto is as in the car."},
    {"seeds", kSeeds, seed(), 4, "Each seed has its own trained A."},
  }, in_car ? car_rows() : SettingRows(), {
    {"dqn.discount", kSingle, real(0, 1), in_car ? 0.95 : 0.99, "Of future rewards."},
    {"dqn.updates", kSingle, count(), in_car ? 50'000 : 60'000, "Gradient steps, one per step of the instances."},
    {"dqn.reference_updates", kSingle, or_auto(count()), "auto", "A's gradient steps; auto is dqn.updates."},
  }, dqn_rows(in_car), in_car ? SettingRows() : hiding_ppo_rows(), {
    {"discriminator.hidden", kWidths, width(), {60, 32, 32}, "Its hidden widths."},
    {"discriminator.rate", kSingle, positive(), 3e-4, "Its constant rate, with Adam."},
    {"discriminator.steps", kSingle, whole(1, 20), 1, "Its steps per update: the paper's T."},
    {"discriminator.bound", kSingle, or_infinite(real(1e-6, kHuge)), 5,
     "Its output is bound · tanh(raw / bound); inf leaves it raw."},
    {"penalty.normalize", kSingle, boolean(), true, "Divide the private reward by 1 + λ."},

    {"evaluation.games", kSingle, whole(1, 1e6), in_car ? 1000 : 256, "Greedy games that measure each agent."},
    {"eavesdropper.games", kSingle, or_auto(in_car ? whole(1, 1e7) : whole(3, 1e6)), "auto",
     std::string("Games of each agent, and as many of A, that the eavesdropper gets; auto is ") +
         (in_car ? "twice evaluation.games." : "600, or fewer if they are very long.")},
    {"results.trajectories", kSingle, whole(0, 1e6), 0,
     "How many of each run's games to write out for `tacit eavesdrop`."},
    {"results.weights", kSingle, boolean(), true, "Keep the trained nets in the result folder."},
  }});
}

SettingRows reward_table() {
  return {
    {"maps", kAxis, one_of({}), Json::array({"5x5", "10x10"}),
     "Built-in maps or sizes, files and folders."},
    {"mdps", kAxis, one_of({}), Json::array(),
     "MDP files, or folders of them. Setting these alone leaves the built-in maps out."},
    {"methods", kAxis, one_of(names_of(methods())), {"dqn-dp-sgd", "dqn-dp-shoe", "dqn-dp-adam"},
     "Learners. One without privacy runs once, at ε = inf."},
    {"epsilons", kAxis, or_infinite(positive()), {0.1, 1, 10, "inf"},
     "Privacy budgets. At inf the noise is off and clipping stays."},
    {"attacks", kList, one_of(names_of(attacks())), {"lp-soft"},
     "Run on every policy. An empty list only trains."},
    {"seeds", kSeeds, seed(), 10, "Repeats of each run."},
    {"delta", kSingle, below_one(positive(1)), 1e-5, "The δ of every (ε, δ) guarantee."},
    {"sensitivity", kSingle, positive(kMaxReward), 1,
     "The L2 distance between two rewards that the unit `reward` covers."},
    {"accountant", kSingle, one_of(names_of(accountants())), "rdp",
     "What turns ε into the noise on gradients."},
    {"discount", kSingle, real(0, 1), 0.99, "Of future rewards: at most 0.99999, or 1 for a world that ends."},
    {"discounts.NAME", kParameter, real(0, 1), nullptr, "The discount of the world NAME, in place of that one."},
    {"weights.NAME", kParameter, reward(), nullptr, "The weight of an MDP file's column reward:NAME."},
    {"rename.NAME", kParameter, one_of({}), nullptr, "What the files call the column NAME."},

    {"lake.wind", kSingle, real(0, 1), 0.001, "A move slips to each side with half this chance."},
    {"lake.holes", kSingle, one_of({"end", "restart"}), "end",
     "A hole ends the episode, or sends the agent back to a start."},
    {"lake.rewards.S", kSingle, reward(), -1, "For entering a start."},
    {"lake.rewards.F", kSingle, reward(), -1, "For entering frozen ground."},
    {"lake.rewards.O", kSingle, reward(), -10, "For entering an obstacle."},
    {"lake.rewards.H", kSingle, reward(), -10, "For entering a hole."},
    {"lake.rewards.A", kSingle, reward(), 10, "For entering a prize, which does not end the episode."},
    {"lake.rewards.G", kSingle, reward(), 10, "For entering a goal."},

    {"vi.sweeps", kSingle, whole(1, 1e6), 20, "Of vi-dp-bellman. Its noise grows as their root."},

    {"dqn.hidden", kWidths, width(), {64, 16}, "Hidden widths of the Q net."},
    {"dqn.first_deviation", kSingle, real(0, kHuge), 0.1, "Of the first layer's starting weights."},
    {"dqn.hidden_gain", kSingle, real(0, kHuge), 1.41,
     "The middle layers' starting weights have this deviation over √fan-in."},
    {"dqn.last_gain", kSingle, real(0, kHuge), 0.5, "The same for the last layer."},
    {"dqn.rate", kSingle, or_auto(positive()), "auto",
     "The learning rate at the start; auto is 1.5 for SGD and 0.005 for Adam."},
    {"dqn.schedule", kSingle, schedule(), "linear", "Whether the rate falls to 0."},
    {"dqn.clip", kSingle, real(1e-12, 1e12), 1, "The largest norm of one example's gradient."},
    {"dqn.reward_scale", kSingle, positive(kMaxReward), 0.1, "Multiplies rewards in training."},
    {"dqn.updates", kSingle, count(), 4000, "Gradient steps."},
    {"dqn.batch", kSingle, whole(1, 1e6), 128, "The expected size of a Poisson batch."},
    {"dqn.ring", kSingle, whole(1, kMaxPoissonRecords), 5000,
     "Transitions kept for replay; random play fills it first."},
    {"dqn.steps_per_update", kSingle, whole(1, 1e6), 10, "New transitions per update."},
    {"dqn.episode_steps", kSingle, count(), 50, "A training episode is cut short after these."},
    {"dqn.exploration", kSingle, real(0, 1), 0.3, "The chance of a random action."},
    {"dqn.target_period", kSingle, count(), 30, "Updates between copies of the target net."},
    {"dqn.fn_beta", kSingle, positive(1e3), 1,
     "dqn-dp-fn's noise has the correlation exp(−β) between one state's number and the next."},
    {"dqn.fn_updates", kSingle, or_auto(count()), "auto",
     "dqn-dp-fn's gradient steps; auto is dqn.updates."},

    {"ppo.hidden", kWidths, width(), {64, 16}, "Hidden widths of the actor, and of the critic."},
    {"ppo.first_deviation", kSingle, real(0, kHuge), 0.1, "Of the first layer's starting weights."},
    {"ppo.hidden_gain", kSingle, real(0, kHuge), 1.41,
     "The middle layers' starting weights have this deviation over √fan-in."},
    {"ppo.last_gain", kSingle, real(0, kHuge), 0.5, "The same for the actor's last layer."},
    {"ppo.critic_last_gain", kSingle, real(0, kHuge), 1, "The same for the critic's."},
    {"ppo.rate", kSingle, or_auto(positive()), "auto",
     "The actor's learning rate at the start; auto is 4 for SGD and 0.005 for Adam."},
    {"ppo.critic_rate", kSingle, or_auto(positive()), "auto",
     "The critic's; auto is 0.5 for SGD and 0.01 for Adam."},
    {"ppo.schedule", kSingle, schedule(), "linear", "Whether the rates fall to 0."},
    {"ppo.clip", kSingle, real(1e-12, 1e12), 1, "The largest norm of one example's gradient, per net."},
    {"ppo.noise", kSingle, one_of({"both", "actor"}), "both",
     "Which nets are clipped and noised. The paper's actor-only form has the unit `none`."},
    {"ppo.reward_scale", kSingle, positive(kMaxReward), 0.1, "Multiplies rewards in training."},
    {"ppo.rounds", kSingle, count(), 400, "Each plays new transitions, and learns from those alone."},
    {"ppo.round_steps", kSingle, whole(1, kMaxPoissonRecords), 1024, "Transitions per round."},
    {"ppo.envs", kSingle, whole(1, 1e6), 128, "Agents that share a round's steps."},
    {"ppo.episode_steps", kSingle, count(), 2, "A training episode is cut short after these."},
    {"ppo.updates_per_round", kSingle, whole(1, 1e4), 8, "Gradient steps of each net."},
    {"ppo.batch", kSingle, whole(1, 1e6), 256, "The expected size of a Poisson batch."},
    {"ppo.ratio_clip", kSingle, positive(), 0.2, "How far a round may move a probability's ratio."},
    {"ppo.entropy", kSingle, real(0, 1e6), 0.05, "The weight of the entropy, inside the clipping."},
    {"ppo.gae_lambda", kSingle, real(0, 1), 0,
     "0 gives one-step advantages. More mixes transitions, and makes the unit `none`."},
    {"ppo.normalize_advantages", kSingle, boolean(), false,
     "Over each round. It mixes transitions, and makes the unit `none`."},

    {"attack.discount", kSingle, or_auto(real(0, 0.99999)), "auto",
     "The discount that the attacker assumes; auto is the true one."},
    {"attack.prior_deviation", kSingle, real(1e-3, 1e3), 3, "Of maxent's prior on each reward. That on a named part's largest pay is ten times as wide."},
    {"attack.l1_weight", kSingle, real(0, 1e9), 0.1, "The LP's price on the size of the reward."},
    {"attack.shuffles", kSingle, whole(1, 1e5), 20, "Shuffled rewards behind the chance level."},
    {"evaluation.episodes", kSingle, whole(1, 1e7), 128, "Episodes behind test_return."},
    {"evaluation.steps", kSingle, whole(1, 1e6), 200, "The longest of those episodes."},
    {"evaluation.tolerance", kSingle, real(0, kHuge), 0.1,
     "An action counts as optimal within this much of the best value."},
    {"results.weights", kSingle, boolean(), true, "Keep the trained nets in the result folder."},
  };
}

SettingRows control_table() {
  return joined({{
    {"envs", kAxis, one_of({}), {"cartpole", "acrobot", "mountain-car"}, "Built-in worlds, and worlds' files."},
    {"methods", kAxis, one_of(names_of(control_methods())), names_of(control_methods()),
     "Learners. One without privacy runs once, at ε = inf."},
    {"epsilons", kAxis, or_infinite(positive()), {0.2, 1, "inf"}, "Privacy budgets. At inf the noise is off."},
    {"seeds", kSeeds, seed(), 8, "Repeats of each run."},
    {"delta", kSingle, below_one(positive(1)), 1e-5, "The δ of every (ε, δ) guarantee."},
    {"discount", kSingle, or_auto(real(0, 1)), "auto",
     "Of future rewards; auto is 0.99, or 0.95 for an actor-critic with continuous actions."},
    {"env.NAME", kParameter, any_number(), nullptr, "A parameter of each world that has it."},
    hold_out_row(),
    {"dqn.steps", kSingle, whole(1, 2e9), 500'000, "Steps of the world, over all instances."},
  }, dqn_rows(false), ppo_rows(false), {
    {"actor_critic.users", kSingle, count(), 4096, "Each plays one episode, which is used once."},
    {"actor_critic.batch", kSingle, whole(1, 4096), 32, "Users per update."},
    {"actor_critic.hidden", kWidths, width(), {32}, "Hidden widths of the actor, and of the critic."},
    {"actor_critic.activation", kSingle, activation(), "tanh", "Of both nets."},
    {"actor_critic.rate", kSingle, or_auto(positive()), "auto",
     "The actor's rate of SGD at the start, which falls to 0; auto is 0.3, or 1 for continuous actions."},
    {"actor_critic.critic_rate", kSingle, or_auto(positive()), "auto",
     "The same for the critic; auto is 0.1, or 0.5."},
    {"actor_critic.gae_lambda", kSingle, or_auto(real(0, 1)), "auto",
     "How far an advantage looks ahead in its episode; auto is 0.98, or 0.9 for continuous actions."},
    {"actor_critic.noise_correlation", kSingle, real(0, 0.9999), 0.9,
     "The share of an update's noise that the next takes back; 0 is independent noise."},
    {"actor_critic.scales", kNumbers, real(1e-30, 1e30), Json::array(),
     "A public, typical size for each observation. Without any, the world's kScales, or else 1."},
    {"actor_critic.reward_scale", kSingle, or_auto(real(1e-30, 1e30)), "auto",
     "A public factor on rewards; auto is 1 − discount, or 1 over the longest episode if that is more."},
    {"actor_critic.scaling", kSingle, one_of({"auto", "public", "measured"}), "auto",
     "The two settings above, or what random play shows, which voids the guarantee; auto is public "
     "for actor-critic-dp and wherever there are scales."},

    {"evaluation.episodes", kSingle, whole(1, 1e6), 256, "Greedy episodes behind the return."},
    {"results.weights", kSingle, boolean(), true, "Keep the trained nets in the result folder."},
  }});
}

SettingRows offline_table() {
  return {
    {"logs", kWorld, one_of({}), "", "A public log with features. Without one, a log is played in env."},
    {"features", kList, one_of({}), Json::array(), "That log's columns; without any, obs_0, obs_1 and so on."},
    {"user", kSingle, one_of({}), "", "Its column that names the person, or row, where none plainly does."},
    {"rename.NAME", kParameter, one_of({}), nullptr, "What it calls the column NAME."},
    {"env", kWorld, one_of({}), "", "A built-in world or a world's file, in which the policies are scored."},
    {"env.NAME", kParameter, any_number(), nullptr, "A parameter of the world."},
    {"behaviour.steps", kSingle, whole(0, 2e9), 0, "Steps of PPO behind the policy of a played log; 0 is random play."},
    {"behaviour.random", kSingle, real(0, 1), 0.4, "The share of that policy's actions that are random."},
    {"methods", kAxis, one_of(names_of(offline_methods())), names_of(offline_methods()),
     "Learners. One without privacy runs once, at ε = inf."},
    {"epsilons", kAxis, or_infinite(positive()), {0.3, 1, "inf"}, "Privacy budgets. At inf the noise is off."},
    {"users", kAxis, or_auto(whole(1, 1e7)), Json::array({"auto"}),
     "How many of the log's users a run gets; auto is all, and a played log then has 10,000."},
    {"seeds", kSeeds, seed(), 4, "Repeats of each run."},
    {"delta", kSingle, below_one(positive(1)), 1e-5, "The δ of every (ε, δ) guarantee."},
    {"discount", kSingle, or_auto(real(0, 1)), "auto", "Of planning; auto is from 0.95 to 0.99, by the length of episodes."},

    {"fit.steps", kSingle, or_auto(whole(1, 1e5)), "auto", "Of DP-SGD; auto is 200 for a bandit, and 500 for a model."},
    {"fit.batch", kSingle, or_auto(whole(16, 1e6)), "auto",
     "The users that a step expects; auto is a twentieth, up to 2,400, for a bandit, and 192 for a model."},
    {"fit.rate", kSingle, or_auto(positive(10)), "auto", "Adam's rate at the start; auto is 0.005 for a bandit, and 0.02 for a model."},
    {"fit.width", kSingle, whole(1, 256), 32, "Of the fitted nets' hidden layers."},
    {"plan.steps", kSingle, whole(1, 2e9), 1'000'000, "Steps of PPO in the model."},
    {"plan.length", kSingle, whole(1, 1e5), 25, "An episode in the model is cut after so many steps."},
    {"plan.hidden", kWidths, width(), {32, 32}, "Hidden widths of the policy, and of its critic."},
    {"plan.rate", kSingle, positive(10), 0.003, "Adam's rate at the start."},
    {"plan.caution", kSingle, real(0, 1e6), 1, "The price of features that are unlike the log's, in typical rewards."},

    {"cloning.steps", kSingle, whole(1, 1e7), 1000, "Gradient steps."},
    {"cloning.batch", kSingle, or_auto(whole(1, 1e6)), "auto", "The users that a step expects; auto is enough for 256 rows."},
    {"cloning.hidden", kWidths, width(), {64, 64}, "Hidden widths."},
    {"cloning.rate", kSingle, positive(10), 0.005, "Adam's rate at the start."},

    {"evaluation.episodes", kSingle, whole(1, 1e6), 256, "Greedy episodes behind the return."},
    {"results.weights", kSingle, boolean(), true, "Keep the policies in the result folder."},
  };
}
// clang-format on

}  // namespace

const std::vector<Setting>& settings_table(StudyKind kind) {
  static const SettingRows tables[] = {identity_table(true), reward_table(), control_table(),
                                       identity_table(false), offline_table()};
  return tables[static_cast<int>(kind)];
}

}  // namespace tacit
