// A finished policy in any world: its net, and how the net's outputs become an action.
#pragma once

#include "host/base/json.h"
#include "kernels/dense/history.h"
#include "kernels/dense/net_pair.h"
#include "tacit/control.h"

namespace tacit {

// A net that takes a world's observations as they are.
struct PlainNet {
  Mlp net;
  std::vector<float> parameters;
  // The rest is for a policy. Without a head of another kind, its action is its largest output.
  HeadKind head = HeadKind::kCategorical;
  std::vector<float> log_deviations = {};
  ActionBox box = {};
  bool samples = false;  // It is meant to draw its actions.
  ViewHistory history = {};
  std::vector<float> view_scales = {};
};

// Folds the scaling into the first layer.
PlainNet unscaled(const Mlp& net, std::span<const float> parameters, const Scaling& scaling);

// The actor of a pair, whose parameters are `nets`.
PlainNet actor_of(const NetPair& pair, std::span<const float> nets, const Scaling& scaling,
                  const ActionBox& box);

inline std::string activation_name(const Mlp& net) {
  return net.activation == Activation::kTanh ? "tanh" : "relu";
}

// All that it takes to use the weights, as docs/control.md describes it.
Json describe_policy(const PlainNet& policy);

}  // namespace tacit
