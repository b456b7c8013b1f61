#include "host/studies/reward/training.h"

#include <algorithm>

#include "core/key.h"
#include "host/studies/reward/dqn.h"
#include "host/studies/reward/guarantee.h"
#include "host/studies/reward/ppo.h"
#include "host/studies/reward/vi.h"
#include "kernels/tabular/rollout.h"

namespace tacit {
namespace {

TabularRollout::Task rollout_of(const FiniteWorld& world, const Settings& settings, Key key,
                                const Policy& policy) {
  return {{key, world.packed.sizes, settings.integer("evaluation.episodes"),
           settings.integer("evaluation.steps"), static_cast<float>(world.mdp.discount())},
          &world.packed,
          policy};
}

}  // namespace

const Family& family_of(const Method& method) {
  if (method.learner == Learner::kVi) return kViFamily;
  if (method.learner == Learner::kDqn) return kDqnFamily;
  if (method.learner == Learner::kPpo) return kPpoFamily;
  throw std::logic_error(std::string(method.name) + " has no Family");
}

Key run_key(std::int64_t seed, const FiniteWorld& world, std::string_view method, double epsilon) {
  return KeyHasher().add_integer(seed).add_key(world.key).add_text(method).add_real(epsilon).key();
}

Training plan_training(std::shared_ptr<const FiniteWorld> world, const Method& method,
                       Settings settings, double epsilon, std::int64_t seed,
                       const std::string& place) {
  const double multiplier = noise_multiplier(method, settings, epsilon, place);
  const double sigma = multiplier > 0 ? multiplier * noise_scale(method, settings, *world) : 0;
  const Key key = run_key(seed, *world, method.name, epsilon);
  return {std::move(world), &method, std::move(settings), epsilon, sigma, key};
}

double training_work(const Method& method, const Settings& settings, const WorldSource& source) {
  const Cost cost = family_of(method).cost(method, settings, source.states(), source.actions());
  // A step of an environment takes about as long as this many operations of a layer.
  return 1 + cost.flops + 500 * cost.env_steps;
}

std::vector<Trained> train_runs(Backend& backend, std::span<const Training> runs,
                                Progress& progress) {
  std::vector<Trained> all(runs.size());
  std::vector<const Family*> families;
  for (const Training& run : runs) {
    const Family* family = &family_of(*run.method);
    if (std::count(families.begin(), families.end(), family) == 0) families.push_back(family);
  }
  for (const Family* family : families) {
    std::vector<const Training*> members;
    double work = 0;
    for (const Training& run : runs) {
      if (&family_of(*run.method) != family) continue;
      members.push_back(&run);
      work += training_work(*run.method, run.settings, run.world->source);
    }
    const double mean_work = work / static_cast<double>(members.size());
    std::vector<Trained> trained =
        family->train(backend, members, [&](double tasks) { progress.advance(tasks * mean_work); });
    for (std::size_t i = 0; i < members.size(); ++i) {
      all[members[i] - runs.data()] = std::move(trained[i]);
    }
  }
  return all;
}

std::vector<Played> train_and_play(Backend& backend, std::span<const Training> runs,
                                   Progress& progress) {
  std::vector<Trained> trained = train_runs(backend, runs, progress);
  std::vector<TabularRollout::Task> rollouts;
  for (const Training& run : runs)
    rollouts.push_back(
        rollout_of(*run.world, run.settings, run.key, trained[rollouts.size()].policy));
  std::vector<Played> played;
  for (const double sampled :
       backend.run<TabularRollout>(rollouts, [&](double /*tasks*/) { progress.advance(0); })) {
    played.push_back({std::move(trained[played.size()]), sampled});
  }
  return played;
}

double play_policy(Backend& backend, const FiniteWorld& world, const Settings& settings, Key key,
                   const Policy& policy) {
  return backend.run<TabularRollout>({rollout_of(world, settings, key, policy)}).front();
}

}  // namespace tacit
