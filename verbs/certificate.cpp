#include "verbs/certificate.h"

#include <cmath>

#include <fmt/format.h>

#include "host/base/build.h"
#include "host/data/release_folder.h"
#include "host/studies/control/user_privacy.h"
#include "privacy/gaussian.h"
#include "verbs/json_forms.h"
#include "verbs/values.h"
#include "verbs/world.h"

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

LearnerCertificate certify_learner(double epsilon, const Settings& settings) {
  LearnerCertificate certificate{begin_certificate(epsilon, settings)};
  certificate.privacy_unit = "user";
  certificate.sensitivity = 1;
  certificate.neighbours =
      "the same users in the same order, with one user's episode counted or left out as zero. "
      "Replacing an episode is two such changes";
  certificate.public_parts = "the settings and the scales, and who had a turn and in what order";
  certificate.mechanism = "actor-critic-dp";
  certificate.sigma = user_sigma(settings, epsilon);
  certificate.users = settings.integer("actor_critic.users");
  certificate.covers =
      "the weights at every moment, however often they are read or saved, and so the actions that "
      "other users get";
  certificate.does_not_cover =
      "the actions that a user gets, which follow that user's own observations; any return or "
      "count that is worked out from the episodes; settings that were tuned on them; errors and "
      "timing; and the memory of this process";
  return certificate;
}

Json as_json(const Certificate& certificate) {
  Json json = {{"epsilon", certificate.epsilon},           {"delta", certificate.delta},
               {"privacy_unit", certificate.privacy_unit}, {"sensitivity", certificate.sensitivity},
               {"neighbours", certificate.neighbours},     {"public", certificate.public_parts},
               {"mechanism", certificate.mechanism},       {"sigma", certificate.sigma},
               {"discount", certificate.discount},         {"version", certificate.version}};
  for (const auto& [name, amount] : certificate.protect) json["protect"][name] = amount;
  for (const auto& [name, share] : certificate.shares) json["shares"][name] = share;
  if (certificate.visits_per_user > 0) json["visits_per_user"] = certificate.visits_per_user;
  for (const auto& [key, value] : {std::pair("threshold", certificate.threshold),
                                   {"rarest_loss_seen", certificate.rarest_loss_seen},
                                   {"reward_step", certificate.reward_step}}) {
    if (!std::isnan(value)) json[key] = value;
  }
  for (const auto& [key, value] : certificate.details) json[key] = as_json(value);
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
                    const std::optional<std::string>& out, const char* name) {
  certificate.policy_crc32 = policy_checksum(policy);
  if (out) write_release(*out, as_json(certificate), policy, name);
}

}  // namespace tacit
