// tacit hide: the best policy that looks like a reference one, to an eavesdropper who sees states
// and no actions. KL is the evidence that such a one gathers, in nats: the expected discounted sum,
// over the states visited, of the divergence of the next state's law from the reference's.
#pragma once

#include <optional>

#include "tacit/context.h"
#include "tacit/world.h"

namespace tacit {

struct HideRequest {
  World world;
  PolicyInput reference;
  // hide takes one of these two, and hiding_frontier neither.
  std::optional<double> lambda = {};  // It maximises return - lambda KL.
  std::optional<double> budget = {};  // It maximises the return, with at most this KL; 0 is 1e-9.
  std::vector<int> steps = {1, 10, 100};  // How long the eavesdropper watches.
  std::optional<std::string> out = {};    // A file for the policy, or a page for the frontier.
  Overrides settings = {};
};

// By the best test that accuses the reference 5% of the time, which is also the chance level.
struct Detection {
  int steps = 0;
  double detected = 0;
  double false_alarms = 0;  // As measured.
};

struct HidingPoint {
  double lambda = 0;
  double expected_return = 0;
  double kl = 0;  // Infinite if the policy can go where the reference cannot.
  // Of the gain from the reference's return to the optimum.
  double gain_kept = kUndefined;
  std::vector<Detection> detection = {};
};

struct HideResult : HidingPoint {
  double optimal_return = 0;
  double reference_return = 0;
  std::vector<double> probabilities = {};  // [state][action]
  double cost = 0;                         // The optimal return less this policy's.
  std::string summary = {};
};

struct HidingFrontier {
  double optimal_return = 0;
  double reference_return = 0;
  std::vector<HidingPoint> points = {};  // By rising lambda, from the optimum at 0.
};

HideResult hide(const HideRequest& request, const Context& context = {});
HidingFrontier hiding_frontier(const HideRequest& request, const Context& context = {});

}  // namespace tacit
