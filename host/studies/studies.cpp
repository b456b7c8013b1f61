#include "host/studies/studies.h"

#include "host/studies/control/experiment.h"
#include "host/studies/identity/env_experiment.h"
#include "host/studies/identity/experiment.h"
#include "host/sweep/results/folder.h"

namespace tacit {

std::unique_ptr<Experiment> make_experiment(Study study, const Context& context, OwnParts own) {
  const StudyKind kind = study.settings.kind();
  if (kind != StudyKind::kReward && !(own.trainers.empty() && own.worlds.empty()))
    throw InputError(study.source,
                     "trainers and worlds in memory are for the reward study, and this is the " +
                         name_of(kind) + " study");
  if (kind == StudyKind::kIdentity) return make_identity_experiment(std::move(study));
  if (kind == StudyKind::kReward)
    return make_reward_experiment(std::move(study), std::move(own), context.stop);
  if (kind == StudyKind::kControl) return make_control_experiment(std::move(study), context);
  return make_env_identity_experiment(std::move(study), context);
}

std::unique_ptr<Experiment> restore_experiment(const std::filesystem::path& folder,
                                               const StopToken& stop) {
  const Json described = read_manifest(folder).at("study");
  const Json& axes = described.at("axes");
  Study study = restore_study(described, folder / "manifest.json");
  const StudyKind kind = study.settings.kind();
  if (kind == StudyKind::kIdentity) return make_identity_experiment(std::move(study));
  if (kind == StudyKind::kReward)
    return restore_reward_experiment(std::move(study), axes, folder, stop);
  if (kind == StudyKind::kControl)
    return restore_control_experiment(std::move(study), axes, folder);
  return restore_env_identity_experiment(std::move(study), axes, folder);
}

}  // namespace tacit
