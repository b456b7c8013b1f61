// Chooses how the shadows of check --env are trained.
#pragma once

#include "host/studies/shadows/world_shadows.h"
#include "verbs/checked_policy.h"

namespace tacit {

struct ShadowTrainer {
  std::string name;  // A method, "function" or "mix".
  bool is_own;       // It is the policy's, with its defence.
  std::vector<ShadowLearner> learners;
  ParameterValues noise;
  ParameterBounds bounds;
};

// From what the request says, and from what the policy's file records. `given` has the request's
// settings. Throws InputError.
ShadowTrainer choose_trainer(const EnvCheckRequest& request, const CheckedPolicy& policy,
                             const ControlWorld& world, const Settings& given,
                             const Context& context);

}  // namespace tacit
