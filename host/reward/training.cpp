#include "host/reward/training.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/key.h"
#include "host/input/error.h"
#include "kernels/lake_rollout.h"

namespace tacit {

double noise_level(const Method& method, const Settings& settings, double epsilon,
                   const std::string& place) {
  method.family->check(settings);
  if (std::isinf(epsilon)) return 0;
  if (!method.is_private()) {
    throw InputError(place, fmt::format("{} adds no noise, so it has no ε but inf", method.name));
  }
  try {
    return method.family->calibrate(settings, epsilon);
  } catch (const std::domain_error& error) {
    throw InputError(place, fmt::format("ε = {}: {}", epsilon, error.what()));
  }
}

Training plan_training(std::shared_ptr<const World> world, const Method& method, Settings settings,
                       double epsilon, std::int64_t seed, const std::string& place) {
  const double sigma = noise_level(method, settings, epsilon, place);
  const Key key = KeyHasher()
                      .add_integer(seed)
                      .add_key(world->key)
                      .add_text(method.name)
                      .add_real(epsilon)
                      .key();
  return {std::move(world), &method, std::move(settings), epsilon, sigma, key};
}

double training_work(const Method& method, const Settings& settings, int states) {
  return method.family->flops(method, settings, states);
}

std::vector<Played> train_and_play(Backend& backend, std::span<const Training> runs,
                                   Progress& progress) {
  std::vector<Played> played(runs.size());
  std::vector<const Family*> families;
  for (const Training& run : runs) {
    const Family* family = run.method->family;
    if (std::count(families.begin(), families.end(), family) == 0) families.push_back(family);
  }
  for (const Family* family : families) {
    std::vector<const Training*> members;
    double work = 0;
    for (const Training& run : runs) {
      if (run.method->family != family) continue;
      members.push_back(&run);
      work += training_work(*run.method, run.settings, run.world->mdp.states());
    }
    const double mean_work = work / static_cast<double>(members.size());
    std::vector<Trained> trained =
        family->train(backend, members, [&](double tasks) { progress.advance(tasks * mean_work); });
    for (std::size_t i = 0; i < members.size(); ++i) {
      played[members[i] - runs.data()].trained = std::move(trained[i]);
    }
  }

  std::vector<LakeRollout::Task> rollouts;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Training& run = runs[i];
    rollouts.push_back(
        {{run.key, run.world->packed.sizes, run.settings.integer("evaluation.episodes"),
          run.settings.integer("evaluation.steps"), static_cast<float>(run.world->mdp.discount())},
         &run.world->packed,
         played[i].trained.policy});
  }
  const std::vector<double> returns =
      backend.run<LakeRollout>(rollouts, [](double /*tasks*/) { throw_if_interrupted(); });
  for (std::size_t i = 0; i < runs.size(); ++i) played[i].test_return = returns[i];
  return played;
}

Json training_cells(const Training& run, const Played& played) {
  Json cells = {{"privacy_unit", std::isinf(run.epsilon) ? "none" : run.method->privacy_unit},
                {"sigma", run.sigma},
                {"status", played.trained.diverged ? "diverged" : "ok"}};
  if (played.trained.diverged) return cells;
  cells.update(
      run.world->utility(played.trained.policy, run.settings.real("evaluation.tolerance")));
  cells["test_return"] = json_number(played.test_return);
  return cells;
}

}  // namespace tacit
