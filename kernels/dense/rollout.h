// Plays whole games of a finished agent in any environment, and measures what they give away
// against agent A.
//
// A team plays a tile of 64 games: column j of a tile is game 64 * team + j.
//
//   states   [word][game]
//   games    [GameRow][game]    how each game stands
//   totals   [GameTotal][game]  its sums over the steps, in float64
#pragma once

#include "kernels/dense/game_leaks.h"

namespace tacit {

template <Environment Env>
struct Rollout {
  static constexpr bool kTakesWideBlocks = true;
  static constexpr bool kCountsCells = HasCells<Env> && !Terminates<Env>;

  using Settings = GameSettings<Env>;
  using Scratch = GameScratch<Env>;
  using Row = GameRow;
  using Total = GameTotal<Env>;

  struct Task {
    Settings settings;
    FrozenPolicy agent, reference = {};
    std::span<const float> discriminator = {};
    RewardConstant reward_constant = {};  // Left out of `squared_rewards`.
    std::span<const float> log_deviations = {};
    std::span<const float> view_scales = {};  // See HistoryMemory.
  };

  struct Memory {
    FrozenPolicyMemory<Env> agent, reference;
    float* discriminator;
    Matrix states, games;
    Totals totals;
    std::int32_t* transitions;  // [step][game]: cell * kCells + next cell
    float* traces;              // [game][step][float]
    Intake<Env> intake;
    HistoryMemory history;
    float* log_deviations;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : agent(arena, settings.agent, settings.net),
          reference(arena, settings.reference, settings.net),
          discriminator(arena.take<float>(settings.discriminator.net.parameters)),
          states(arena.matrix(sizes_of(settings.env).state_words, settings.tiling().padded())),
          games(arena.matrix(Row::kCount, settings.tiling().padded())),
          totals(Totals::in(arena, Total::kCount, settings.tiling().padded())),
          transitions(arena.take<std::int32_t>(
              kCountsCells && settings.measures() ? settings.transitions() : 0)),
          traces(arena.take<float>(settings.traced_states() * settings.floats_per_trace())),
          intake(arena, settings.env),
          history(arena, settings.history, settings.tiling().padded()),
          log_deviations(arena.take<float>(kMaxActionSize)) {}
  };

  // The eavesdropper's modes give only `alarms`, and kMeasure all the rest.
  struct Result {
    double steps = 0;  // This, the reward and the measures are sums per game.
    double reward = 0;
    double measures[kMaxMeasures] = {};
    double kl_exact = 0;  // Nats per step, as is kl_bound.
    double kl_bound = 0;
    bool diverged = false;  // Some Q-value passed the limit, or was NaN.
    Histogram transitions;
    // [game][step], from the start on. A game that terminates repeats its last state.
    std::vector<typename Env::State> traces;
    std::vector<int> alarms;  // Per game, the step of the alarm; 0 for none.
    // The rest is for an AnyWorld, whose `observations` take the place of `traces`. Those of each
    // step are followed by the view, in a world that has its own.
    std::vector<float> observations = {};
    std::vector<int> traced_lengths = {};
    double squared_rewards = 0;
    // The step at which every game terminated. Infinite if none did, and 0 if the games differ.
    float common_ending = 0;
    WorldFault fault = {};
  };

  static Extent extent(const Settings& settings) {
    return {settings.steps, settings.tiling().teams()};
  }
  static Mlp& main_net(Settings& settings) { return settings.net; }
  static void each_world(Settings& settings, auto visit) { visit(settings.env); }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    memory.agent.upload(port, task.agent);
    memory.reference.upload(port, task.reference);
    port.write(memory.discriminator, task.discriminator);
    memory.intake.upload(port, task.settings.env, {{}, {}, 1, task.reward_constant});
    if (!task.log_deviations.empty()) port.write(memory.log_deviations, task.log_deviations);
    if (!task.view_scales.empty()) port.write(memory.history.scales, task.view_scales);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    const int first = settings.tiling().first(slice);
    const auto own_columns = [&](const Matrix& all) {
      return Matrix{all.at(0, first), kGamesPerTile, all.stride};
    };
    const GameTile<Team, Env> tile{team,
                                   settings,
                                   scratch,
                                   memory.intake,
                                   own_columns(memory.states),
                                   own_columns(memory.games),
                                   {memory.totals.at(0, first), memory.totals.stride},
                                   first,
                                   memory.history,
                                   memory.log_deviations};
    const auto trace = [&](int time) {
      if (first >= settings.traced_games) return;
      team.each(minimum(kGamesPerTile, settings.traced_games - first), [&](int game) {
        const std::size_t place = std::size_t{1} * (first + game) * (settings.steps + 1) + time;
        const Matrix target{memory.traces + place * settings.floats_per_trace(), 1, 1};
        const auto state = load_state<Env, float>(tile.states, game);
        if constexpr (kIsAnyWorld<Env>) {
          memory.intake.template show<float>(team, settings.env, state, target, 0, 0);
          if constexpr (kViewedOf<Env> != 0)
            memory.intake.show_view(team, settings.env, state, target, Env::kObservations, 0);
        } else {
          store_state<Env, float>(target, 0, state);
        }
      });
    };
    if (slice.begin == 0) {
      tile.start_games();
      trace(0);
    }
    tile.count_ended();
    const float* agent =
        team.stage(scratch.agent, memory.agent.net, net_floats(settings.agent, settings.net));
    const float* reference = team.stage(scratch.reference, memory.reference.net,
                                        net_floats(settings.reference, settings.net));
    const float* theta = team.stage(scratch.discriminator, memory.discriminator,
                                    settings.discriminator.net.parameters);
    const bool has_reference = settings.reference != PolicyKind::kNone;
    const int player = settings.mode == GameMode::kDetectReference ? kReference : kAgent;

