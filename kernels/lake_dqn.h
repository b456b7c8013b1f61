// DQN in a finite MDP, with or without DP-SGD: dqn, dqn-dp-sgd, dqn-dp-shoe and dqn-dp-adam.
//
// Inputs are one-hot, so a batch has at most one distinct row per state. The net therefore runs on
// the table of all states, and the batch only weighs its cells. An example's gradient is its TD
// error times the gradient of one Q-value, so clipping it is clamping that error, by a norm that
// is found once per cell. The cost of an update hardly depends on the batch size.
#pragma once

#include "kernels/lake_player.h"
#include "kernels/launch/kernel.h"
#include "nets/clipping.h"
#include "nets/initialize.h"
#include "nets/poisson.h"
#include "nets/trainable.h"

namespace tacit {

struct LakeDqn {
  static constexpr const char* kName = "lake-dqn";

  struct Settings {
    static constexpr int kFillPerStep = 256;

    Key key;
    MdpSizes sizes;
    Mlp net;
    NormalWeights weights;
    Optimizer optimizer;
    Privacy privacy;
    float discount = 0;
    float reward_scale = 1;
    float error_scale = 1;          // The size of an ordinary TD error; it places the fixed point.
    float value_limit = kInfinity;  // A Q-value this large means that training diverged.
    float exploration = 0;
    int updates = 0;
    int batch = 0;  // Expected.
    int ring = 0;
    int steps_per_update = 0;
    int episode_steps = 0;
    int target_period = 0;

    TACIT_INLINE int columns() const { return round_up(sizes.states, kLaneMultiple); }
    // The job's first steps fill the ring by random play.
    TACIT_INLINE int fill_steps() const { return divide_up(ring, kFillPerStep); }
  };

  struct Task {
    Settings settings;
    const PackedMdp* mdp = nullptr;
  };

  struct Memory {
    LakePlayer player;
    TrainableNet net;
    float* target_values;  // max Q_target per state, which is all that a target net would give.
    Matrix q_values;       // [action][state], as of the last slice.
    std::int64_t* overflows;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : player(arena, settings.sizes, settings.ring),
          net(arena, settings.net),
          target_values(arena.take<float>(settings.columns())),
          q_values(arena.matrix(settings.sizes.actions, settings.columns())),
          overflows(arena.take<std::int64_t>(1)) {}
  };

  struct Scratch {
    float* parameters;
    Matrix activations;
    float* gradient;
    Matrix deltas;  // Done with before the gradient is written, so the two share memory.
    Matrix input_norms;
    Matrix norms;          // [action][state]: of the gradient of that Q-value.
    std::int64_t* errors;  // [action][state]: the batch's clipped TD errors, in fixed point.
    std::uint32_t* words;
    std::int32_t* positions;

    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : parameters(arena.take<float>(settings.net.parameters)),
          activations(arena.matrix(settings.net.rows, settings.columns())),
          gradient(arena.take<float>(
              at_least(settings.net.parameters, settings.net.rows * activations.stride))),
          deltas{gradient, activations.columns, activations.stride},
          input_norms(arena.matrix(settings.net.depth, settings.columns())),
          norms(arena.matrix(settings.sizes.actions, settings.columns())),
          errors(arena.take<std::int64_t>(std::size_t{1} * settings.sizes.actions *
                                          settings.columns())),
          words(arena.take<std::uint32_t>(LakePlayer::kWords)),
          positions(arena.take<std::int32_t>(kPoissonChunk)) {}

    // The net never reads its input. A null one would hide the scratch's memory space from nvcc.
    TACIT_INLINE const Matrix& no_input() const { return activations; }
  };

  struct Result {
    std::vector<float> parameters;
    Policy policy;
    bool diverged = false;
  };

  static Extent extent(const Settings& settings) {
    return {settings.fill_steps() + settings.updates, 1};
  }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    memory.player.mdp.upload(port, *task.mdp);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    const Learner<Team> learner{team, settings, memory, scratch};
    const Mlp& net = settings.net;
    if (slice.begin == 0) learner.initialize();
    team.copy(scratch.parameters, memory.net.parameters, net.parameters);
    for (int step = slice.begin;; ++step) {
      forward(team, net, scratch.parameters, scratch.no_input(), scratch.activations);
      if (step == slice.end) break;
      learner.play(step);
      const int update = step - settings.fill_steps();
      if (update < 0) continue;
      if (update % settings.target_period == 0) learner.copy_target();
      if (settings.privacy.clips()) learner.measure_gradients();
      learner.sum_clipped_errors(update);
      backward(team, net, scratch.parameters, scratch.no_input(), scratch.activations,
               scratch.gradient);
      add_gradient_noise(team, settings.privacy, settings.batch,
                         {settings.key, Purpose::kGradientNoise, update}, scratch.gradient,
                         net.parameters);
      descend(team, settings.optimizer, update, scratch.parameters, scratch.gradient,
              memory.net.moments, net.parameters);
    }
    team.copy(memory.net.parameters, scratch.parameters, net.parameters);
    learner.save_q_values();
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    const int actions = settings.sizes.actions;
    const std::vector<float> values =
        port.read(memory.q_values.data, std::size_t{1} * actions * settings.columns());
    Result result{port.read(memory.net.parameters, settings.net.parameters), {}};
    for (int state = 0; state < settings.sizes.states; ++state) {
      result.policy.push_back(greedy<float>(&values[state], settings.columns(), actions).action);
    }
    result.diverged = port.read(memory.overflows, 1)[0] > 0 ||
                      !all_below(values, settings.value_limit) || !all_finite(result.parameters);
    return result;
  }

