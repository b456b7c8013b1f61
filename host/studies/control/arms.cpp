#include "host/studies/control/arms.h"

#include "host/base/error.h"

namespace tacit {

std::vector<MethodArm> contenders_of(const Study& study, const std::vector<Trainer>& trainers) {
  const Settings& settings = study.settings;
  std::vector<MethodArm> all;
  for (const Json& name : settings.at("methods"))
    all.push_back({&find_named(methods_of(settings.kind()), to_text(name), "method", "methods")});
  for (const Trainer& trainer : trainers) all.push_back({nullptr, &trainer});
  settings.require(!all.empty(), {"methods"}, "methods is empty");
  return all;
}

std::vector<MethodArm> arms_of(MethodArm contender, const Study& study,
                               const Study::Changes& changes) {
  const Json epsilons =
      contender.has_epsilon() ? study.settings.at("epsilons") : Json::array({"inf"});
  std::vector<MethodArm> arms;
  for (std::size_t point = 0; point < study.grid_points(); ++point) {
    if (study.first_alike(point, changes) != point) continue;
    count_runs(study, {arms.size() + epsilons.size(), study.settings.at("seeds").size()});
    for (const Json& epsilon : epsilons)
      arms.push_back({contender.method, contender.trainer, to_double(epsilon), point});
  }
  return arms;
}

bool changes_scored_trainer(const std::string& key, const Trainer& trainer, const Study& study) {
  if (study.is_trainers_key(key)) return study.trainer_keys.at(key) == trainer.name;
  return is_parameter_key(key) || key.starts_with("evaluation.") ||
         (key == "delta" && trainer.takes_epsilon);
}

}  // namespace tacit