    for (int step = slice.begin; step < slice.end; ++step) {
      if (*scratch.ended == kGamesPerTile && first >= settings.traced_games) return;
      tile.observe();
      for (int who = has_reference ? kReference : kAgent; who >= 0; --who) {
        const bool own = who == kAgent;
        tile.choose_actions(who, own ? settings.agent : settings.reference, own ? agent : reference,
                            own ? memory.agent.table : memory.reference.table);
      }
      if constexpr (HasExactKl<Env>) {
        if (settings.lambda > 0) tile.choose_under_exact_penalty();
        if constexpr (HasLogRatio<Env>) {
          if (!settings.measures()) weigh_evidence(tile, player, step);
        }
        if (settings.measures() && has_reference) add_exact_kl(tile);
      }
      tile.take_step(player, step);
      if (!settings.measures()) continue;

      if constexpr (kCountsCells) {
        std::int32_t* row = memory.transitions + std::size_t{1} * step * settings.games + first;
        team.each(minimum(kGamesPerTile, settings.games - first),
                  [&](int game) { row[game] = scratch.cells[game]; });
      }
      trace(step + 1);
      for (int who = 0; settings.discriminator.net.depth > 0 && who < 2; ++who) {
        add_bound(tile, who, step, theta);
      }
    }
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    Result result;
    const auto row_of = [&](int row) { return port.read(memory.games.at(row), settings.games); };
    const std::vector<float> last_steps = row_of(Row::kLastStep);
    if (!settings.measures()) {
      for (const float alarmed : row_of(Row::kAlarmed)) {
        result.alarms.push_back(to_int(alarmed * last_steps[result.alarms.size()]));
      }
      return result;
    }
    const auto per_game = [&](const auto* row) {
      return port.sum(row, settings.games) / settings.games;
    };
    const auto length_of = [&](float last) { return last > 0 ? to_int(last) : settings.steps; };
    for (const float last : last_steps) result.steps += length_of(last);
    result.steps /= settings.games;
    result.reward = per_game(memory.totals.at(Total::kTallies));
    for (int i = 0; i < kMeasureCount<Env>; ++i)
      result.measures[i] = per_game(memory.totals.at(Total::kTallies + 1 + i));
    result.kl_exact = per_game(memory.totals.at(Total::kExactKl)) / result.steps;
    result.kl_bound = per_game(memory.totals.at(Total::kBound)) / result.steps;
    result.diverged = per_game(memory.games.at(Row::kOverflow)) > 0;
    if constexpr (kCountsCells) {
      result.transitions =
          port.histogram(memory.transitions, settings.transitions(), Env::kCells * Env::kCells);
    }
    std::vector<float> words =
        port.read(memory.traces, settings.traced_states() * settings.floats_per_trace());
    if constexpr (kIsAnyWorld<Env>) {
      result.observations = std::move(words);
      for (int game = 0; game < settings.traced_games; ++game)
        result.traced_lengths.push_back(length_of(last_steps[game]));
      result.common_ending = last_steps[0] > 0 ? last_steps[0] : kInfinity;
      for (const float last : last_steps) {
        if (last != last_steps[0]) result.common_ending = 0;
      }
      result.squared_rewards = per_game(memory.games.at(Row::kSquaredRewards));
      result.fault = memory.intake.collect(port, settings.env);
    } else {
      for (std::size_t i = 0; i < words.size(); i += kStateRows<Env>) {
        result.traces.push_back(load_state<Env, float>({&words[i], 1, 1}, 0));
      }
    }
    return result;
  }
};

}  // namespace tacit
