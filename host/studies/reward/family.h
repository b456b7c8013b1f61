// What the methods that share a kernel have in common. Their runs share launches.
#pragma once

#include <memory>

#include "core/random.h"
#include "envs/finite/mdp.h"
#include "host/sweep/results/tensors.h"
#include "host/sweep/settings/methods.h"
#include "host/sweep/settings/settings.h"
#include "kernels/launch/backend.h"
#include "privacy/accountant.h"

namespace tacit {

struct FiniteWorld;

// One run, ready to train.
struct Training {
  std::shared_ptr<const FiniteWorld> world;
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

const Family& family_of(const Method& method);

}  // namespace tacit
