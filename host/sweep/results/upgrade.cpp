#include "host/sweep/results/upgrade.h"

#include <algorithm>

#include "host/sweep/results/trainer_records.h"

namespace tacit {

void upgrade_stored(Json& stored) {
  // A manifest without numerics vouches for its own build alone.
  if (stored.contains("format_version") && stored.contains("build") && !stored.contains("numerics"))
    stored["numerics"] = Json(stored["build"]);

  // A trainer's "version" was its author's, or else a hash of twelve digits. The hash stays, and
  // still tells the trainers of two shards apart.
  static const Json::json_pointer trainers("/study/axes/trainers");
  if (stored.contains(trainers)) {
    for (Json& trainer : stored[trainers]) {
      const std::string version = trainer.contains("version") ? to_text(trainer["version"]) : "";
      const bool is_hash = version.size() == 12 &&
                           version.find_first_not_of("0123456789abcdef") == std::string::npos;
      if (version.empty() || is_hash) continue;
      trainer.erase("version");
      trainer.emplace(kDeclaredVersion, version);
    }
  }

  // An identity study in a world had one learner, one kind of reference, and no stretches.
  static const Json::json_pointer world("/study/axes/env"), settings("/study/settings");
  if (stored.contains(world) && stored.contains(settings) && stored[settings].is_object() &&
      stored["study"].value("kind", Json()) == "identity" &&
      !stored[settings].contains("learner")) {
    stored[settings].update(
        {{"learner", "auto"}, {"reference", "trained"}, {"eavesdropper.steps", "auto"}});
  }

  // A row in the car had no detected_share, which is what the last miss rate leaves.
  static const Json::json_pointer status("/rows/0/status"), miss_rates("/detection/miss_rate");
  if (stored.contains(miss_rates) && stored.contains(status) && stored["rows"].is_array() &&
      !stored[miss_rates].empty() && stored[miss_rates].back().is_number())
    stored["rows"][0].emplace("detected_share", 1 - to_double(stored[miss_rates].back()));
}

Json comparable_settings(const Json& study, const Json& asked) {
  Json settings = study.at("settings");
  const auto is_continuous = [](const Json& world) { return world.contains("continuous"); };
  if (std::ranges::any_of(study.at("axes").value("envs", Json::array()), is_continuous))
    return settings;
  static const Json discrete = {{"discount", 0.99},
                                {"actor_critic.rate", 0.3},
                                {"actor_critic.critic_rate", 0.1},
                                {"actor_critic.gae_lambda", 0.98}};
  for (const auto& [key, value] : discrete.items()) {
    if (settings.value(key, Json()) == value && asked.value(key, Json()) == "auto")
      settings[key] = "auto";
  }
  return settings;
}

}  // namespace tacit
