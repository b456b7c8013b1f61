// The dense kernels in the classic control worlds. A user's world has the same settings and
// layouts, so the host runs it through these too, with the code that kTemplate compiles to.
#pragma once

#include "envs/acrobot.h"
#include "envs/cartpole.h"
#include "envs/mountain_car.h"
#include "envs/pendulum.h"
#include "kernels/dense/actor_critic.h"
#include "kernels/dense/dqn.h"
#include "kernels/dense/hiding_ppo.h"
#include "kernels/dense/recording.h"
#include "kernels/dense/rollout.h"
#include "kernels/dense/steps.h"

namespace tacit {

using ControlEnv = OneOf<CartPole, Acrobot, MountainCar, Pendulum, ContinuousCar>;

struct ControlDqn : Dqn<ControlEnv> {
  static constexpr const char* kName = "control-dqn";
  static constexpr KernelTemplate kTemplate{"kernels/dense/dqn.h", "Dqn<Env>"};
};

struct ControlPpdqn : Dqn<ControlEnv, DiscriminatorPenalty> {
  static constexpr const char* kName = "control-ppdqn";
  static constexpr KernelTemplate kTemplate{"kernels/dense/dqn.h",
                                            "Dqn<Env, DiscriminatorPenalty>"};
};

// None of these worlds has an exact KL, so this one is compiled for users' worlds alone.
struct ControlExact : Dqn<ControlEnv, ExactPenalty> {
  static constexpr const char* kName = "control-exact";
  static constexpr KernelTemplate kTemplate{"kernels/dense/dqn.h", "Dqn<Env, ExactPenalty>"};
};

struct ControlPpo : Ppo<ControlEnv> {
  static constexpr const char* kName = "control-ppo";
  static constexpr KernelTemplate kTemplate{"kernels/dense/ppo.h", "Ppo<Env>"};
};

struct ControlHidingPpo : HidingPpo<ControlEnv> {
  static constexpr const char* kName = "control-hiding-ppo";
  static constexpr KernelTemplate kTemplate{"kernels/dense/hiding_ppo.h", "HidingPpo<Env>"};
};

struct ControlActorCritic : ActorCritic<ControlEnv> {
  static constexpr const char* kName = "control-actor-critic";
  static constexpr KernelTemplate kTemplate{"kernels/dense/actor_critic.h", "ActorCritic<Env>"};
};

struct ControlRollout : Rollout<ControlEnv> {
  static constexpr const char* kName = "control-rollout";
  static constexpr KernelTemplate kTemplate{"kernels/dense/rollout.h", "Rollout<Env>"};
};

struct ControlRecording : Recorder<ControlEnv> {
  static constexpr const char* kName = "control-recording";
  static constexpr KernelTemplate kTemplate{"kernels/dense/recording.h", "Recorder<Env>"};
};

// These two time a world's steps alone, and so know its type.
struct CartPoleSteps : Steps<CartPole> {
  static constexpr const char* kName = "cartpole-steps";
};

struct AcrobotSteps : Steps<Acrobot> {
  static constexpr const char* kName = "acrobot-steps";
};

}  // namespace tacit
