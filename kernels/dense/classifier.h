// A dense net that tells two classes of examples apart, by the logistic loss. One kernel trains it
// and one scores with it.
//
//   examples  [example][feature]
//   inputs    [feature][column]   64 examples: drawn at random to train, and in order to score
//   logits    [1][column]
#pragma once

#include "kernels/kernel.h"
#include "nets/initialize.h"
#include "nets/mlp.h"
#include "nets/trainable.h"

namespace tacit {

struct Classifier {
  static constexpr const char* kName = "classifier";
  static constexpr bool kTakesWideBlocks = true;
  static constexpr int kColumns = 64;
  static constexpr int kHidden[] = {64, 64};

  // Even columns of a batch are of the first class and odd ones of the second, so the net learns
  // the log-likelihood ratio, whatever the sizes of the classes.
  struct Settings {
    Key key;
    Mlp net;
    Optimizer optimizer;
    int updates = 0;
    int first_class = 0;  // How many examples each class has. The first class's come first.
    int second_class = 0;

    TACIT_INLINE int features() const { return net.layers[0].inputs; }
  };

  struct Task {
    Settings settings;
    std::span<const float> examples;
  };

  struct Memory {
    TrainableNet net;
    float* examples;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : net(arena, settings.net),
          examples(arena.take<float>(std::size_t{1} * settings.features() *
                                     (settings.first_class + settings.second_class))) {}
  };

  struct Scratch {
    float *parameters, *gradient;
    Matrix inputs, activations;

    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : parameters(arena.take<float>(settings.net.parameters)),
          gradient(arena.take<float>(settings.net.parameters)),
          inputs(arena.matrix(settings.features(), kColumns)),
          activations(arena.matrix(settings.net.rows, kColumns)) {}
  };

  using Result = std::vector<float>;  // The parameters.

  static Extent extent(const Settings& settings) { return {settings.updates, 1}; }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    port.write(memory.examples, task.examples);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    using Real = typename Team::Real;
    using Int = typename Team::Int;
    const Mlp& net = settings.net;
    if (slice.begin == 0) {
      initialize_uniform(team, net, settings.key, Purpose::kWeights, memory.net.parameters);
      clear(team, memory.net.moments, net.parameters);
    }
    team.copy(scratch.parameters, memory.net.parameters, net.parameters);
    for (int update = slice.begin; update < slice.end; ++update) {
      team.each_lane(kColumns, [&](int column) {
        const Int lane = count_from<Int>(column);
        const auto word = Stream{settings.key, Purpose::kBatch, update}.draw(lane).x;
        const Int example = (lane & 1) == 0
                                ? uniform_below(word, settings.first_class)
                                : uniform_below(word, settings.second_class) + settings.first_class;
        for (int row = 0; row < settings.features(); ++row) {
          store(scratch.inputs.at(row, column),
                gather(memory.examples + row, example * settings.features()));
        }
      });
      const Matrix logits =
          forward(team, net, scratch.parameters, scratch.inputs, scratch.activations);
      team.each_lane(kColumns, [&](int column) {
        const Real probability = logistic(load<Real>(logits.at(0, column)));
        store(logits.at(0, column),
              (probability - to_real(count_from<Int>(column) & 1)) * (1.0F / kColumns));
      });
      backward(team, net, scratch.parameters, scratch.inputs, scratch.activations,
               scratch.gradient);
      descend(team, settings.optimizer, update, scratch.parameters, scratch.gradient,
              memory.net.moments, net.parameters);
    }
    team.copy(memory.net.parameters, scratch.parameters, net.parameters);
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return port.read(memory.net.parameters, settings.net.parameters);
  }
};

struct ClassifierScores {
  static constexpr const char* kName = "classifier-scores";
  static constexpr int kColumns = Classifier::kColumns;

  struct Settings {
    Mlp net;
    int examples = 0;

    TACIT_INLINE int features() const { return net.layers[0].inputs; }
    TACIT_INLINE Tiling tiling() const { return {examples, 16 * kColumns}; }
  };

  struct Task {
    Settings settings;
    std::span<const float> parameters, examples;
  };

  struct Memory {
    float *parameters, *examples, *scores;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : parameters(arena.take<float>(settings.net.parameters)),
          examples(arena.take<float>(std::size_t{1} * settings.features() * settings.examples)),
          scores(arena.take<float>(settings.tiling().padded())) {}
  };

  struct Scratch {
    float* parameters;
    Matrix inputs, activations;

    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : parameters(arena.take<float>(settings.net.parameters)),
          inputs(arena.matrix(settings.features(), kColumns)),
          activations(arena.matrix(settings.net.rows, kColumns)) {}
  };

  using Result = std::vector<float>;  // A logit per example.

  static Extent extent(const Settings& settings) { return {1, settings.tiling().teams()}; }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    port.write(memory.parameters, task.parameters);
    port.write(memory.examples, task.examples);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    using Real = typename Team::Real;
    const float* parameters =
        team.stage(scratch.parameters, memory.parameters, settings.net.parameters);
    const int begin = settings.tiling().first(slice);
    const int end = minimum(begin + settings.tiling().per_team, settings.examples);
    for (int first = begin; first < end; first += kColumns) {
      team.each_cell(
          settings.features(), kColumns, [&]<class Wide>(int row, int column, Wide /*lanes*/) {
            const IntOf<Wide> example =
                minimum(count_from<IntOf<Wide>>(first + column), splat<IntOf<Wide>>(end - 1));
            store(scratch.inputs.at(row, column),
                  gather(memory.examples + row, example * settings.features()));
          });
      const Matrix logits =
          forward(team, settings.net, parameters, scratch.inputs, scratch.activations);
      team.each_lane(kColumns, [&](int column) {
        store(memory.scores + first + column, load<Real>(logits.at(0, column)));
      });
    }
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return port.read(memory.scores, settings.examples);
  }
};

}  // namespace tacit
