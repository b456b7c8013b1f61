#include "host/studies/control/policy.h"

#include <cmath>

namespace tacit {

PlainNet unscaled(const Mlp& net, std::span<const float> parameters, const Scaling& scaling) {
  PlainNet policy{net, {parameters.begin(), parameters.begin() + net.parameters}};
  const Layer& first = net.layers[0];
  for (int to = 0; to < first.outputs; ++to) {
    double bias = parameters[first.biases + to];
    for (int from = 0; from < first.inputs; ++from) {
      float& weight = policy.parameters[net.weight_index(0, from, to)];
      weight *= scaling.factors[from];
      bias -= 1.0 * weight * scaling.centres[from];
    }
    policy.parameters[first.biases + to] = static_cast<float>(bias);
  }
  return policy;
}

PlainNet actor_of(const NetPair& pair, std::span<const float> nets, const Scaling& scaling,
                  const ActionBox& box) {
  PlainNet policy = unscaled(pair.nets[kActor], nets, scaling);
  policy.head = pair.head;
  policy.box = box;
  policy.log_deviations.resize(box.low.size());
  if (pair.head != HeadKind::kCategorical)
    std::copy_n(&nets[pair.deviations_offset()], pair.actions(), policy.log_deviations.begin());
  return policy;
}

Json describe_policy(const PlainNet& policy) {
  Json described = {{"activation", activation_name(policy.net)}};
  if (policy.head != HeadKind::kCategorical) {
    std::vector<float> deviations = policy.log_deviations;
    for (float& deviation : deviations) deviation = std::exp(deviation);
    described["actions"] = {{"low", policy.box.low},
                            {"high", policy.box.high},
                            {"squash", policy.head == HeadKind::kSquashed ? "tanh" : "clip"},
                            {"deviation", deviations}};
  }
  if (policy.samples) described["samples"] = true;
  if (policy.history.rows() > 0) {
    Json& history = described["history"] = {{"changes", policy.history.changes},
                                            {"period", policy.history.period}};
    for (std::size_t i = 0; i < policy.view_scales.size(); ++i)
      history[i % 2 == 0 ? "centres" : "factors"].push_back(policy.view_scales[i]);
  }
  return described;
}

}  // namespace tacit
