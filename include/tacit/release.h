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

// A notice says what the guarantee covers. It speaks of the true reward, so keep it private.
ReleaseResult release(const ReleaseRequest& request, const Context& context = {});

}  // namespace tacit
