#include "host/studies/studies.h"

#include <set>

#include "host/base/text.h"
#include "host/studies/control/experiment.h"
#include "host/studies/identity/experiment.h"
#include "host/studies/offline/experiment.h"
#include "host/sweep/own_trainers.h"
#include "host/sweep/results/folder.h"

namespace tacit {
namespace {

std::vector<ControlWorld> compile_simulators(const Study& study, const Context& context) {
  const std::string key = SimulatorExperiment::key_of_worlds(study);
  const std::string place = study.settings.place({key});
  std::vector<ControlWorld> worlds;
  std::set<std::string> names;
  for (const Json& source : study.settings.all().value(key, Json::array())) {
    const ControlWorld& world =
        worlds.emplace_back(to_text(source), study.base_of(key), place, context);
    if (names.insert(world.name()).second) continue;
    throw InputError(place, "two worlds are named " + quote(world.name()) +
                                ", and their rows could not be told apart");
  }
  return worlds;
}

std::unique_ptr<SimulatorExperiment> in_simulators(Study study, std::vector<ControlWorld> worlds,
                                                   std::vector<Trainer> trainers,
                                                   const Context* context) {
  if (study.settings.kind() == StudyKind::kControl)
    return make_control_experiment(std::move(study), std::move(worlds), std::move(trainers));
  return make_identity_experiment(std::move(study), std::move(worlds), context);
}

}  // namespace

std::unique_ptr<Experiment> make_experiment(Study study, const Context& context, OwnParts own) {
  const StudyKind kind = study.settings.kind();
  if (kind != StudyKind::kReward && !own.worlds.empty())
    throw InputError(study.source, "worlds in memory are for the reward study, and this is the " +
                                       name_of(kind) + " study");
  if (name_of(kind) == "identity" && !own.trainers.empty())
    throw InputError(study.source, "trainers are for the reward, control and offline studies");
  admit_trainers(own.trainers, kind);
  if (kind == StudyKind::kReward)
    return make_reward_experiment(std::move(study), std::move(own), context.stop);
  if (kind == StudyKind::kOffline)
    return make_offline_experiment(std::move(study), std::move(own.trainers), context);
  std::vector<ControlWorld> worlds = compile_simulators(study, context);
  if (!worlds.empty()) apply_parameters(study, worlds, context);
  auto experiment =
      in_simulators(std::move(study), std::move(worlds), std::move(own.trainers), &context);
  experiment->check(context);
  return experiment;
}

std::unique_ptr<Experiment> restore_experiment(const std::filesystem::path& folder,
                                               const StopToken& stop) {
  const Json described = read_manifest(folder).at("study");
  const Json& axes = described.at("axes");
  Study study = restore_study(described, folder / "manifest.json");
  const StudyKind kind = study.settings.kind();
  if (kind == StudyKind::kReward)
    return restore_reward_experiment(std::move(study), axes, folder, stop);
  std::vector<ControlWorld> worlds;
  for (const Json& world : axes.value(SimulatorExperiment::key_of_worlds(study), Json::array()))
    worlds.emplace_back(world, folder);
  if (kind == StudyKind::kOffline)
    return restore_offline_experiment(std::move(study), std::move(worlds), axes);
  if (kind == StudyKind::kControl && worlds.empty())
    throw InputError(study.source, "it lists no world");
  if (kind == StudyKind::kIdentityInEnv && worlds.size() != 1)
    throw InputError(study.source, "it must list one world");
  return in_simulators(std::move(study), std::move(worlds), restore_trainers(axes), nullptr);
}

}  // namespace tacit
