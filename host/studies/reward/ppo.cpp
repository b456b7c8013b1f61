#include "host/studies/reward/ppo.h"

#include <numbers>

#include "host/studies/reward/table_nets.h"

namespace tacit {
namespace {

std::vector<Trained> train_ppo(Backend& backend, std::span<const Training* const> runs,
                               const OnProgress& on_progress) {
  std::vector<TabularPpo::Task> tasks;
  tasks.reserve(runs.size());
  for (const Training* run : runs) tasks.push_back(ppo_task(*run));
  std::vector<Trained> all;
  for (TabularPpo::Result& result : backend.run<TabularPpo>(tasks, on_progress)) {
    const auto& parts = tasks[all.size()].settings.parts;
    Trained& trained = all.emplace_back(Trained{std::move(result.policy), result.diverged});
    add_net(trained.weights, "actor", parts[TabularPpo::kActor].net, result.actor);
    add_net(trained.weights, "critic", parts[TabularPpo::kCritic].net, result.critic);
    add_mask(trained.weights, *runs[all.size() - 1]->world);
  }
  return all;
}

void check_ppo(const Settings& settings) {
  check_batch(settings, "ppo.batch", "ppo.round_steps");
  if (settings.real("ppo.rounds") * settings.real("ppo.updates_per_round") > 1e9) {
    throw InputError(settings.place({"ppo.rounds", "ppo.updates_per_round"}),
                     "ppo.rounds times ppo.updates_per_round is at most a billion");
  }
}

std::string ppo_voided_by(const Settings& settings) {
  if (settings.is("ppo.noise", "actor")) return "the critic learns from the rewards without noise";
  if (settings.real("ppo.gae_lambda") > 0) return "ppo.gae_lambda mixes transitions";
  if (settings.flag("ppo.normalize_advantages"))
    return "ppo.normalize_advantages mixes transitions";
  return {};
}

// As for DQN. The actor's norms take a pass per action and one for the entropy.
Cost ppo_cost(const Method& method, const Settings& settings, int states, int actions) {
  const bool clips = method.has_epsilon();
  const Mlp actor = table_net(method, settings, "ppo", states, actions);
  const Mlp critic = table_net(method, settings, "ppo", states, 1);
  const double products =
      (3 + (clips ? actions + 1 : 0)) * actor.delta_products() +
      (clips && settings.is("ppo.noise", "both") ? 4 : 3) * critic.delta_products();
  const double rounds = settings.real("ppo.rounds");
  const double updates = rounds * settings.real("ppo.updates_per_round");
  return {updates, rounds * settings.real("ppo.round_steps"), 2 * states * products * updates,
          1.0 * actor.parameters + critic.parameters};
}

}  // namespace

constexpr Family kPpoFamily = {
    .train = train_ppo,
    .check = check_ppo,
    .cost = ppo_cost,
    .memory = [](const Training& run) { return job_bytes<TabularPpo>(ppo_task(run).settings); },
    .has_q_values = false,
    .sampling = ppo_sampling,
    .voided_by = ppo_voided_by};

Sampling ppo_sampling(const Settings& settings) {
  return {settings.real("ppo.batch") / settings.real("ppo.round_steps"),
          settings.integer("ppo.updates_per_round")};
}

TabularPpo::Task ppo_task(const Training& run) {
  const Settings& settings = run.settings;
  const Method& method = *run.method;
  const FiniteWorld& world = *run.world;
  TabularPpo::Settings kernel;
  kernel.key = run.key;
  kernel.sizes = world.packed.sizes;
  kernel.rounds = settings.integer("ppo.rounds");
  kernel.updates_per_round = settings.integer("ppo.updates_per_round");
  kernel.batch = settings.integer("ppo.batch");
  kernel.ratio_clip = settings.real32("ppo.ratio_clip");
  kernel.entropy_weight = settings.real32("ppo.entropy");
  const int steps = settings.integer("ppo.round_steps");
  kernel.round = {steps,
                  std::min(settings.integer("ppo.envs"), steps),
                  settings.integer("ppo.episode_steps"),
                  static_cast<float>(world.mdp.discount()),
                  settings.real32("ppo.reward_scale"),
                  settings.real32("ppo.gae_lambda"),
                  settings.flag("ppo.normalize_advantages")};
  const ValueScales scales(run, kernel.round.reward_scale);
  kernel.error_scale = scales.error;
  kernel.value_limit = scales.limit;

  const int decay =
      settings.is("ppo.schedule", "linear") ? kernel.rounds * kernel.updates_per_round : 0;
  const auto make_part = [&](int outputs, double rate) {
    return TabularPpo::Part{table_net(method, settings, "ppo", world.mdp.states(), outputs),
                            starting_weights(settings, "ppo"),
                            {method.rule, static_cast<float>(rate), decay},
                            {}};
  };
  TabularPpo::Part& actor = kernel.parts[TabularPpo::kActor];
  TabularPpo::Part& critic = kernel.parts[TabularPpo::kCritic];
  actor = make_part(world.mdp.actions(), settings.real_or("ppo.rate", method.rate));
  critic = make_part(1, settings.real_or("ppo.critic_rate", method.critic_rate));
  critic.weights.last_gain = settings.real32("ppo.critic_last_gain");
  if (method.has_epsilon()) {
    // A record moves both gradients, and so the pair by sqrt(2) clip norms.
    const bool both = settings.is("ppo.noise", "both");
    actor.privacy = {settings.real32("ppo.clip"),
                     static_cast<float>(run.sigma * (both ? std::numbers::sqrt2 : 1))};
    if (both) critic.privacy = actor.privacy;
  }
  return {kernel, &mdp_to_learn(run)};
}

}  // namespace tacit
