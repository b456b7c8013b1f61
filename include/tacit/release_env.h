// tacit release --env: a policy that hides parameters of its simulator. They get noise once, and
// the policy is trained in the noisy world alone.
#pragma once

#include "tacit/release.h"

namespace tacit {

struct ProtectedParameter {
  std::string name;
  double amount;  // Epsilon covers a change of this much.
  // Public bounds, within which the noisy value is kept. Without any, a parameter of a built-in
  // world is kept above 0.
  std::optional<std::pair<double, double>> range = {};
  // For a preview. By default it is the middle of the range, or else the world's default.
  std::optional<double> public_value = {};
};

struct EnvReleaseRequest {
  std::string env;  // A built-in world, or a world's file, which is compiled and run as code.
  std::string method;
  double epsilon;
  std::vector<ProtectedParameter> protect = {};
  std::optional<std::string> out = {};  // A new folder, for the weights and their certificate.
  Overrides settings = {};  // Those of a control study. The secret is "env.NAME", if that is set.
  int releases = 16;        // How many a preview trains.
};

using NamedNumbers = std::vector<std::pair<std::string, double>>;

// Its sigma is in units of each parameter's amount. It holds the value of no parameter.
struct EnvCertificate : Certificate {
  std::string env = {}, method = {};
  Overrides settings = {};  // The learner's.
  std::vector<ProtectedParameter> parameters = {};
};

struct EnvReleaseResult {
  EnvCertificate certificate;
  std::vector<LinearLayer> layers = {};
  std::string metadata = {};  // Of the weights' file, as a JSON object.
  // The world that the policy was trained in, and the returns there. Epsilon covers these too.
  NamedNumbers noisy_parameters = {};
  double noisy_return = kUndefined, noisy_random_return = kUndefined;
};

// Nothing that it returns, writes or throws depends on the protected parameters, except through the
// noise. If the noisy world cannot be trained in, that is an InputError, and epsilon is spent.
EnvReleaseResult release_in_env(const EnvReleaseRequest& request, const Context& context = {});

// Each return is a mean in the true world, over the draws in which no training failed.
struct EnvReleasePreview {
  double sigma = 0;
  int releases = 0;
  int failed_releases = 0;
  double mean_return = kUndefined;
  double low_return = kUndefined, high_return = kUndefined;  // The worst and the best release.
  double public_return = kUndefined;                         // Of training on the public values.
  double unprotected_return = kUndefined;                    // Of training on the true ones.
  double random_return = kUndefined;
  double standard_error = kUndefined;  // Of mean_return less public_return.
  NamedNumbers public_values = {};
  std::string summary = {};
};

// It is not private, and writes nothing. The true value is "env.NAME". Where that is not set, true
// values are spread over the parameter's range, or else are the world's default.
EnvReleasePreview preview_release_in_env(const EnvReleaseRequest& request,
                                         const Context& context = {});

}  // namespace tacit
