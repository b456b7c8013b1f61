// Plays games in any world, and keeps every step, as a log would. A team plays a tile of 64 games.
//
//   steps  [game][step][observation, action, reward, terminated]; the last has only its observation
#pragma once

#include "kernels/dense/intake.h"
#include "nets/policy_head.h"

namespace tacit {

template <class Env>
struct Recorder {
  static constexpr bool kTakesWideBlocks = true;
  static constexpr int kTile = 64;

  struct Settings {
    Key key;
    Env env;
    Mlp net;  // It takes observations as they are. Without layers, all play is random.
    float random_share = 1;  // Of the actions. The others are the net's best.
    int first_game = 0, games = 0;

    TACIT_INLINE int observations() const { return sizes_of(env).observations; }
    TACIT_INLINE int action_numbers() const {
      return sizes_of(env).is_continuous ? sizes_of(env).actions : 1;
    }
    TACIT_INLINE int width() const { return observations() + action_numbers() + 2; }
    TACIT_INLINE int floats_per_game() const { return (sizes_of(env).max_steps + 1) * width(); }
    TACIT_INLINE Tiling tiling() const { return {games, kTile}; }
    TACIT_INLINE std::size_t floats() const {
      return std::size_t{1} * tiling().padded() * floats_per_game();
    }
  };

  struct Task {
    Settings settings;
    std::span<const float> parameters;
  };

  struct Memory {
    float *parameters, *steps;
    Matrix states;
    Intake<Env> intake;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : parameters(arena.take<float>(settings.net.parameters)),
          steps(arena.take<float>(settings.floats())),
          states(arena.matrix(sizes_of(settings.env).state_words, settings.tiling().padded())),
          intake(arena, settings.env) {}
  };

  struct Scratch {
    float* parameters;
    Matrix inputs, activations;

    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : parameters(arena.take<float>(settings.net.parameters)),
          inputs(arena.matrix(settings.observations(), kTile)),
          activations(arena.matrix(settings.net.rows, kTile)) {}
  };

  struct Result {
    std::vector<float> steps;  // Continuous actions have their bounds at -1 and 1.
    WorldFault fault;
  };

  static Extent extent(const Settings& settings) {
    return {sizes_of(settings.env).max_steps, settings.tiling().teams()};
  }
  static void each_world(Settings& settings, auto visit) { visit(settings.env); }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    port.write(memory.parameters, task.parameters);
    memory.intake.upload(port, task.settings.env);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    const int first = settings.tiling().first(slice);
    const int width = settings.width();
    const auto row_of = [&](int game, int step) {
      return memory.steps + std::size_t{1} * (first + game) * settings.floats_per_game() +
             step * width;
    };
    const auto keep = [&](int game, int step, const auto& state) TACIT_INLINE_LAMBDA {
      store_state<Env, float>(memory.states, first + game, state);
      memory.intake.template show<float>(team, settings.env, state, {row_of(game, step), 1, 1}, 0,
                                         0);
    };
    if (slice.begin == 0) {
      team.each(kTile * settings.floats_per_game(), [&](int i) { row_of(0, 0)[i] = 0.0F; });
      team.each(kTile, [&](int game) {
        Random random({settings.key, Purpose::kStart, 0}, settings.first_game + first + game);
        keep(game, 0, settings.env.reset(random));
      });
    }
    const float* parameters =
        team.stage(scratch.parameters, memory.parameters, settings.net.parameters);
    for (int step = slice.begin; step < slice.end; ++step) {
      team.each(kTile, [&](int game) {
        copy_column(scratch.inputs, game, {row_of(game, step), 1, 1}, 0, settings.observations());
      });
      if (settings.net.depth > 0)
        forward(team, settings.net, parameters, scratch.inputs, scratch.activations);
      team.each(kTile, [&](int game) {
        float* const row = row_of(game, step);
        // The mark of an ending is carried on, so that every later row is known to be empty.
        if (step > 0 && row[-1] != 0) return store(row + width - 1, 1.0F);
        Random random({settings.key, Purpose::kStep, step}, settings.first_game + first + game);
        const Matrix action{row + settings.observations(), 1, 1};
        choose(settings, scratch, game, random, action);
        auto state = load_state<Env, float>(memory.states, first + game);
        const auto outcome =
            settings.env.step(state, stored_action<float>(settings.env, action, 0), random);
        row[width - 2] = memory.intake.reward(team, settings.env, outcome, step + 1, 1);
        row[width - 1] = outcome.terminated ? 1.0F : 0.0F;
        keep(game, step + 1, state);
      });
    }
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return {port.read(memory.steps, settings.floats()), memory.intake.collect(port, settings.env)};
  }

 private:
  TACIT_INLINE static void choose(const Settings& settings, const Scratch& scratch, int game,
                                  const Random& random, const Matrix& action) {
    const int count = sizes_of(settings.env).actions;
    Random own = random.for_agent();
    const bool at_random = own.uniform() <= settings.random_share || settings.net.depth == 0;
    const auto outputs = [&] { return outputs_of(settings.net, scratch.activations); };
    if (!sizes_of(settings.env).is_continuous) {
      *action.at(0) = to_real(at_random ? own.below(count)
                                        : Categorical<float>::best(outputs(), count, game).action);
      return;
    }
    TACIT_UNROLL_NEVER
    for (int i = 0; i < count; ++i)
      *action.at(i) = at_random ? own.uniform(-1, 1) : clamp_magnitude(*outputs().at(i, game), 1);
  }
};

}  // namespace tacit
