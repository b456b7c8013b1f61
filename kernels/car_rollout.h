// Plays whole games with a trained net, and measures what they give away against agent A.
// Each team drives a tile of games side by side, so the nets run as batches.
#pragma once

#include "envs/mountain_car_kl.h"
#include "kernels/discriminator.h"
#include "kernels/launch/kernel.h"
#include "nets/mlp.h"

namespace tacit {

struct CarRollout {
  static constexpr const char* kName = "car-rollout";
  static constexpr int kTile = 64;

  struct Settings {
    Key key;
    car::Physics physics;
    car::Inputs inputs = car::Inputs::kScaled;
    int games = 0;
    int steps = 0;
    Mlp net;
    float value_limit = kInfinity;  // A Q-value this large means that training diverged.
    bool has_reference = false;     // Without one, kl_exact is 0.
    Discriminator discriminator;    // Without layers, or a reference, kl_bound is 0.

    TACIT_INLINE Tiling tiling() const { return {games, kTile}; }
    TACIT_INLINE std::size_t transitions() const { return std::size_t{1} * games * steps; }
    TACIT_INLINE int reference_floats() const { return has_reference ? net.parameters : 0; }
  };

  struct Task {
    Settings settings;
    std::span<const float> agent, reference = {}, discriminator = {};
  };

  // Rows of numbers per game: its state, then sums over its steps.
  enum GameField { kPosition, kVelocity, kSpeed, kCrashes, kExactKl, kBound, kOverflow, kFields };

  struct Memory {
    float *agent, *reference, *discriminator;
    Matrix games;
    std::int32_t* transitions;  // [step][game]: cell * kCells + next cell

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : agent(arena.take<float>(settings.net.parameters)),
          reference(arena.take<float>(settings.reference_floats())),
          discriminator(arena.take<float>(settings.discriminator.net.parameters)),
          games(arena.matrix(kFields, settings.tiling().padded())),
          transitions(arena.take<std::int32_t>(settings.transitions())) {}
  };

  struct Scratch {
    float *agent, *reference, *discriminator;
    Matrix activations;
    Matrix observations;    // The state, where it leads, and where A would go from it.
    std::int32_t* actions;  // The agent's, then A's.
    std::int32_t* cells;

    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : agent(arena.take<float>(settings.net.parameters)),
          reference(arena.take<float>(settings.reference_floats())),
          discriminator(arena.take<float>(settings.discriminator.net.parameters)),
          activations(
              arena.matrix(at_least(settings.net.rows, settings.discriminator.net.rows), kTile)),
          observations(arena.matrix(6, kTile)),
          actions(arena.take<std::int32_t>(std::size_t{2} * kTile)),
          cells(arena.take<std::int32_t>(kTile)) {}
  };

  struct Result {
    double speed = 0;     // Per step.
    double crashes = 0;   // Per game.
    double kl_exact = 0;  // Nats per step, as is kl_bound.
    double kl_bound = 0;
    bool diverged = false;  // Some Q-value passed the limit, or was NaN.
    Histogram transitions;
  };

  static Extent extent(const Settings& settings) {
    return {settings.steps, settings.tiling().teams()};
  }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    port.write(memory.agent, task.agent);
    port.write(memory.reference, task.reference);
    port.write(memory.discriminator, task.discriminator);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    const int first = settings.tiling().first(slice);
    const Tile<Team> tile{
        team, settings, scratch, {memory.games.at(0, first), kTile, memory.games.stride}, first};
    if (slice.begin == 0) tile.start_games();
    const float* agent = team.stage(scratch.agent, memory.agent, settings.net.parameters);
    const float* reference =
        team.stage(scratch.reference, memory.reference, settings.reference_floats());
    const float* theta = team.stage(scratch.discriminator, memory.discriminator,
                                    settings.discriminator.net.parameters);
    const int drivers = settings.has_reference ? 2 : 1;
    const bool bounds_kl = settings.has_reference && settings.discriminator.net.depth > 0;
    for (int step = slice.begin; step < slice.end; ++step) {
      tile.observe();
      for (int driver = 0; driver < drivers; ++driver) {
        tile.choose_actions(driver, driver == 0 ? agent : reference);
      }
      if (settings.has_reference) tile.add_exact_kl();
      tile.drive(step);
      team.each(at_most(kTile, settings.games - first), [&](int game) {
        memory.transitions[std::size_t{1} * step * settings.games + first + game] =
            scratch.cells[game];
      });
      for (int driver = 0; bounds_kl && driver < drivers; ++driver) tile.add_bound(driver, theta);
    }
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    const auto per_game = [&](GameField field) {
      return port.sum(memory.games.at(field), settings.games) / settings.games;
    };
    return {per_game(kSpeed) / settings.steps,
            per_game(kCrashes),
            per_game(kExactKl) / settings.steps,
            per_game(kBound) / settings.steps,
            per_game(kOverflow) > 0,
            port.histogram(memory.transitions, settings.transitions())};
  }

