#include "host/sweep/own_trainers.h"

#include <algorithm>
#include <set>

#include "host/base/error.h"
#include "host/base/text.h"
#include "host/base/text_file.h"
#include "host/sweep/results/trainer_records.h"

namespace tacit {

std::string place_of(const Trainer& trainer) {
  return "trainer " + quote(valid_text(trainer.name));
}

void check_trainer(const Trainer& trainer, StudyKind kind) {
  const bool is_reward = kind == StudyKind::kReward;
  if (trim(trainer.name).empty() || trainer.name != valid_text(trainer.name) ||
      (is_reward && !trainer.train))
    throw InputError(place_of(trainer), "it needs a name in UTF-8, and a function");
  if (!is_reward && !trainer.train_and_score)
    throw InputError(place_of(trainer), "the " + name_of(kind) + " study takes only Python's");
  std::vector<std::string> units = {"reward", "transition", "none"};
  if (!is_reward) units.emplace_back("user");
  if (std::ranges::count(units, trainer.privacy_unit) == 0)
    throw InputError(place_of(trainer), unknown("privacy unit", trainer.privacy_unit, units));
}

void admit_trainers(std::vector<Trainer>& trainers, StudyKind kind) {
  const std::vector<std::string> built_in = names_of(methods_of(kind));
  std::set<std::string> names(built_in.begin(), built_in.end());
  for (Trainer& trainer : trainers) {
    if (trainer.privacy_unit.empty())
      trainer.privacy_unit = kind == StudyKind::kReward ? "reward" : "user";
    check_trainer(trainer, kind);
    if (names.insert(trainer.name).second) continue;
    throw InputError(
        place_of(trainer),
        "a method or another trainer has this name, and their rows could not be told apart");
  }
}

std::span<const Method> methods_of(StudyKind kind) {
  if (kind == StudyKind::kControl) return control_methods();
  return kind == StudyKind::kOffline ? offline_methods() : methods();
}

std::string claims_in_words(const std::vector<Trainer>& trainers) {
  std::string text;
  for (const Trainer& trainer : trainers) {
    if (trainer.takes_epsilon)
      text += "The ε of " + trainer.name + " is its author's claim, which a sweep does not test.\n";
  }
  return text;
}

Json with_trainers(Json axes, const std::vector<Trainer>& trainers) {
  for (const Trainer& trainer : trainers) {
    Json described = {{"name", trainer.name},
                      {"privacy_unit", trainer.privacy_unit},
                      {"takes_epsilon", trainer.takes_epsilon},
                      {"description", valid_text(trainer.description)}};
    if (!trainer.version.empty()) described[kDeclaredVersion] = valid_text(trainer.version);
    axes["trainers"].push_back(std::move(described));
  }
  return axes;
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
