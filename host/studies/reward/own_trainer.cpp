#include "host/studies/reward/own_trainer.h"

#include <fmt/format.h>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/data/policy_input.h"
#include "host/sweep/results/trainer_records.h"

namespace tacit {
namespace {

std::string place_of(const Trainer& trainer) {
  return "trainer " + quote(valid_text(trainer.name));
}

}  // namespace

void check_trainer(const Trainer& trainer) {
  if (trim(trainer.name).empty() || trainer.name != valid_text(trainer.name) || !trainer.train)
    throw InputError(place_of(trainer), "it needs a name in UTF-8, and a function");
  const std::vector<std::string> units = {"reward", "transition", "none"};
  if (std::find(units.begin(), units.end(), trainer.privacy_unit) == units.end())
    throw InputError(place_of(trainer), unknown("privacy unit", trainer.privacy_unit, units));
}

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

Json describe_trainers(const std::vector<Trainer>& trainers) {
  Json all = Json::array();
  for (const Trainer& trainer : trainers) {
    all.push_back({{"name", trainer.name},
                   {"privacy_unit", trainer.privacy_unit},
                   {"takes_epsilon", trainer.takes_epsilon},
                   {"description", valid_text(trainer.description)}});
    if (!trainer.version.empty()) all.back()[kDeclaredVersion] = valid_text(trainer.version);
  }
  return all;
}

std::vector<Trainer> restore_trainers(const Json& axes) {
  std::vector<Trainer> trainers;
  for (const Json& own : axes.value("trainers", Json::array())) {
    trainers.push_back({to_text(own.at("name")), nullptr, to_text(own.at("privacy_unit")),
                        own.at("takes_epsilon") == true, to_text(own.at("description")),
                        declared_version(own)});
  }
  return trainers;
}

}  // namespace tacit
