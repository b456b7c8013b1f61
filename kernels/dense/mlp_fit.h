// Fits a dense net to one batch by least squares, with or without DP-SGD. It is the nets' whole
// path with no environment around it, which is what gradient checks and cuBLAS compare with.
// Inputs, targets and outputs are [feature][example], without padding.
#pragma once

#include "kernels/kernel.h"
#include "nets/clipping.h"
#include "nets/trainable.h"

namespace tacit {

struct MlpFit {
  static constexpr const char* kName = "mlp-fit";
  static constexpr bool kTakesWideBlocks = true;

  struct Settings {
    Key key;
    Mlp net;
    Optimizer optimizer;
    Privacy privacy;
    int batch = 0;
    int updates = 1;

    TACIT_INLINE int columns() const { return round_up(batch, kLaneMultiple); }
    TACIT_INLINE int input_floats() const { return net.layers[0].inputs * batch; }
    TACIT_INLINE int output_floats() const { return net.last().outputs * batch; }
  };

  struct Task {
    Settings settings;
    std::span<const float> parameters, inputs, targets;
  };

  struct Memory {
    TrainableNet net;
    float *inputs, *targets, *outputs, *gradient;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : net(arena, settings.net),
          inputs(arena.take<float>(settings.input_floats())),
          targets(arena.take<float>(settings.output_floats())),
          outputs(arena.take<float>(settings.output_floats())),
          gradient(arena.take<float>(settings.net.parameters)) {}
  };

  struct Scratch {
    float *parameters, *norms;
    Matrix inputs, activations, deltas, input_norms;

    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : parameters(arena.take<float>(settings.net.parameters)),
          norms(arena.take<float>(settings.columns())),
          inputs(arena.matrix(settings.net.layers[0].inputs, settings.columns())),
          activations(arena.matrix(settings.net.rows, settings.columns())),
          deltas(arena.matrix(settings.net.rows, settings.columns())),
          input_norms(arena.matrix(settings.net.depth, settings.columns())) {}
  };

  struct Result {
    std::vector<float> parameters;
    std::vector<float> outputs, gradient;  // Of the last update; the gradient is the batch's mean.
  };

  static Extent extent(const Settings& settings) { return {settings.updates, 1}; }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    port.write(memory.net.parameters, task.parameters);
    port.write(memory.inputs, task.inputs);
    port.write(memory.targets, task.targets);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    const Mlp& net = settings.net;
    const int batch = settings.batch;
    const int columns = settings.columns();
    if (slice.begin == 0) clear(team, memory.net.moments, net.parameters);
    team.copy(scratch.parameters, memory.net.parameters, net.parameters);
    team.each(columns, [&](int example) {
      for (int row = 0; row < net.layers[0].inputs; ++row) {
        *scratch.inputs.at(row, example) =
            example < batch ? memory.inputs[row * batch + example] : 0;
      }
    });

    for (int update = slice.begin; update < slice.end; ++update) {
      const Matrix outputs =
          forward(team, net, scratch.parameters, scratch.inputs, scratch.activations);
      const Matrix errors = outputs_of(net, scratch.deltas);
      team.each(columns, [&](int example) {
        for (int row = 0; row < net.last().outputs; ++row) {
          *errors.at(row, example) = 0;
          if (example >= batch) continue;
          memory.outputs[row * batch + example] = *outputs.at(row, example);
          *errors.at(row, example) =
              *outputs.at(row, example) - memory.targets[row * batch + example];
        }
      });
      const bool clips = settings.privacy.clips();
      if (clips) {
        measure_inputs(team, net, scratch.inputs, scratch.activations, scratch.input_norms);
        gradient_norms(team, net, scratch.parameters, scratch.activations, scratch.input_norms,
                       scratch.deltas, scratch.norms);
      }
      team.each(columns, [&](int example) {
        const float factor = clips ? clip_factor(scratch.norms[example], settings.privacy.clip) : 1;
        for (int row = 0; row < net.last().outputs; ++row) {
          *outputs.at(row, example) = *errors.at(row, example) * factor / to_real(batch);
        }
      });
      backward(team, net, scratch.parameters, scratch.inputs, scratch.activations, memory.gradient);
      add_gradient_noise(team, settings.privacy, batch,
                         {settings.key, Purpose::kGradientNoise, update}, memory.gradient,
                         net.parameters);
      descend(team, settings.optimizer, update, scratch.parameters, memory.gradient,
              memory.net.moments, net.parameters);
    }
    team.copy(memory.net.parameters, scratch.parameters, net.parameters);
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return {port.read(memory.net.parameters, settings.net.parameters),
            port.read(memory.outputs, settings.output_floats()),
            port.read(memory.gradient, settings.net.parameters)};
  }
};

}  // namespace tacit
