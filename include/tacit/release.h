// tacit release: a policy to publish, made with noise that nobody can replay.
#pragma once

#include <optional>

#include "tacit/context.h"
#include "tacit/world.h"

namespace tacit {

struct ReleaseRequest {
  World world;
  double epsilon;
  double sensitivity;                   // The L2 distance between rewards that epsilon covers.
  std::optional<std::string> out = {};  // A new folder, for the policy and its certificate.
  Overrides settings = {};
};

struct Certificate {
  double epsilon;
  double delta;
  std::string privacy_unit;
  double sensitivity;
  std::string neighbours;
  std::string public_parts;
  std::string mechanism;
  double sigma;
  double discount;
  std::string version;
};

struct ReleaseResult {
  Certificate certificate;
  std::vector<int> policy;
};

// Nothing that it returns, writes or throws depends on the reward, except through the noise. A
// notice says what the guarantee covers.
ReleaseResult release(const ReleaseRequest& request, const Context& context = {});

// What releases would be worth. None of it is private.
struct ReleasePreview {
  double sigma = 0;
  int releases = 0;
  double mean_return = 0;
  double low_return = 0, high_return = 0;  // Nine releases in ten lie between these.
  double optimal_return = 0;
  double random_return = 0;
  double normalized_return = kUndefined;  // Of the mean: 0 for random play and 1 for the optimum.
  std::string summary = {};
};

// For a world whose reward is a public stand-in for the secret one. It writes nothing.
ReleasePreview preview_release(const ReleaseRequest& request, const Context& context = {});

}  // namespace tacit
