// The dqn.* settings that mean the same in the paper's car and in any other world.
#pragma once

#include <algorithm>
#include <cmath>

#include "host/sweep/settings/settings.h"
#include "kernels/dense/dqn_settings.h"

namespace tacit {

template <class Env>
AgentSettings<Env> dqn_agent(const Settings& settings, Key key, const Env& env, int episode_steps,
                             float discount, int updates) {
  AgentSettings<Env> agent;
  agent.key = key;
  agent.env = env;
  agent.episode_steps = episode_steps;
  agent.net = Mlp(sizes_of(env).observations, settings.widths("dqn.hidden"), sizes_of(env).actions,
                  settings.activation("dqn.activation"));
  agent.optimizer = {
      settings.is("dqn.optimizer", "sgd") ? Optimizer::Rule::kSgd : Optimizer::Rule::kAdam,
      settings.real32("dqn.rate"), settings.is("dqn.schedule", "linear") ? updates : 0};
  agent.loss = settings.is("dqn.loss", "squares") ? QLoss::kSummedSquares : QLoss::kMeanHuber;
  const int decays = settings.integer("dqn.exploration_decays");
  agent.exploration = {
      settings.real32("dqn.exploration"), settings.real32("dqn.exploration_floor"),
      static_cast<float>(std::log(settings.real("dqn.exploration_decay")) * std::max(decays, 1)),
      decays == 0};
  agent.discount = discount;
  agent.envs = settings.integer("dqn.envs");
  agent.updates = updates;
  agent.batch = settings.integer("dqn.batch");
  agent.ring = settings.integer("dqn.ring");
  agent.target_period = settings.integer("dqn.target_period");
  return agent;
}

}  // namespace tacit
