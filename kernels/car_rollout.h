// Plays whole games of a finished agent, and measures what they give away against agent A.
#pragma once

#include "kernels/car_games.h"

namespace tacit {

struct CarRollout {
  static constexpr const char* kName = "car-rollout";
  static constexpr bool kTakesWideBlocks = true;

  using Settings = CarGameSettings;

  struct Task {
    Settings settings;
    PilotData agent, reference = {};
    std::span<const float> discriminator = {};
  };

  struct Memory {
    PilotMemory agent, reference;
    float* discriminator;
    Matrix games;
    std::int32_t* transitions;  // [step][game]: cell * kCells + next cell
    car::State<float>* traces;  // [game][step]

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : agent(arena, settings.agent, settings.net),
          reference(arena, settings.reference, settings.net),
          discriminator(arena.take<float>(settings.discriminator.net.parameters)),
          games(arena.matrix(GameField::kCount, settings.tiling().padded())),
          transitions(arena.take<std::int32_t>(settings.measures() ? settings.transitions() : 0)),
          traces(arena.take<car::State<float>>(settings.traced_states())) {}
  };

  using Scratch = CarGameScratch;

  // The eavesdropper's modes give only `alarms`, and kMeasure all the rest.
  struct Result {
    double speed = 0;     // Per step.
    double crashes = 0;   // Per game.
    double kl_exact = 0;  // Nats per step, as is kl_bound.
    double kl_bound = 0;
    bool diverged = false;  // Some Q-value passed the limit, or was NaN.
    Histogram transitions;
    std::vector<car::State<float>> traces;  // [game][step], from the start to the last state.
    std::vector<int> alarms;                // Per game, the step of the alarm; 0 for none.
  };

  static Extent extent(const Settings& settings) {
    return {settings.steps, settings.tiling().teams()};
  }
  static Mlp& main_net(Settings& settings) { return settings.net; }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    memory.agent.upload(port, task.agent);
    memory.reference.upload(port, task.reference);
    port.write(memory.discriminator, task.discriminator);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    using Tile = CarGameTile<Team>;
    const int first = settings.tiling().first(slice);
    const Tile tile{team,
                    settings,
                    scratch,
                    {memory.games.at(0, first), kGamesPerTile, memory.games.stride},
                    first};
    const auto trace = [&](int time) {
      if (first >= settings.traced_games) return;
      team.each(at_most(kGamesPerTile, settings.traced_games - first), [&](int game) {
        memory.traces[std::size_t{1} * (first + game) * (settings.steps + 1) + time] =
            tile.template state<float>(game);
      });
    };
    if (slice.begin == 0) {
      tile.start_games();
      trace(0);
    }
    tile.count_decided();
    const float* agent = team.stage(scratch.agent, memory.agent.net,
                                    PilotMemory::net_floats(settings.agent, settings.net));
    const float* reference = team.stage(scratch.reference, memory.reference.net,
                                        PilotMemory::net_floats(settings.reference, settings.net));
    const float* theta = team.stage(scratch.discriminator, memory.discriminator,
                                    settings.discriminator.net.parameters);
    const bool has_reference = settings.reference != PilotKind::kNone;
    const int driver =
        settings.mode == Settings::Mode::kDetectReference ? Tile::kReference : Tile::kAgent;
    for (int step = slice.begin; step < slice.end && *scratch.decided < kGamesPerTile; ++step) {
      tile.observe();
      for (int who = has_reference ? Tile::kReference : Tile::kAgent; who >= 0; --who) {
        const bool own = who == Tile::kAgent;
        tile.choose_actions(who, own ? settings.agent : settings.reference, own ? agent : reference,
                            own ? memory.agent.grid : memory.reference.grid);
      }
      if (settings.lambda > 0) tile.choose_under_penalty();
      tile.draw_noise(step);
      if (!settings.measures()) tile.weigh_evidence(driver, step);
      if (settings.measures() && has_reference) tile.add_exact_kl();
      tile.drive(driver);
      if (!settings.measures()) continue;
      team.each(at_most(kGamesPerTile, settings.games - first), [&](int game) {
        memory.transitions[std::size_t{1} * step * settings.games + first + game] =
            scratch.cells[game];
      });
      trace(step + 1);
      for (int who = 0; settings.discriminator.net.depth > 0 && who < 2; ++who) {
        tile.add_bound(who, theta);
      }
    }
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    Result result;
    if (!settings.measures()) {
      for (const float step : port.read(memory.games.at(GameField::kDecided), settings.games)) {
        result.alarms.push_back(at_least(to_int(step), 0));
      }
      return result;
    }
    const auto per_game = [&](int field) {
      return port.sum(memory.games.at(field), settings.games) / settings.games;
    };
    return {per_game(GameField::kSpeed) / settings.steps,
            per_game(GameField::kCrashes),
            per_game(GameField::kExactKl) / settings.steps,
            per_game(GameField::kBound) / settings.steps,
            per_game(GameField::kOverflow) > 0,
            port.histogram(memory.transitions, settings.transitions(), car::kCells * car::kCells),
            port.read(memory.traces, settings.traced_states()),
            {}};
  }
};

}  // namespace tacit
