#include "host/studies/studies.h"

#include "host/identity/experiment.h"
#include "host/results/folder.h"
#include "host/reward/experiment.h"

namespace tacit {

std::unique_ptr<Experiment> make_experiment(Study study, const StopToken& stop) {
  return study.settings.kind() == StudyKind::kIdentity
             ? make_identity_experiment(std::move(study))
             : make_reward_experiment(std::move(study), stop);
}

std::unique_ptr<Experiment> restore_experiment(const std::filesystem::path& folder,
                                               const StopToken& stop) {
  const Json described = read_manifest(folder).at("study");
  Study study = restore_study(described, folder / "manifest.json");
  return study.settings.kind() == StudyKind::kIdentity
             ? make_identity_experiment(std::move(study))
             : restore_reward_experiment(std::move(study), described.at("axes"), folder, stop);
}

}  // namespace tacit
