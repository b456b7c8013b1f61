#include "host/studies/reward/dqn.h"

#include "host/studies/reward/table_nets.h"

namespace tacit {
namespace {

int dqn_updates(const Method& method, const Settings& settings) {
  const double updates = settings.real("dqn.updates");
  return static_cast<int>(method.mechanism == Mechanism::kQFunction
                              ? settings.real_or("dqn.fn_updates", updates)
                              : updates);
}

std::vector<Trained> train_dqn(Backend& backend, std::span<const Training* const> runs,
                               const OnProgress& on_progress) {
  std::vector<TabularDqn::Task> tasks;
  tasks.reserve(runs.size());
  for (const Training* run : runs) tasks.push_back(dqn_task(*run));
  std::vector<Trained> all;
  for (TabularDqn::Result& result : backend.run<TabularDqn>(tasks, on_progress)) {
    const TabularDqn::Settings& kernel = tasks[all.size()].settings;
    const FiniteWorld& world = *runs[all.size()]->world;
    const CentredRewards* centred = centred_for(*runs[all.size()]);
    Trained& trained = all.emplace_back(Trained{std::move(result.policy), result.diverged});
    for (const double value : result.q_values) {
      const std::size_t state = trained.q_values.size() / world.mdp.actions();
      trained.q_values.push_back(value / kernel.reward_scale +
                                 (centred == nullptr ? 0 : centred->worths[state]));
    }
    trained.q_values = with_gaps_barred(world.mdp, std::move(trained.q_values));
    add_net(trained.weights, "q", kernel.net, result.parameters);
    add_mask(trained.weights, world);
    if (kernel.functional_noise.is_on()) {
      trained.weights.push_back(
          {"q.noise", {kernel.sizes.states, kernel.sizes.actions}, std::move(result.noise)});
    }
  }
  return all;
}

// The products of the table form: forward, gradient and deltas. The gradient norms, whose number
// depends on the batch, are not counted, nor are noise and the optimiser.
Cost dqn_cost(const Method& method, const Settings& settings, int states, int actions) {
  constexpr double kPasses = 3;
  const double updates = dqn_updates(method, settings);
  const Mlp net = table_net(method, settings, "dqn", states, actions);
  return {updates, settings.real("dqn.ring") + updates * settings.real("dqn.steps_per_update"),
          2 * kPasses * states * net.delta_products() * updates, 1.0 * net.parameters};
}

}  // namespace

constexpr Family kDqnFamily = {
    .train = train_dqn,
    .check = [](const Settings& settings) { check_batch(settings, "dqn.batch", "dqn.ring"); },
    .cost = dqn_cost,
    .memory = [](const Training& run) { return job_bytes<TabularDqn>(dqn_task(run).settings); },
    .sampling = dqn_sampling};

Sampling dqn_sampling(const Settings& settings) {
  const int ring = settings.integer("dqn.ring");
  const int lifetime = divide_up(ring, settings.integer("dqn.steps_per_update"));
  return {settings.real("dqn.batch") / ring, std::min(settings.integer("dqn.updates"), lifetime)};
}

TabularDqn::Task dqn_task(const Training& run) {
  const Settings& settings = run.settings;
  const Method& method = *run.method;
  const FiniteWorld& world = *run.world;
  TabularDqn::Settings kernel;
  kernel.key = run.key;
  kernel.sizes = world.packed.sizes;
  kernel.net = table_net(method, settings, "dqn", world.mdp.states(), world.mdp.actions());
  kernel.weights = starting_weights(settings, "dqn");
  kernel.updates = dqn_updates(method, settings);
  kernel.optimizer = {method.rule, static_cast<float>(settings.real_or("dqn.rate", method.rate)),
                      settings.is("dqn.schedule", "linear") ? kernel.updates : 0};
  kernel.discount = static_cast<float>(world.mdp.discount());
  kernel.reward_scale = settings.real32("dqn.reward_scale");
  const ValueScales scales(run, kernel.reward_scale);
  kernel.error_scale = scales.error;
  kernel.value_limit = scales.limit;
  const auto sigma = static_cast<float>(run.sigma);
  if (method.mechanism == Mechanism::kGradient)
    kernel.privacy = {settings.real32("dqn.clip"), sigma};
  if (method.mechanism == Mechanism::kQFunction) {
    // Sigma is in the reward's units, and the net's Q-values are scaled.
    kernel.functional_noise = {sigma * kernel.reward_scale, settings.real32("dqn.fn_beta")};
    kernel.error_scale += kernel.functional_noise.deviation;
  }
  kernel.exploration = settings.real32("dqn.exploration");
  kernel.batch = settings.integer("dqn.batch");
  kernel.ring = settings.integer("dqn.ring");
  kernel.steps_per_update = settings.integer("dqn.steps_per_update");
  kernel.episode_steps = settings.integer("dqn.episode_steps");
  kernel.target_period = settings.integer("dqn.target_period");
  return {kernel, &mdp_to_learn(run)};
}

}  // namespace tacit
