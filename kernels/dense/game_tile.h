// Plays a tile of games side by side, so that the nets run as batches.
#pragma once

#include <utility>

#include "kernels/dense/game_settings.h"

namespace tacit {

template <class Team, class Env>
struct GameTile {
  using Row = GameRow;
  using Total = GameTotal<Env>;

  Team team;
  const GameSettings<Env>& settings;
  const GameScratch<Env>& scratch;
  const Intake<Env>& intake;
  Matrix states, games;
  Totals totals;
  int first;  // The number of its first game.
  const HistoryMemory& history;
  const float* log_deviations;

  TACIT_TEAM ActionOf<Env>* actions(int player) const {
    return scratch.actions + player * kGamesPerTile;
  }
  TACIT_TEAM int action_count() const { return sizes_of(settings.env).actions; }
  TACIT_TEAM bool has_ended(int game) const { return *games.at(Row::kLastStep, game) != 0; }
  TACIT_TEAM Stream stream(int step) const {
    return {settings.key, Purpose::kEvaluationStep, step};
  }

  TACIT_TEAM void end_game(int game, int step) const {
    *games.at(Row::kLastStep, game) = to_real(step + 1);
    team.add(*scratch.ended, 1);
  }

  TACIT_TEAM void start_games() const {
    each_instance<Env>(team, kGamesPerTile, [&]<class Real>(int game, Real /*lanes*/) {
      RandomOf<Real> random({settings.key, Purpose::kEvaluationStart, 0}, first + game);
      store_state<Env, Real>(states, game, settings.env.reset(random));
      for (int row = 0; row < Row::kCount; ++row) store(games.at(row, game), Real{});
      for (int row = 0; row < Total::kCount; ++row) TotalOf<Real>{}.store_at(totals.at(row, game));
      if constexpr (kIsAnyWorld<Env>) history.forget(settings.history, first + game);
    });
  }

  TACIT_TEAM void count_ended() const {
    team.once([&] { *scratch.ended = 0; });
    team.each(kGamesPerTile, [&](int game) {
      if (has_ended(game)) team.add(*scratch.ended, 1);
    });
  }

  TACIT_TEAM void observe() const {
    each_instance<Env>(team, kGamesPerTile, [&]<class Real>(int game, Real /*lanes*/) {
      const auto state = load_state<Env, Real>(states, game);
      intake.template show<Real>(team, settings.env, state, scratch.observations, 0, game);
      intake.template show<Real>(team, settings.env, state, scratch.observations,
                                 settings.transition_rows(), game);
      if constexpr (kIsAnyWorld<Env>) {
        copy_column(scratch.observations.from_row(sizes_of(settings.env).observations), game,
                    history.rows, first + game, settings.history.rows());
      }
    });
  }

  TACIT_TEAM void choose_actions(int player, PolicyKind kind, const float* net,
                                 [[maybe_unused]] const std::int32_t* table) const {
    if (kIsAnyWorld<Env> && kind == PolicyKind::kNone) return;
    if constexpr (HasPolicyTable<Env>) {
      if (kind == PolicyKind::kTable) {
        return each_instance<Env>(team, kGamesPerTile, [&]<class Real>(int game, Real /*lanes*/) {
          store(actions(player) + game,
                Env::table_action(table, load_state<Env, Real>(states, game)));
        });
      }
    }
    using Real = typename Team::Real;
    const Matrix values =
        forward(team, settings.net, net, scratch.observations, scratch.activations);
    team.each_lane(kGamesPerTile, [&](int game) {
      const auto best = Categorical<Real>::best(values, action_count(), game);
      store(actions(player) + game, best.action);
      add(games.at(Row::kOverflow, game),
          magnitude(best.value) < settings.value_limit ? Real{} : splat<Real>(1.0F));
    });
  }

