// Whole games of a finished agent, beside what agent A would do in each of its states. A team
// drives a tile of games side by side, so the nets run as batches.
#pragma once

#include "kernels/car_pilot.h"
#include "kernels/discriminator.h"

namespace tacit {

constexpr int kGamesPerTile = 64;

struct CarGameSettings {
  // kMeasure plays every game to its end. The others are the eavesdropper's test of "the agent
  // drives" against "A drives", on games of the agent or of A, each until it is decided.
  enum class Mode { kMeasure, kDetectAgent, kDetectReference };

  Key key;
  car::Physics physics;
  car::Inputs inputs = car::Inputs::kScaled;
  Mode mode = Mode::kMeasure;
  int games = 0;
  int steps = 0;
  int traced_games = 0;  // The first so many keep their states.
  Mlp net;
  PilotKind agent = PilotKind::kNet;
  PilotKind reference = PilotKind::kNone;  // Without one, kl_exact is 0.
  float lambda = 0;                        // Of the exact penalty, which the agent then acts under.
  float value_limit = kInfinity;           // A Q-value this large means that training diverged.
  Discriminator discriminator;             // Without layers, or a reference, kl_bound is 0.

  TACIT_INLINE bool measures() const { return mode == Mode::kMeasure; }
  TACIT_INLINE Tiling tiling() const { return {games, kGamesPerTile}; }
  TACIT_INLINE std::size_t transitions() const { return std::size_t{1} * games * steps; }
  TACIT_INLINE std::size_t traced_states() const {
    return std::size_t{1} * traced_games * (steps + 1);
  }
};

// Rows of numbers per game: its state, then sums over its steps, then the eavesdropper's.
struct GameField {
  enum {
    kPosition,
    kVelocity,
    kSpeed,
    kCrashes,
    kExactKl,
    kBound,
    kOverflow,
    kEvidence,  // The log-likelihood ratio so far.
    kDecided,   // 0 until the step of the alarm, counted from 1; -1 once no alarm can come.
    kCount
  };
};

struct CarGameScratch {
  float *agent, *reference, *discriminator;
  Matrix activations;
  Matrix observations;    // The state and where it leads; the state and where A would go.
  std::int32_t* actions;  // The agent's, then A's.
  std::int32_t* cells;
  float* noise;
  std::int64_t* decided;

  TACIT_INLINE CarGameScratch(Arena& arena, const CarGameSettings& settings)
      : agent(arena.take<float>(PilotMemory::net_floats(settings.agent, settings.net))),
        reference(arena.take<float>(PilotMemory::net_floats(settings.reference, settings.net))),
        discriminator(arena.take<float>(settings.discriminator.net.parameters)),
        activations(arena.matrix(at_least(settings.net.rows, settings.discriminator.net.rows),
                                 kGamesPerTile)),
        observations(arena.matrix(8, kGamesPerTile)),
        actions(arena.take<std::int32_t>(std::size_t{2} * kGamesPerTile)),
        cells(arena.take<std::int32_t>(kGamesPerTile)),
        noise(arena.take<float>(kGamesPerTile)),
        decided(arena.take<std::int64_t>(1)) {}
};

template <class Team>
struct CarGameTile {
  using Real = typename Team::Real;
  using Int = typename Team::Int;

  enum Driver { kAgent, kReference };

  Team team;
  const CarGameSettings& settings;
  const CarGameScratch& scratch;
  Matrix games;
  int first;

  template <class Lanes>
  TACIT_TEAM car::State<Lanes> state(int game) const {
    return {load<Lanes>(games.at(GameField::kPosition, game)),
            load<Lanes>(games.at(GameField::kVelocity, game))};
  }

  TACIT_TEAM void start_games() const {
    const Stream starts{settings.key, Purpose::kEvaluationStart, 0};
    team.each_lane(kGamesPerTile, [&](int game) {
      move_to(game, car::start(starts.draw(count_from<Int>(first + game)).x));
      for (int field = GameField::kSpeed; field < GameField::kCount; ++field) {
        store(games.at(field, game), Real{});
      }
    });
  }

  TACIT_TEAM void observe() const {
    team.each_lane(kGamesPerTile, [&](int game) {
      show(0, game, state<Real>(game));
      show(4, game, state<Real>(game));
    });
  }

  TACIT_TEAM void choose_actions(int driver, PilotKind kind, const float* net,
                                 const std::int32_t* grid) const {
    if (kind == PilotKind::kGrid) {
      team.each_lane(kGamesPerTile, [&](int game) {
        store(actions(driver) + game, car::grid::action(grid, state<Real>(game)));
      });
      return;
    }
    const Matrix values =
        forward(team, settings.net, net, scratch.observations, scratch.activations);
    team.each_lane(kGamesPerTile, [&](int game) {
      const auto best = greedy<Real>(values.at(0, game), values.stride, car::kActions);
      store(actions(driver) + game, best.action);
      add(games.at(GameField::kOverflow, game),
          magnitude(best.value) < settings.value_limit ? Real{} : splat<Real>(1.0F));
    });
  }

