#include "host/studies/reward/own_trainer.h"

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/data/policy_input.h"

namespace tacit {

TrainerJob job_in(const World& world, std::int64_t seed, double epsilon) {
  const Settings& settings = world.contents().settings;
  return {world, seed, epsilon, settings.real("delta"), settings.real("sensitivity")};
}

void run_trainer(const Trainer& trainer, const std::vector<TrainerJob>& jobs,
                 const std::function<void(std::size_t job, SeenPolicy)>& take) {
  const auto miscounted = [&](const char* how) {
    return InputError(place_of(trainer),
                      fmt::format("it delivered {} policies than its {} jobs", how, jobs.size()));
  };
  std::size_t next = 0;
  trainer.train(jobs, [&](const std::optional<PolicyInput>& policy) {
    if (next == jobs.size()) throw miscounted("more");
    const World::Contents& world = jobs[next].world.contents();
    const std::string place =
        fmt::format("what {} gave for seed {}", place_of(trainer), jobs[next].seed);
    take(next++, policy ? load_policy(*policy, world.mdp(), world.source.names(), place,
                                      {renames_of(world.settings)})
                        : SeenPolicy{});
  });
  if (next < jobs.size()) throw miscounted("fewer");
}

}  // namespace tacit