 private:
  template <class Team>
  struct Learner {
    using Real = typename Team::Real;

    Team team;
    const Settings& settings;
    const Memory& memory;
    const Scratch& scratch;

    TACIT_TEAM Matrix q_values() const { return outputs_of(settings.net, scratch.activations); }

    TACIT_TEAM void initialize() const {
      initialize_normal(team, settings.net, settings.weights, settings.key, Purpose::kWeights,
                        memory.net.parameters);
      clear(team, memory.net.moments, settings.net.parameters);
      memory.player.initialize(team);
      team.once([&] { *memory.overflows = 0; });
    }

    TACIT_TEAM void play(int step) const {
      const bool filling = step < settings.fill_steps();
      const int steps =
          filling ? at_most(Settings::kFillPerStep, settings.ring - step * Settings::kFillPerStep)
                  : settings.steps_per_update;
      memory.player.play(team, {settings.key, Purpose::kStep, step}, steps, settings.episode_steps,
                         filling ? 1.0F : settings.exploration, q_values(), scratch.words);
    }

    TACIT_TEAM void copy_target() const {
      const Matrix values = q_values();
      team.each_lane(values.columns, [&](int state) {
        store(memory.target_values + state,
              greedy<Real>(values.at(0, state), values.stride, settings.sizes.actions).value);
      });
    }

    TACIT_TEAM void measure_gradients() const {
      const Mlp& net = settings.net;
      const Matrix directions = outputs_of(net, scratch.deltas);
      measure_inputs(team, net, scratch.no_input(), scratch.activations, scratch.input_norms);
      for (int action = 0; action < settings.sizes.actions; ++action) {
        team.each_cell(settings.sizes.actions, directions.columns, [&](int row, int state) {
          store(directions.at(row, state), splat<Real>(row == action ? 1.0F : 0.0F));
        });
        gradient_norms(team, net, scratch.parameters, scratch.activations, scratch.input_norms,
                       scratch.deltas, scratch.norms.at(action));
      }
    }

    // Replaces each Q-value by its delta: the sum of its examples' clipped TD errors, divided by
    // the expected batch size. Dividing by the actual size would leak it.
    TACIT_TEAM void sum_clipped_errors(int update) const {
      const Matrix values = q_values();
      const Privacy privacy = settings.privacy;
      const int cells = settings.sizes.actions * values.columns;
      // 24 bits lie below the scale and 18 above it, which leaves 21 for the size of the batch.
      const float unit = 0x1p-24F * at_most(settings.error_scale, privacy.clip);
      const float per_unit = 1.0F / unit;
      team.each(cells, [&](int cell) { scratch.errors[cell] = 0; });
      each_poisson_sample(
          team, {settings.key, Purpose::kBatch, update}, settings.ring, settings.batch,
          scratch.positions, [&](int record) {
            const LakeTransition taken = memory.player.ring[record];
            const float future = taken.next < 0 ? 0.0F : memory.target_values[taken.next];
            float error = *values.at(taken.action, taken.state) -
                          (settings.reward_scale * taken.reward + settings.discount * future);
            if (privacy.clips()) {
              error = within(error, privacy.clip / *scratch.norms.at(taken.action, taken.state));
            }
            const float units = error * per_unit;
            if (magnitude(units) < 0x1p42F) {
              // The cast rounds towards zero, so it cannot pass the clip.
              team.add(scratch.errors[taken.action * values.columns + taken.state],
                       static_cast<std::int64_t>(units));
            } else {
              team.add(*memory.overflows, 1);
            }
          });
      const float weight = unit / to_real(settings.batch);
      team.each(values.columns, [&](int state) {
        for (int action = 0; action < settings.sizes.actions; ++action) {
          *values.at(action, state) =
              static_cast<float>(scratch.errors[action * values.columns + state]) * weight;
        }
      });
    }

    TACIT_TEAM void save_q_values() const {
      const Matrix values = q_values();
      team.each_cell(settings.sizes.actions, values.columns, [&](int action, int state) {
        store(memory.q_values.at(action, state), load<Real>(values.at(action, state)));
      });
    }
  };
};

}  // namespace tacit
