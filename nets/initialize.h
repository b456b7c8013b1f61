// Random starting weights. A weight's draw depends on its place in the net, not in memory.
#pragma once

#include "core/random.h"
#include "nets/shape.h"

namespace tacit {

// value(layer, from, draw) gives each weight. Biases have `from` equal to the layer's inputs.
template <class Team, class Value>
TACIT_TEAM void initialize(Team team, const Mlp& net, Key key, Purpose purpose, float* parameters,
                           Value value) {
  team.each(net.parameters, [&](int i) { parameters[i] = 0.0F; });
  for (int index = 0; index < net.depth; ++index) {
    const Layer layer = net.layers[index];
    team.each((layer.inputs + 1) * layer.outputs, [&](int i) {
      const int from = i / layer.outputs;
      const int to = i % layer.outputs;
      parameters[from < layer.inputs ? net.weight_index(index, from, to) : layer.biases + to] =
          value(index, from, Stream{key, purpose, index}.draw(i));
    });
  }
}

// Weights and biases from U(-1, 1) / sqrt(fan-in).
template <class Team>
TACIT_TEAM void initialize_uniform(Team team, const Mlp& net, Key key, Purpose purpose,
                                   float* parameters) {
  initialize(team, net, key, purpose, parameters, [&](int layer, int /*from*/, auto draw) {
    return (2.0F * unit_uniform(draw.x) - 1.0F) / square_root(to_real(net.layers[layer].inputs));
  });
}

struct NormalWeights {
  float first_deviation = 0;
  float hidden_gain = 0;  // Gains are divided by sqrt(fan-in).
  float last_gain = 0;
  float first_bias_deviation = 0;  // The other biases are zero.
};

template <class Team>
TACIT_TEAM void initialize_normal(Team team, const Mlp& net, const NormalWeights& scale, Key key,
                                  Purpose purpose, float* parameters) {
  initialize(team, net, key, purpose, parameters, [&](int layer, int from, auto draw) {
    const int inputs = net.layers[layer].inputs;
    if (from == inputs && (layer > 0 || scale.first_bias_deviation == 0)) return 0.0F;
    const float gain = layer + 1 == net.depth ? scale.last_gain : scale.hidden_gain;
    const float in_first = from == inputs ? scale.first_bias_deviation : scale.first_deviation;
    const float deviation = layer == 0 ? in_first : gain / square_root(to_real(inputs));
    return deviation * normal_pair(draw.x, draw.y).first;
  });
}

}  // namespace tacit
