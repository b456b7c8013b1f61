#include "host/reward/training.h"

#include <algorithm>

#include "core/key.h"
#include "host/reward/dqn.h"
#include "host/reward/guarantee.h"
#include "host/reward/ppo.h"
#include "host/reward/vi.h"
#include "kernels/tabular/rollout.h"

namespace tacit {

const Family& family_of(const Method& method) {
  if (method.learner == Learner::kVi) return kViFamily;
  return method.learner == Learner::kDqn ? kDqnFamily : kPpoFamily;
}

Training plan_training(std::shared_ptr<const FiniteWorld> world, const Method& method,
                       Settings settings, double epsilon, std::int64_t seed,
                       const std::string& place) {
  const double multiplier = noise_multiplier(method, settings, epsilon, place);
  const double sigma = multiplier > 0 ? multiplier * noise_scale(method, settings, *world) : 0;
  const Key key = KeyHasher()
                      .add_integer(seed)
                      .add_key(world->key)
                      .add_text(method.name)
                      .add_real(epsilon)
                      .key();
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
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Training& run = runs[i];
    rollouts.push_back(
        {{run.key, run.world->packed.sizes, run.settings.integer("evaluation.episodes"),
          run.settings.integer("evaluation.steps"), static_cast<float>(run.world->mdp.discount())},
         &run.world->packed,
         trained[i].policy});
  }
  std::vector<Played> played;
  for (const double sampled :
       backend.run<TabularRollout>(rollouts, [&](double /*tasks*/) { progress.advance(0); })) {
    played.push_back({std::move(trained[played.size()]), sampled});
  }
  return played;
}

}  // namespace tacit
