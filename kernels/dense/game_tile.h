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
    team.each(kGamesPerTile, [&](int game) {
      Random random({settings.key, Purpose::kEvaluationStart, 0}, first + game);
      store_state<Env, float>(states, game, settings.env.reset(random));
      for (int row = 0; row < Row::kCount; ++row) *games.at(row, game) = 0;
      for (int row = 0; row < Total::kCount; ++row) *totals.at(row, game) = 0;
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
      const int observations = sizes_of(settings.env).observations;
      for (int row = 0; row < observations; ++row) {
        store(scratch.observations.at(settings.transition_rows() + row, game),
              load<Real>(scratch.observations.at(row, game)));
      }
      for (int row = 0; kIsAnyWorld<Env> && row < settings.history.rows(); ++row) {
        store(scratch.observations.at(observations + row, game),
              load<Real>(history.rows.at(row, first + game)));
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

  // With a discriminator, it also shows where A would have gone, by the game's next draws. An
  // AnyWorld takes none, since a plain world's draws are not carried from one call to the next.
  TACIT_TEAM void take_step(int player, int step) const {
    // A copy need not be read again after each store. An AnyWorld is too large to copy.
    const std::conditional_t<kIsAnyWorld<Env>, const Env&, Env> env = settings.env;
    const Stream draws = stream(step);
    each_instance<Env>(
        team, kGamesPerTile, [&]<class Real>(int game, Real /*lanes*/) TACIT_INLINE_LAMBDA {
          auto active = first_lanes<Real>();
          if constexpr (Terminates<Env>)
            active = load<Real>(games.at(Row::kLastStep, game)) == 0.0F;
          if (!any(active)) return;
          RandomOf<Real> random(draws, first + game);
          if constexpr (kIsAnyWorld<Env>) draw_action(game, random);
          const auto play = [&](int who, int row) TACIT_INLINE_LAMBDA {
            auto state = load_state<Env, Real>(states, game);
            const auto outcome = step_where(active, env, state, action_of<Real>(who, game), random);
            intake.template show<Real>(team, env, state, scratch.observations,
                                       row + sizes_of(env).observations, game, active);
            return std::pair{state, outcome};
          };
          const auto [state, outcome] = play(player, 0);
          if (settings.discriminator.net.depth > 0) play(kReference, settings.transition_rows());
          if constexpr (HasCells<Env>) {
            const auto from = Env::cell(load_state<Env, Real>(states, game));
            store(scratch.cells + game, from * Env::kCells + Env::cell(state));
          }
          add_tallies<Env>(totals, Total::kTallies, game, outcome);
          store_state<Env, Real>(states, game, state);
          if constexpr (kIsAnyWorld<Env>) {
            const Real reward = intake.reward(team, env, outcome, splat<IntOf<Real>>(step + 1), 1);
            add(games.at(Row::kSquaredRewards, game), active ? reward * reward : Real{});
            if (settings.history.rows() > 0)
              each_set_lane(active, [&](int lane) { record_view(game + lane, step); });
          }
          if constexpr (Terminates<Env>)
            each_set_lane(outcome.terminated, [&](int lane) { end_game(game + lane, step); });
        });
  }

 private:
  TACIT_TEAM void record_view(int game, int step) const {
    history.record(team, settings.history, intake, settings.env,
                   load_state<Env, float>(states, game), first + game, step + 1);
  }

  // Every action but the best of a discrete set, which choose_actions has found.
  template <class Real>
  TACIT_TEAM void draw_action(int game, const RandomOf<Real>& random) const {
    const bool at_random = settings.agent == PolicyKind::kNone;
    const auto outputs = [&] { return outputs_of(settings.net, scratch.activations); };
    if (!kMayBeContinuous<Env> || !sizes_of(settings.env).is_continuous) {
      if (at_random) {
        store(actions(kAgent) + game, Categorical<Real>::at_random(random, action_count()));
      } else if (settings.samples) {
        store(actions(kAgent) + game,
              Categorical<Real>(outputs(), action_count(), game).sample(random));
      }
    } else if (at_random) {
      RandomOf<Real> own = random.for_agent();
      const int size = action_count();
      TACIT_UNROLL_NEVER
      for (int i = 0; i < size; ++i) store(scratch.drawn.at(i, game), own.uniform(-1, 1));
      store(actions(kAgent) + game, IntOf<Real>{});
    } else {
      const Gaussian<Real> head(outputs(), action_count(), game, settings.head, log_deviations);
      if (settings.samples) return head.sample_into(scratch.drawn, game, random);
      head.best_into(scratch.drawn, game);
    }
  }

  template <class Real>
  TACIT_TEAM auto action_of(int player, int game) const {
    if constexpr (kMayBeContinuous<Env>) {
      const bool is_continuous = sizes_of(settings.env).is_continuous;
      return AnyAction<Real>{load<IntOf<Real>>(actions(player) + game),
                             is_continuous ? scratch.drawn.at(0, game) : nullptr,
                             scratch.drawn.stride};
    } else {
      return load<IntOf<Real>>(actions(player) + game);
    }
  }
};

}  // namespace tacit