  // Call it after the agent's own choice. A's action is free, so an action that the net values
  // below A's cannot win, and needs no price.
  TACIT_TEAM void choose_under_exact_penalty() const {
    const Matrix values = outputs_of(settings.net, scratch.activations);
    team.each(kGamesPerTile, [&](int game) {
      const int reference_action = actions(kReference)[game];
      const int count = action_count();
      TACIT_UNROLL_NEVER
      for (int action = 0; action < count; ++action) {
        if (action == reference_action) continue;
        if (*values.at(action, game) < *values.at(reference_action, game)) continue;
        *values.at(action, game) -=
            settings.lambda *
            settings.env.kl(load_state<Env, float>(states, game), action, reference_action);
      }
      actions(kAgent)[game] = Categorical<float>::best(values, action_count(), game).action;
    });
  }

  // With a discriminator, it also shows where A would have gone, by the game's next draws.
  TACIT_TEAM void take_step(int player, int step) const {
    // A copy need not be read again after each store. An AnyWorld is too large to copy.
    const std::conditional_t<kIsAnyWorld<Env>, const Env&, Env> env = settings.env;
    const Stream draws = stream(step);
    each_instance<Env>(
        team, kGamesPerTile, [&]<class Real>(int game, Real /*lanes*/) TACIT_INLINE_LAMBDA {
          if (Terminates<Env> && has_ended(game)) return;
          RandomOf<Real> random(draws, first + game);
          if constexpr (kIsAnyWorld<Env>) draw_action(game, random);
          const auto play = [&](int who, int row) TACIT_INLINE_LAMBDA {
            auto state = load_state<Env, Real>(states, game);
            const auto outcome = env.step(state, action_of<Real>(who, game), random);
            intake.template show<Real>(team, env, state, scratch.observations,
                                       row + sizes_of(env).observations, game);
            return std::pair{state, outcome};
          };
          const auto [state, outcome] = play(player, 0);
          if (settings.discriminator.net.depth > 0) play(kReference, settings.transition_rows());
          if constexpr (HasCells<Env>) {
            const auto from = Env::cell(load_state<Env, Real>(states, game));
            store(scratch.cells + game, from * Env::kCells + Env::cell(state));
          }
          add_tallies<Env>(totals, Total::kTallies, game, outcome);
          if constexpr (kIsAnyWorld<Env>) {
            const float reward = intake.reward(team, env, outcome, step + 1, 1);
            *games.at(Row::kSquaredRewards, game) += reward * reward;
            if (settings.history.rows() > 0)
              history.record(team, settings.history, intake, env, state, first + game, step + 1);
          }
          store_state<Env, Real>(states, game, state);
          if constexpr (Terminates<Env>) {
            if (outcome.terminated) end_game(game, step);
          }
        });
  }

 private:
  // Every action but the best of a discrete set, which choose_actions has found.
  TACIT_TEAM void draw_action(int game, const Random& random) const {
    const bool at_random = settings.agent == PolicyKind::kNone;
    const auto outputs = [&] { return outputs_of(settings.net, scratch.activations); };
    if (!kMayBeContinuous<Env> || !sizes_of(settings.env).is_continuous) {
      if (at_random) {
        actions(kAgent)[game] = Categorical<float>::at_random(random, action_count());
      } else if (settings.samples) {
        actions(kAgent)[game] = Categorical<float>(outputs(), action_count(), game).sample(random);
      }
    } else if (at_random) {
      Random own = random.for_agent();
      const int size = action_count();
      TACIT_UNROLL_NEVER
      for (int i = 0; i < size; ++i) *scratch.drawn.at(i, game) = own.uniform(-1, 1);
      actions(kAgent)[game] = 0;
    } else {
      const Gaussian<float> head(outputs(), action_count(), game, settings.head, log_deviations);
      if (settings.samples) return head.sample_into(scratch.drawn, game, random);
      head.best_into(scratch.drawn, game);
    }
  }

  template <class Real>
  TACIT_TEAM auto action_of(int player, int game) const {
    if constexpr (kMayBeContinuous<Env>) {
      const bool is_continuous = sizes_of(settings.env).is_continuous;
      return AnyAction{actions(player)[game], is_continuous ? scratch.drawn.at(0, game) : nullptr,
                       scratch.drawn.stride};
    } else {
      return load<IntOf<Real>>(actions(player) + game);
    }
  }
};

}  // namespace tacit
