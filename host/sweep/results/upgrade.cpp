#include "host/sweep/results/upgrade.h"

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

  // A row in the car had no detected_share, which is what the last miss rate leaves.
  static const Json::json_pointer status("/rows/0/status"), miss_rates("/detection/miss_rate");
  if (stored.contains(miss_rates) && stored.contains(status) && stored["rows"].is_array() &&
      !stored[miss_rates].empty() && stored[miss_rates].back().is_number())
    stored["rows"][0].emplace("detected_share", 1 - to_double(stored[miss_rates].back()));
}

}  // namespace tacit
