// The best policy for a reward with secret noise on it, as `release` and `train` both make it.
#pragma once

#include "host/worlds/world_source.h"
#include "tacit/release.h"

namespace tacit {

// From the request alone, and so is every refusal. Throws InputError.
Certificate certify_reward(const ReleaseRequest& request, const Settings& settings);

inline double unit_sigma_of(const Certificate& certificate) {
  return certificate.sigma / certificate.sensitivity;
}

// Gives each secret value noise in proportion to its amount, which is the change that ε covers.
using WithNoise =
    std::function<std::vector<double>(std::vector<double> values, std::span<const double> amounts)>;

// Its rewards depend on what the certificate protects through `with_noise` alone.
Mdp noisy_world(const WorldSource& source, WorldRules rules, const Certificate& certificate,
                const WithNoise& with_noise);

struct PrivatePlan {
  // In the world's own order, without the terminal copies of states.
  Policy policy = {};
  std::vector<double> q_values = {};
  // The same as CSV, in order of name.
  std::string policy_file = {}, q_values_file = {};
};

PrivatePlan plan_privately(const WorldSource& source, const WorldRules& rules,
                           const Certificate& certificate, bool writes_q_values = false);

}  // namespace tacit