  // Call it after the agent's own choice. A price only matters where the net prefers its action.
  TACIT_TEAM void choose_under_penalty() const {
    const Matrix values = outputs_of(settings.net, scratch.activations);
    team.each(kGamesPerTile, [&](int game) {
      const int reference_action = actions(kReference)[game];
      TACIT_UNROLL_NEVER
      for (int action = 0; action < car::kActions; ++action) {
        if (action == reference_action) continue;
        if (*values.at(action, game) < *values.at(reference_action, game)) continue;
        *values.at(action, game) -= exact_penalty(settings.physics, settings.lambda,
                                                  state<float>(game), action, reference_action);
      }
      actions(kAgent)[game] =
          greedy<float>(values.at(0, game), values.stride, car::kActions).action;
    });
  }

  TACIT_TEAM void add_exact_kl() const {
    team.each(kGamesPerTile, [&](int game) {
      *games.at(GameField::kExactKl, game) +=
          exact_penalty(settings.physics, 1, state<float>(game), actions(kAgent)[game],
                        actions(kReference)[game]);
    });
  }

  // The step's noise is drawn first, since the eavesdropper weighs it in the state before the move.
  TACIT_TEAM void draw_noise(int step) const {
    const Stream stream{settings.key, Purpose::kEvaluationStep, step};
    team.each_lane(kGamesPerTile, [&](int game) {
      const auto draw = stream.draw(count_from<Int>(first + game));
      const auto noise = normal_pair(draw.x, draw.y);
      store(scratch.noise + game, noise.first);
      if (settings.discriminator.net.depth == 0) return;
      show(6, game, next(game, kReference, noise.second).next);
    });
  }

  // Wald's test: the alarm sounds when the evidence passes ln 99. On games of A that happens with a
  // chance of at most exp(evidence) / 99 (Ville's inequality), so a game can be given up far below.
  TACIT_TEAM void weigh_evidence(int driver, int step) const {
    constexpr float kAlarm = 4.59511985F;
    constexpr float kGiveUp = -40;
    team.each(kGamesPerTile, [&](int game) {
      float& decided = *games.at(GameField::kDecided, game);
      if (decided != 0) return;
      const car::State<float> from = state<float>(game);
      const auto for_driver = static_cast<float>(
          car::step_log_ratio(settings.physics, from.position, from.velocity, actions(driver)[game],
                              actions(1 - driver)[game], scratch.noise[game]));
      const float evidence = *games.at(GameField::kEvidence, game) +=
          driver == kAgent ? for_driver : -for_driver;
      if (evidence > kAlarm) decided = to_real(step + 1);
      if (evidence < kGiveUp && driver == kReference) decided = -1;
      if (decided != 0) team.add(*scratch.decided, 1);
    });
  }

  TACIT_TEAM void count_decided() const {
    team.once([&] { *scratch.decided = 0; });
    team.each(kGamesPerTile, [&](int game) {
      if (*games.at(GameField::kDecided, game) != 0) team.add(*scratch.decided, 1);
    });
  }

  TACIT_TEAM void drive(int driver) const {
    team.each_lane(kGamesPerTile, [&](int game) {
      const auto taken = next(game, driver, load<Real>(scratch.noise + game));
      show(2, game, taken.next);
      store(scratch.cells + game,
            car::cell(state<Real>(game)) * car::kCells + car::cell(taken.next));
      add(games.at(GameField::kSpeed, game), magnitude(taken.next.velocity));
      add(games.at(GameField::kCrashes, game), taken.crashed);
      move_to(game, taken.next);
    });
  }

  TACIT_TEAM void add_bound(int driver, const float* theta) const {
    const Discriminator& discriminator = settings.discriminator;
    const Matrix raw =
        forward(team, discriminator.net, theta,
                scratch.observations.from_row(4 * driver + discriminator.unseen_rows()),
                scratch.activations);
    team.each_lane(kGamesPerTile, [&](int game) {
      add(games.at(GameField::kBound, game),
          discriminator.term(load<Real>(raw.at(0, game)), driver == kReference).value);
    });
  }

 private:
  TACIT_TEAM std::int32_t* actions(int driver) const {
    return scratch.actions + driver * kGamesPerTile;
  }

  TACIT_TEAM car::Step<Real> next(int game, int driver, Real noise) const {
    return car::step(car::Dynamics(settings.physics), state<Real>(game),
                     load<Int>(actions(driver) + game), noise);
  }

  TACIT_TEAM void move_to(int game, car::State<Real> to) const {
    store(games.at(GameField::kPosition, game), to.position);
    store(games.at(GameField::kVelocity, game), to.velocity);
  }

  TACIT_TEAM void show(int row, int game, car::State<Real> shown) const {
    car::observe(settings.inputs, shown, scratch.observations.at(row, game),
                 scratch.observations.stride);
  }
};

}  // namespace tacit
