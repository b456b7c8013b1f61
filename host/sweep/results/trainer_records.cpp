#include "host/sweep/results/trainer_records.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace tacit {

Json trainers_of(const Json& manifest) {
  return manifest.at("study").at("axes").value("trainers", Json::array());
}

std::string declared_version(const Json& trainer) { return trainer.value(kDeclaredVersion, ""); }

bool share_a_version(const Json& stored, const Json& asked) {
  return !declared_version(asked).empty() && declared_version(asked) == declared_version(stored);
}

std::string trainer_difference(const Json& stored_manifest, const Json& asked_manifest) {
  const Json asked = trainers_of(asked_manifest);
  for (const Json& stored : trainers_of(stored_manifest)) {
    const std::string name = to_text(stored.at("name"));
    const auto now = std::find_if(asked.begin(), asked.end(), [&](const Json& trainer) {
      return trainer.at("name") == stored["name"] &&
             trainer.at("privacy_unit") == stored.at("privacy_unit") &&
             trainer.at("takes_epsilon") == stored.at("takes_epsilon");
    });
    if (now == asked.end()) return fmt::format("its trainer {} is missing or different here", name);
    if (declared_version(stored).empty() || share_a_version(stored, *now)) continue;
    return fmt::format("its trainer {} has the version {} there, and {} here", name,
                       declared_version(stored),
                       declared_version(*now).empty() ? "none" : declared_version(*now));
  }
  return {};
}

bool trained_alike(const Json& record, const Json& other) {
  if (record.value("policy", Json()) != other.value("policy", Json())) return false;
  if (record.contains(kTrainedChecksum) && other.contains(kTrainedChecksum))
    return record[kTrainedChecksum] == other[kTrainedChecksum];
  // Without a checksum, only the return shows a change in a policy's probabilities.
  const Json first = record.at("rows").at(0).value("return", Json());
  const Json second = other.at("rows").at(0).value("return", Json());
  if (!first.is_number() || !second.is_number()) return first == second;
  return std::abs(to_double(first) - to_double(second)) <= 1e-6 * (1 + std::abs(to_double(first)));
}

}  // namespace tacit
