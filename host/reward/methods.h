// The learners of the reward study. Each is a row of the table in methods.cpp.
#pragma once

#include <memory>
#include <span>

#include "core/random.h"
#include "envs/mdp.h"
#include "host/accounting/accountant.h"
#include "host/results/tensors.h"
#include "host/study/settings.h"
#include "kernels/launch/backend.h"
#include "nets/optimizer.h"
#include "nets/shape.h"

namespace tacit {

struct World;
struct Method;

// One run, ready to train.
struct Training {
  std::shared_ptr<const World> world;
  const Method* method;
  Settings settings;
  double epsilon;
  double sigma;
  Key key;
};

struct Trained {
  Policy policy;
  bool diverged = false;
  std::vector<double> q_values = {};  // [state][action], in the reward's units. PPO has none.
  std::vector<Tensor> weights = {};
};

// The counts of one run.
struct Cost {
  double updates = 0;
  double env_steps = 0;
  double flops = 0;
  double weights = 0;
};

// What methods that share a kernel have in common. Their runs share launches.
struct Family {
  std::vector<Trained> (*train)(Backend&, std::span<const Training* const>, const OnProgress&);
  // Throws InputError for settings that do not fit together.
  void (*check)(const Settings&);
  Cost (*cost)(const Method&, const Settings&, int states, int actions);
  // The bytes that a run holds on the backend.
  std::size_t (*memory)(const Training&);
  bool has_q_values = true;
  // How often a record is sampled, where there is noise on gradients.
  Sampling (*sampling)(const Settings&) = nullptr;
  // What in these settings voids the guarantee, if anything does.
  std::string (*voided_by)(const Settings&) = nullptr;
};

// Where the noise goes.
enum class Mechanism { kNone, kGradient, kQFunction, kBackup, kReward };

struct Method {
  std::string_view name;
  std::string_view description;
  const Family* family;
  Mechanism mechanism = Mechanism::kNone;
  Optimizer::Rule rule = Optimizer::Rule::kAdam;
  Activation activation = Activation::kRelu;
  double rate = 0;
  double critic_rate = 0;

  bool has_epsilon() const { return mechanism != Mechanism::kNone; }
};

std::span<const Method> methods();

}  // namespace tacit
