#include "api/certificate.h"

#include <cmath>

#include <fmt/format.h>

#include "api/json_forms.h"
#include "api/world.h"
#include "host/base/build.h"
#include "host/input/release_folder.h"
#include "privacy/gaussian.h"

namespace tacit {

Certificate begin_certificate(double epsilon, const Settings& settings) {
  constexpr double kLargestDelta = 0.01;
  Certificate certificate{};
  certificate.epsilon = epsilon_of(epsilon);
  if (std::isinf(epsilon)) throw InputError("--epsilon inf", "a release needs a finite ε");
  certificate.delta = settings.real("delta");
  settings.require(certificate.delta <= kLargestDelta, {"delta"},
                   fmt::format("δ is the chance that the guarantee may fail outright, so a release "
                               "takes {} at most; 1e-5 is usual",
                               kLargestDelta));
  certificate.discount = settings.kind() == StudyKind::kReward ? world_rules(settings).discount
                                                               : settings.real("discount");
  certificate.version = version();
  return certificate;
}

double unit_sigma(double epsilon, double delta) {
  try {
    return gaussian_sigma(epsilon, delta);
  } catch (const std::domain_error& error) {
    throw InputError("--epsilon", fmt::format("ε = {}: {}", epsilon, error.what()));
  }
}

Json as_json(const Certificate& certificate) {
  Json json = {{"epsilon", certificate.epsilon},           {"delta", certificate.delta},
               {"privacy_unit", certificate.privacy_unit}, {"sensitivity", certificate.sensitivity},
               {"neighbours", certificate.neighbours},     {"public", certificate.public_parts},
               {"mechanism", certificate.mechanism},       {"sigma", certificate.sigma},
               {"discount", certificate.discount},         {"version", certificate.version}};
  for (const auto& [name, amount] : certificate.protect) json["protect"][name] = amount;
  if (!std::isnan(certificate.threshold))
    json.update({{"threshold", certificate.threshold}, {"reward_step", certificate.reward_step}});
  if (!certificate.policy_crc32.empty()) json[kPolicyChecksum] = certificate.policy_crc32;
  return json;
}

Json as_json(const LearnerCertificate& certificate) {
  Json json = as_json(static_cast<const Certificate&>(certificate));
  json.update({{"users", certificate.users},
               {"covers", certificate.covers},
               {"does_not_cover", certificate.does_not_cover}});
  return json;
}

void certify_policy(Certificate& certificate, const std::string& policy,
                    const std::optional<std::string>& out) {
  certificate.policy_crc32 = policy_checksum(policy);
  if (out) write_release(*out, as_json(certificate), policy);
}

}  // namespace tacit
