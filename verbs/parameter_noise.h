// The mechanism of `release --env`. The true values leave the settings here, and come back only
// with noise on them. Whatever is trained in the noisy world is then private too.
#pragma once

#include "host/studies/control/learners.h"
#include "privacy/secret_noise.h"
#include "tacit/release_env.h"

namespace tacit {

class ParameterNoise {
 public:
  // Throws InputError, and no refusal depends on a true value.
  ParameterNoise(const EnvReleaseRequest& request, const Context& context);
  // Its runs refer to its world.
  ParameterNoise(const ParameterNoise&) = delete;
  ParameterNoise& operator=(const ParameterNoise&) = delete;

  ControlRun noisy_run(SecretNoise& noise) const;

  // The rest is for previews, and has the order of the certificate's parameters.
  std::vector<double> with_noise(std::vector<double> values, SecretNoise& noise) const;
  ControlRun run_at(std::span<const double> values, std::int64_t seed) const;
  std::optional<double> set_value(std::size_t index) const { return secrets_[index].given; }
  double default_value(std::size_t index) const { return secrets_[index].fallback; }

  ControlWorld world;
  EnvCertificate certificate;

 private:
  struct Secret {
    std::optional<double> given;  // As env.NAME.
    double fallback;              // The world's default.
    bool is_whole;
  };

  void take_secret(ProtectedParameter parameter);

  const Method& method_;
  Settings settings_;
  std::vector<Secret> secrets_;
};

Json as_json(const EnvCertificate& certificate);

}  // namespace tacit
