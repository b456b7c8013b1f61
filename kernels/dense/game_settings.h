// The settings and the arrays of games that a finished agent plays. A game is one episode.
#pragma once

#include "kernels/dense/discriminator.h"
#include "kernels/dense/frozen_policy.h"
#include "kernels/dense/history.h"
#include "nets/policy_head.h"

namespace tacit {

constexpr int kGamesPerTile = 64;

// kMeasure plays every game to its end. In the other modes the agent, or A, plays each game until
// the eavesdropper's test has decided between "the agent acts" and "A acts".
enum class GameMode { kMeasure, kDetectAgent, kDetectReference };

// The eavesdropper, `lambda` and the exact KL need a world that has that KL.
template <class Env>
struct GameSettings {
  Key key;
  Env env;
  GameMode mode = GameMode::kMeasure;
  int games = 0;
  int steps = Env::kMaxSteps;
  int traced_games =
      0;  // How many games keep their states, or an AnyWorld's observations and views.
  Mlp net;
  PolicyKind agent = PolicyKind::kNet;       // In an AnyWorld, kNone plays at random.
  PolicyKind reference = PolicyKind::kNone;  // Without one, kl_exact is 0.
  float lambda = 0;                          // Above 0, the agent acts under the exact penalty.
  float value_limit = kInfinity;             // A Q-value this large means that training diverged.
  Discriminator discriminator;               // Without layers, or a reference, kl_bound is 0.
  // The rest is for an AnyWorld.
  HeadKind head = HeadKind::kCategorical;
  bool samples = false;      // The agent draws its actions, in place of taking its best.
  ViewHistory history = {};  // Its rows follow the observation among the net's inputs.

  TACIT_INLINE bool measures() const { return mode == GameMode::kMeasure; }
  TACIT_INLINE Tiling tiling() const { return {games, kGamesPerTile}; }
  TACIT_INLINE std::size_t transitions() const { return std::size_t{1} * games * steps; }
  TACIT_INLINE std::size_t traced_states() const {
    return std::size_t{1} * traced_games * (steps + 1);
  }
  TACIT_INLINE int floats_per_trace() const {
    return kIsAnyWorld<Env> ? Intake<Env>::numbers(env) : sizes_of(env).state_words;
  }
  // The rows that a state and the next state take, as nets see them.
  TACIT_INLINE int transition_rows() const { return 2 * sizes_of(env).observations; }
};

// A game's sums over its steps.
template <class Env>
struct GameTotal {
  enum { kTallies, kExactKl = kTallies + kTallyRows<Env>, kBound, kCount };
};

// How a game stands.
struct GameRow {
  enum {
    kSquaredRewards,  // In an AnyWorld. The sum sets a scale, for which float32 will do.
    kOverflow,
    kEvidence,  // The eavesdropper's log-likelihood ratio so far.
    kLastStep,  // 0 while the game goes on; then the step at which it ended, counted from 1.
    kAlarmed,   // 1 if the eavesdropper's alarm ended it.
    kCount
  };
};

enum Player { kAgent, kReference };

template <class Env>
struct GameScratch {
  float *agent, *reference, *discriminator;
  Matrix activations;
  Matrix observations;     // [Player][state, next state][number][game]
  ActionOf<Env>* actions;  // [Player][game]
  std::int32_t* cells;     // [game]: cell * kCells + next cell
  std::int64_t* ended;     // How many games have ended.
  Matrix drawn;            // [number][game]: continuous actions.

  TACIT_INLINE GameScratch(Arena& arena, const GameSettings<Env>& settings)
      : agent(arena.take<float>(net_floats(settings.agent, settings.net))),
        reference(arena.take<float>(net_floats(settings.reference, settings.net))),
        discriminator(arena.take<float>(settings.discriminator.net.parameters)),
        activations(arena.matrix(maximum(settings.net.rows, settings.discriminator.net.rows),
                                 kGamesPerTile)),
        observations(arena.matrix(
            maximum(2 * settings.transition_rows(), settings.net.layers[0].inputs), kGamesPerTile)),
        actions(arena.take<ActionOf<Env>>(std::size_t{2} * kGamesPerTile)),
        cells(arena.take<std::int32_t>(kGamesPerTile)),
        ended(arena.take<std::int64_t>(1)) {
    const WorldSizes sizes = sizes_of(settings.env);
    if (sizes.is_continuous) drawn = arena.matrix(sizes.actions, kGamesPerTile);
  }
};

}  // namespace tacit
