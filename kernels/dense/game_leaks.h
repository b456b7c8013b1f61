// What a step of a tile of games gives away, when agent A would have acted otherwise.
#pragma once

#include "kernels/dense/game_tile.h"

namespace tacit {

// Before the step is taken.
template <class Team, class Env>
TACIT_TEAM void add_exact_kl(const GameTile<Team, Env>& tile) {
  tile.team.each(kGamesPerTile, [&](int game) {
    if (Terminates<Env> && tile.has_ended(game)) return;
    *tile.totals.at(GameTotal<Env>::kExactKl, game) +=
        tile.settings.env.kl(load_state<Env, float>(tile.states, game), tile.actions(kAgent)[game],
                             tile.actions(kReference)[game]);
  });
}

// Wald's test, before `player` takes the step: the alarm sounds when the evidence passes ln 99. On
// games of A that happens with a chance of at most exp(evidence) / 99 (Ville's inequality), so a
// game can be given up far below.
template <class Team, class Env>
TACIT_TEAM void weigh_evidence(const GameTile<Team, Env>& tile, int player, int step) {
  using Row = GameRow;
  constexpr float kAlarm = 4.59511985F;
  constexpr float kGiveUp = -40;
  tile.team.each(kGamesPerTile, [&](int game) {
    const int action = tile.actions(player)[game];
    const int other = tile.actions(1 - player)[game];
    if (action == other || tile.has_ended(game)) return;
    Random random(tile.stream(step), tile.first + game);
    const float for_player = tile.settings.env.log_ratio(load_state<Env, float>(tile.states, game),
                                                         action, other, random);
    const float evidence = *tile.games.at(Row::kEvidence, game) +=
        player == kAgent ? for_player : -for_player;
    if (evidence > kAlarm) *tile.games.at(Row::kAlarmed, game) = 1;
    if (evidence > kAlarm || (evidence < kGiveUp && player == kReference))
      tile.end_game(game, step);
  });
}

// One player's half of the discriminator's lower bound on the KL, after the step is taken.
template <class Team, class Env>
TACIT_TEAM void add_bound(const GameTile<Team, Env>& tile, int player, int step,
                          const float* theta) {
  using Real = typename Team::Real;
  const Discriminator& discriminator = tile.settings.discriminator;
  const int first_row = player * tile.settings.transition_rows() +
                        discriminator.unseen_rows(sizes_of(tile.settings.env).observations);
  const Matrix raw =
      forward(tile.team, discriminator.net, theta, tile.scratch.observations.from_row(first_row),
              tile.scratch.activations);
  tile.team.each_lane(kGamesPerTile, [&](int game) {
    Real term = discriminator.term(load<Real>(raw.at(0, game)), player == kReference).value;
    if constexpr (Terminates<Env>) {
      const Real last_step = load<Real>(tile.games.at(GameRow::kLastStep, game));
      term = last_step == 0.0F || last_step > to_real(step) ? term : Real{};
    }
    tile.totals.add(GameTotal<Env>::kBound, game, term);
  });
}

}  // namespace tacit