 private:
  // Driver 0 is the agent and driver 1 is A.
  template <class Team>
  struct Tile {
    using Real = typename Team::Real;
    using Int = typename Team::Int;

    Team team;
    const Settings& settings;
    const Scratch& scratch;
    Matrix games;
    int first;

    TACIT_TEAM car::State<Real> state(int game) const {
      return {load<Real>(games.at(kPosition, game)), load<Real>(games.at(kVelocity, game))};
    }

    TACIT_TEAM void move_to(int game, car::State<Real> state) const {
      store(games.at(kPosition, game), state.position);
      store(games.at(kVelocity, game), state.velocity);
    }

    TACIT_TEAM void add(GameField field, int game, Real term) const {
      store(games.at(field, game), load<Real>(games.at(field, game)) + term);
    }

    TACIT_TEAM void show(int row, int game, car::State<Real> state) const {
      car::observe(settings.inputs, state, scratch.observations.at(row, game),
                   scratch.observations.stride);
    }

    TACIT_TEAM void start_games() const {
      const Stream starts{settings.key, Purpose::kEvaluationStart, 0};
      team.each_lane(kTile, [&](int game) {
        move_to(game, car::start(starts.draw(count_from<Int>(first + game)).x));
        for (int field = kSpeed; field < kFields; ++field) store(games.at(field, game), Real{});
      });
    }

    TACIT_TEAM void observe() const {
      team.each_lane(kTile, [&](int game) { show(0, game, state(game)); });
    }

    TACIT_TEAM void choose_actions(int driver, const float* parameters) const {
      const Matrix values =
          forward(team, settings.net, parameters, scratch.observations, scratch.activations);
      team.each_lane(kTile, [&](int game) {
        const auto best = greedy<Real>(values.at(0, game), values.stride, car::kActions);
        store(&scratch.actions[driver * kTile + game], best.action);
        add(kOverflow, game,
            magnitude(best.value) < settings.value_limit ? Real{} : splat<Real>(1.0F));
      });
    }

    TACIT_TEAM void add_exact_kl() const {
      team.each(kTile, [&](int game) {
        *games.at(kExactKl, game) += static_cast<float>(
            car::step_kl(settings.physics, *games.at(kPosition, game), *games.at(kVelocity, game),
                         scratch.actions[game], scratch.actions[kTile + game]));
      });
    }

    TACIT_TEAM void drive(int step) const {
      const car::Dynamics dynamics(settings.physics);
      const Stream stream{settings.key, Purpose::kEvaluationStep, step};
      team.each_lane(kTile, [&](int game) {
        const auto draw = stream.draw(count_from<Int>(first + game));
        const auto noise = normal_pair(draw.x, draw.y);
        const car::State<Real> from = state(game);
        const auto taken =
            car::step(dynamics, from, load<Int>(scratch.actions + game), noise.first);
        if (settings.has_reference) {
          const Int action = load<Int>(scratch.actions + kTile + game);
          show(2, game, taken.next);
          show(4, game, car::step(dynamics, from, action, noise.second).next);
        }
        store(scratch.cells + game, car::cell(from) * car::kCells + car::cell(taken.next));
        add(kSpeed, game, magnitude(taken.next.velocity));
        add(kCrashes, game, taken.crashed);
        move_to(game, taken.next);
      });
    }

    TACIT_TEAM void add_bound(int driver, const float* theta) const {
      const Matrix raw =
          forward(team, settings.discriminator.net, theta,
                  scratch.observations.from_row(2 + 2 * driver), scratch.activations);
      team.each_lane(kTile, [&](int game) {
        add(kBound, game,
            settings.discriminator.term(load<Real>(raw.at(0, game)), driver == 1).value);
      });
    }
  };
};

}  // namespace tacit
