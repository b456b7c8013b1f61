// The learners of the reward study, the control study and the offline study. Each is a row in
// methods.cpp.
#pragma once

#include <span>
#include <string_view>

#include "nets/optimizer.h"
#include "nets/shape.h"

namespace tacit {

enum class Learner { kVi, kDqn, kPpo, kActorCritic, kCloning, kLogs };

// Where the noise goes.
enum class Mechanism { kNone, kGradient, kQFunction, kBackup, kReward };

struct Method {
  std::string_view name;
  std::string_view description;
  Learner learner;
  Mechanism mechanism = Mechanism::kNone;
  Optimizer::Rule rule = Optimizer::Rule::kAdam;
  Activation activation = Activation::kRelu;
  double rate = 0;
  double critic_rate = 0;

  bool has_epsilon() const { return mechanism != Mechanism::kNone; }
};

std::span<const Method> methods();
// Their rates and activations are settings.
std::span<const Method> control_methods();
std::span<const Method> offline_methods();

}  // namespace tacit
