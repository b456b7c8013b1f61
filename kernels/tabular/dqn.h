// DQN in a finite MDP: plain, with DP-SGD, or with functional noise. An example's gradient is its
// TD error times the gradient of one Q-value, so clipping it is clamping that error.
//
//   q_values  [action][state]  the net's outputs for every state, and then their deltas
//   norms     [action][state]  the norm of that Q-value's gradient
//   sums      [action][state]  the batch's clipped TD errors, in fixed point
#pragma once

#include "kernels/kernel.h"
#include "kernels/tabular/functional_noise.h"
#include "kernels/tabular/player.h"
#include "kernels/tabular/table_learner.h"
#include "nets/initialize.h"

namespace tacit {

struct TabularDqn {
  static constexpr const char* kName = "lake-dqn";
  static constexpr bool kTakesWideBlocks = true;

  static constexpr int kCellsAtOnce = 128;  // How many gradient norms are measured side by side.

  struct Settings {
    static constexpr int kFillPerStep = 256;

    Key key;
    MdpSizes sizes;
    Mlp net;
    NormalWeights weights;
    Optimizer optimizer;
    Privacy privacy;
    FunctionalNoise functional_noise;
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
    TACIT_INLINE int cells() const { return sizes.actions * sizes.states; }
    // The job's first steps fill the ring by random play.
    TACIT_INLINE int fill_steps() const { return divide_up(ring, kFillPerStep); }
  };

  struct Task {
    Settings settings;
    const PackedMdp* mdp = nullptr;
  };

  struct Memory {
    TabularPlayer player;
    TrainableNet net;
    Matrix target;         // [action][state]: the table is all that a target net would give.
    float* target_values;  // [state]: the best of `target`.
    Matrix paths;          // The functional noise: of the online net, then of the target.
    Matrix q_values;       // The online net's, with its noise.
    std::int64_t* overflows;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : player(arena, settings.sizes, settings.ring),
          net(arena, settings.net),
          target(arena.matrix(settings.sizes.actions, settings.columns())),
          target_values(arena.take<float>(settings.columns())),
          paths(arena.matrix(2 * settings.sizes.actions, settings.columns())),
          q_values(arena.matrix(settings.sizes.actions, settings.columns())),
          overflows(arena.take<std::int64_t>(1)) {}
  };

  struct Scratch : TableScratch {
    std::uint32_t* words;
    std::int32_t *cell_states, *cell_actions, *cell_count;  // The batch's distinct cells.

    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : TableScratch(arena, settings.net,
                       {1, settings.sizes.actions, settings.sizes.actions, kCellsAtOnce}),
          words(arena.take<std::uint32_t>(TabularPlayer::kWords)),
          cell_states(arena.take<std::int32_t>(settings.cells() + 1)),
          cell_actions(arena.take<std::int32_t>(settings.cells() + 1)),
          cell_count(arena.take<std::int32_t>(1)) {}
  };

  struct Result {
    std::vector<float> parameters;
    std::vector<float> q_values, noise;  // [state][action]. The Q-values include the noise.
    Policy policy;
    bool diverged = false;
  };

