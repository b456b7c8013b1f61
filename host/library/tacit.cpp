#include "tacit/tacit.h"

#include <algorithm>

#include <fmt/format.h>

#include "host/cli/common.h"
#include "host/input/error.h"
#include "host/reward/leak.h"
#include "host/reward/training.h"

namespace tacit {
namespace {

WorldFlags flags_of(const Problem& problem) {
  if (problem.map.empty() == problem.mdp.empty())
    throw InputError("Problem", "give either map or mdp");
  WorldFlags flags{};
  (problem.map.empty() ? flags.mdp : flags.map) = problem.map + problem.mdp;
  flags.overrides = problem.settings;
  return flags;
}

// Unlike a command, a library says nothing of its choice.
std::unique_ptr<Backend> backend_of(const Problem& problem) {
  if (problem.backend == "cpu") return make_cpu_backend();
  if (problem.backend == "cuda") return make_cuda_backend();
  if (problem.backend != "auto") {
    throw InputError("Problem", unknown("backend", problem.backend, {"auto", "cpu", "cuda"}));
  }
  try {
    return make_cuda_backend();
  } catch (const NoGpu&) {
    return make_cpu_backend();
  }
}

}  // namespace

TrainedPolicy train_policy(const Problem& problem, const std::string& method, double epsilon,
                           std::int64_t seed) {
  const WorldFlags flags = flags_of(problem);
  const Settings settings = world_settings(flags);
  const auto world = load_world(flags, settings);
  const Training run = plan_training(world, find_named(methods(), method, "method", "train_policy"),
                                     settings, parse_epsilon(fmt::format("{}", epsilon)),
                                     parse_seed(std::to_string(seed)), "epsilon");
  Progress unseen("", 0, 0);
  Played played = train_and_play(*backend_of(problem), {&run, 1}, unseen).front();
  if (played.trained.diverged)
    throw std::runtime_error("training diverged; try a lower learning rate");
  const Json cells = training_cells(run, played);
  const std::size_t states = world->names.states.size();
  Trained& trained = played.trained;
  trained.policy.resize(states);
  trained.q_values.resize(std::min(trained.q_values.size(), states * world->mdp.actions()));
  return {trained.policy,
          trained.q_values,
          to_double(cells["return"]),
          to_double(cells["normalized_return"]),
          run.sigma,
          to_text(cells["privacy_unit"])};
}

AttackReport attack_policy(const Problem& problem, const std::vector<int>& actions,
                           const std::string& attack) {
  const WorldFlags flags = flags_of(problem);
  const Settings settings = attack_settings(flags);
  const auto world = load_world(flags, settings);
  const std::size_t states = world->names.states.size();
  const auto is_action = [&](int action) { return action >= 0 && action < world->mdp.actions(); };
  if (actions.size() != states || !std::all_of(actions.begin(), actions.end(), is_action)) {
    throw InputError("attack_policy",
                     fmt::format("it needs an action from 0 to {} for each of {} states",
                                 world->mdp.actions() - 1, states));
  }
  const Attack& chosen = find_named(attacks(), attack, "attack", "attack_policy");
  if (chosen.sees == Attack::Sees::kQValues)
    throw InputError("attack_policy", "it has no Q-values to attack");
  Observation seen{actions};
  seen.policy.resize(world->mdp.states(), 0);
  const int threads = thread_count({"", problem.threads});
  const Leak leak = measure_leak(*world, chosen, seen, settings, threads);
  if (leak.recovery->failed())
    throw std::runtime_error("the attack failed: " + leak.recovery->failure);
  std::vector<double> reward = leak.recovery->reward;
  reward.resize(states);
  return {reward,
          leak.recovery->degenerate(),
          to_double(leak.cells["correlation"]),
          to_double(leak.cells["chance_correlation"]),
          leak_p_value(*world, chosen, leak, settings, threads),
          to_double(leak.cells["starc"])};
}

}  // namespace tacit
