#include "host/reward/dqn.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "host/input/error.h"
#include "host/reward/world.h"

namespace tacit {
namespace {

Mlp q_net(const Method& method, const Settings& settings, int states) {
  return {states, settings.widths("dqn.hidden"), kLakeActions.size(), method.activation,
          Input::kOneHot};
}

std::vector<Trained> train_dqn(Backend& backend, std::span<const Training* const> runs,
                               const OnProgress& on_progress) {
  std::vector<LakeDqn::Task> tasks;
  tasks.reserve(runs.size());
  for (const Training* run : runs) tasks.push_back(dqn_task(*run));
  std::vector<Trained> trained;
  for (LakeDqn::Result& result : backend.run<LakeDqn>(tasks, on_progress)) {
    trained.push_back({std::move(result.policy), result.diverged});
  }
  return trained;
}

void check_dqn(const Settings& settings) {
  if (settings.integer("dqn.batch") > settings.integer("dqn.ring")) {
    throw InputError(
        settings.place({"dqn.batch", "dqn.ring"}),
        fmt::format("dqn.batch ({}) is larger than dqn.ring ({}), from which it is drawn",
                    settings.integer("dqn.batch"), settings.integer("dqn.ring")));
  }
}

double calibrate_dqn(const Settings& settings, double epsilon) {
  static Memo<std::tuple<Sampling, double, double>, double> sigmas(100'000);
  const Sampling sampling = dqn_sampling(settings);
  const double delta = settings.real("delta");
  return *sigmas.get({sampling, epsilon, delta},
                     [&] { return calibrate_sigma(sampling, epsilon, delta); });
}

// The products of the table form: forward, gradient and deltas, and with clipping the deltas
// again for each action. Noise and the optimiser are not counted.
double dqn_flops(const Method& method, const Settings& settings, int states) {
  const double passes = 3.0 + (method.is_private() ? kLakeActions.size() : 0);
  return 2 * passes * states * q_net(method, settings, states).delta_products() *
         settings.integer("dqn.updates");
}

}  // namespace

const Family kDqnFamily = {train_dqn, check_dqn, calibrate_dqn, dqn_flops};

Sampling dqn_sampling(const Settings& settings) {
  const int ring = settings.integer("dqn.ring");
  const int lifetime = divide_up(ring, settings.integer("dqn.steps_per_update"));
  return {settings.real("dqn.batch") / ring, std::min(settings.integer("dqn.updates"), lifetime)};
}

LakeDqn::Task dqn_task(const Training& run) {
  const Settings& settings = run.settings;
  const World& world = *run.world;
  LakeDqn::Settings kernel;
  kernel.key = run.key;
  kernel.sizes = world.packed.sizes;
  kernel.net = q_net(*run.method, settings, world.mdp.states());
  kernel.weights = {settings.real32("dqn.first_deviation"), settings.real32("dqn.hidden_gain"),
                    settings.real32("dqn.last_gain")};
  kernel.updates = settings.integer("dqn.updates");
  kernel.optimizer = {run.method->rule,
                      settings.is("dqn.rate", "auto") ? static_cast<float>(run.method->rate)
                                                      : settings.real32("dqn.rate"),
                      settings.is("dqn.schedule", "linear") ? kernel.updates : 0};
  if (run.method->is_private()) {
    kernel.privacy = {settings.real32("dqn.clip"), static_cast<float>(run.sigma)};
  }
  kernel.discount = static_cast<float>(world.mdp.discount());
  kernel.reward_scale = settings.real32("dqn.reward_scale");
  for (const float reward : world.packed.rewards) {
    kernel.error_scale = std::max(kernel.error_scale, std::abs(reward) * kernel.reward_scale);
  }
  // Noise alone makes Q-values large, and that is the mechanism at work, not divergence.
  const float largest_return = kernel.error_scale / (1 - kernel.discount);
  kernel.value_limit = (run.sigma > 0 ? 1e14F : kDivergenceFactor) * largest_return;
  kernel.exploration = settings.real32("dqn.exploration");
  kernel.batch = settings.integer("dqn.batch");
  kernel.ring = settings.integer("dqn.ring");
  kernel.steps_per_update = settings.integer("dqn.steps_per_update");
  kernel.episode_steps = settings.integer("dqn.episode_steps");
  kernel.target_period = settings.integer("dqn.target_period");
  return {kernel, &world.packed};
}

}  // namespace tacit