  static Extent extent(const Settings& settings) {
    return {settings.fill_steps() + settings.updates, 1, settings.fill_steps()};
  }
  static Mlp& main_net(Settings& settings) { return settings.net; }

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
      memory.player.mdp.bar_gaps(team, learner.q_values());
      if (step == slice.end) break;
      const int update = step - settings.fill_steps();
      if (update >= 0 && update % settings.target_period == 0) learner.copy_target();
      if (update >= 0 && settings.functional_noise.is_on()) {
        learner.play_under_noise(step);
      } else {
        learner.play(step);
      }
      if (update < 0) continue;
      const bool is_drawn = settings.privacy.clips() && learner.measure_gradients(update);
      learner.sum_clipped_errors(update, is_drawn);
      descend_privately(team, net, settings.optimizer, settings.privacy, settings.batch,
                        {settings.key, Purpose::kGradientNoise, update}, scratch,
                        memory.net.moments);
    }
    team.copy(memory.net.parameters, scratch.parameters, net.parameters);
    learner.add_online_noise(memory.q_values);
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    const int actions = settings.sizes.actions;
    std::vector<float> values =
        port.read(memory.q_values.data, std::size_t{1} * actions * settings.columns());
    const std::vector<float> paths = port.read(memory.paths.data, values.size());
    Result result{port.read(memory.net.parameters, settings.net.parameters), {}, {}, {}};
    for (int state = 0; state < settings.sizes.states; ++state) {
      result.policy.push_back(greedy<float>(&values[state], settings.columns(), actions).action);
      for (int action = 0; action < actions; ++action) {
        result.q_values.push_back(values[action * settings.columns() + state]);
        result.noise.push_back(paths[action * settings.columns() + state]);
      }
    }
    std::erase(values, kBarred);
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
      team.each(2 * settings.sizes.actions * settings.columns(),
                [&](int i) { memory.paths.data[i] = 0.0F; });
      memory.player.initialize(team);
      team.once([&] { *memory.overflows = 0; });
    }

    TACIT_TEAM void play(int step) const {
      const bool filling = step < settings.fill_steps();
      const int steps =
          filling ? minimum(Settings::kFillPerStep, settings.ring - step * Settings::kFillPerStep)
                  : settings.steps_per_update;
      memory.player.play(team, {settings.key, Purpose::kStep, step}, 0, steps,
                         settings.episode_steps, filling ? 1.0F : settings.exploration, q_values(),
                         scratch.words);
    }

    // Steps are taken one by one, since each episode has noise of its own. Afterwards the online
    // and the target values both hold the last episode's.
    TACIT_TEAM void play_under_noise(int step) const {
      for (int i = 0; i < settings.steps_per_update; ++i) {
        const TabularPlayer::Place place = *memory.player.place;
        const bool begins = place.ends_episode(settings.episode_steps);
        const bool redraws = begins || (i == 0 && step == settings.fill_steps());
        if (redraws) {
          settings.functional_noise.draw(
              team, {settings.key, Purpose::kFunctionalNoise, place.episodes + (begins ? 1 : 0)},
              memory.paths, 2 * settings.sizes.actions);
        }
        if (redraws || i == 0) add_online_noise(memory.q_values);
        memory.player.play(team, {settings.key, Purpose::kStep, step}, i, i + 1,
                           settings.episode_steps, settings.exploration, memory.q_values,
                           scratch.words);
      }
      add_online_noise(q_values());
      find_target_values();
    }

    TACIT_TEAM void add_online_noise(const Matrix& noisy) const {
      const Matrix values = q_values();
      team.each_cell(settings.sizes.actions, values.columns,
                     [&]<class Wide>(int action, int state, Wide /*lanes*/) {
                       store(noisy.at(action, state),
                             load<Wide>(values.at(action, state)) +
                                 load<Wide>(memory.paths.at(action, state)));
                     });
    }

    TACIT_TEAM void copy_target() const {
      const Matrix values = q_values();
      team.each_cell(settings.sizes.actions, values.columns,
                     [&]<class Wide>(int action, int state, Wide /*lanes*/) {
                       store(memory.target.at(action, state), load<Wide>(values.at(action, state)));
                     });
      find_target_values();
    }

    TACIT_TEAM void find_target_values() const {
      const int actions = settings.sizes.actions;
      team.each_lane(settings.columns(), [&](int state) {
        Real best = splat<Real>(-kInfinity);
        for (int action = 0; action < actions; ++action) {
          best = maximum(load<Real>(memory.target.at(action, state)) +
                             load<Real>(memory.paths.at(actions + action, state)),
                         best);
        }
        store(memory.target_values + state, best);
      });
    }

    template <class Visit>
    TACIT_TEAM bool each_example(int update, bool is_drawn, Visit visit) const {
      return each_poisson_sample(
          team, {settings.key, Purpose::kBatch, update}, settings.ring, settings.batch,
          scratch.positions, [&](int record) { visit(memory.player.ring[record]); }, is_drawn);
    }

    struct CellList {
      int count;
      bool is_drawn;  // Whether the scratch holds the batch.
    };

    // Lists the batch's distinct cells. A large batch has nearly all, so all are listed instead.
    TACIT_TEAM CellList list_cells(int update) const {
      const auto put = [&](int place, int state, int action) {
        scratch.cell_states[place] = state;
        scratch.cell_actions[place] = action;
      };
      const int states = settings.sizes.states;
      if (settings.batch > 8 * settings.cells()) {
        team.each(settings.cells(), [&](int cell) { put(cell, cell % states, cell / states); });
        return {settings.cells(), false};
      }
      team.each_cell(settings.sizes.actions, scratch.norms.columns,
                     [&]<class Wide>(int action, int state, Wide /*lanes*/) {
                       store(scratch.norms.at(action, state), Wide{});
                       if (action + state == 0) *scratch.cell_count = 0;
                     });
      const bool is_drawn = each_example(update, false, [&](LakeTransition taken) {
        const bool is_new = team.claim(*scratch.norms.at(taken.action, taken.state));
        if constexpr (kLanesOf<Real> != 1) {
          // A CPU would mispredict a branch on is_new, so it always writes at the list's end.
          put(*scratch.cell_count, taken.state, taken.action);
          *scratch.cell_count += is_new ? 1 : 0;
        } else if (is_new) {
          put(team.take_number(*scratch.cell_count), taken.state, taken.action);
        }
      });
      return {*scratch.cell_count, is_drawn};
    }

    // A lane measures one cell of the batch. The order of the list changes no norm. Returns whether
    // the scratch holds the batch.
    TACIT_TEAM bool measure_gradients(int update) const {
      using Int = typename Team::Int;
      constexpr int kCount = kLanesOf<Real>;
      const CellList list = list_cells(update);
      const int cells = list.count;
      for (int first = 0; first < cells; first += scratch.work.columns) {
        team.each_lane(minimum(cells - first, scratch.work.columns), [&](int column) {
          const Int place = minimum(count_from<Int>(first + column), splat<Int>(cells - 1));
          const Int state = gather(scratch.cell_states, place);
          const Int action = gather(scratch.cell_actions, place);
          const auto products = gradient_products<Real, 1, 0>(
              settings.net, scratch.parameters,
              [&](int row) { return gather(scratch.activations.at(row, 0), state); }, scratch.work,
              column,
              [&](int /*d*/, int output) { return action == output ? splat<Real>(1.0F) : Real{}; });
          float norms[kCount];
          store(norms, square_root(products.of[0][0]));
          for (int lane = 0, i = first + column; lane < kCount && i < cells; ++lane, ++i) {
            *scratch.norms.at(scratch.cell_actions[i], scratch.cell_states[i]) = norms[lane];
          }
        });
      }
      return list.is_drawn;
    }

    // Replaces each Q-value by its delta: the batch's mean of its clipped TD errors.
    TACIT_TEAM void sum_clipped_errors(int update, bool is_drawn) const {
      const Matrix values = q_values();
      const Privacy privacy = settings.privacy;
      const BatchSums<Team> errors(team, scratch, settings.sizes.actions,
                                   minimum(settings.error_scale, privacy.clip), settings.batch,
                                   memory.overflows);
      each_example(update, is_drawn, [&](LakeTransition taken) {
        const float future = taken.next < 0 ? 0.0F : memory.target_values[taken.next];
        float error = *values.at(taken.action, taken.state) -
                      (settings.reward_scale * taken.reward + settings.discount * future);
        if (privacy.clips()) {
          error =
              clamp_magnitude(error, privacy.clip / *scratch.norms.at(taken.action, taken.state));
        }
        errors.add(taken.action, taken.state, error);
      });
      team.each_lane(values.columns, [&](int state) {
        for (int action = 0; action < settings.sizes.actions; ++action) {
          store(values.at(action, state), errors.mean(action, state));
        }
      });
    }
  };
};

}  // namespace tacit
