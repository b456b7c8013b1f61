// Users who each play one episode of an environment, and the learner of user_learner.h. A step of
// the job is one update, whose user u is user update * batch + u of the run.
//
//   episodes  [user][row][step]  the update's episodes; see UserSteps
//   states    [word][i]          up to 128 users who play side by side
#pragma once

#include "kernels/dense/intake.h"
#include "kernels/dense/user_learner.h"

namespace tacit {

// Sums over the users of one update. They have no noise, so no guarantee covers them.
struct UpdateTally {
  double returns, steps;
};

// An episode as the nets see it, with its observations and rewards scaled.
struct PlayedEpisode {
  std::vector<double> observations;  // [step][number], with one more than there are actions.
  std::vector<double> actions;       // [step][number]
  std::vector<double> rewards;
  bool terminated = false;
};

struct TrainedActorCritic {
  std::vector<float> nets;
  std::vector<UpdateTally> curve;
  WorldFault fault;
  std::vector<PlayedEpisode> episodes = {};
};

template <Terminates Env>
struct ActorCritic {
  static constexpr bool kTakesWideBlocks = true;
  static constexpr bool kTakesBf16 = true;

  struct Settings {
    Env env;
    UserSettings learner;
    // The users of one update play with the task's nets, and the result has their episodes.
    bool only_plays = false;
  };

  struct Task {
    Settings settings;
    Scaling scaling = {};
    std::span<const float> nets = {};
  };

  struct Memory {
    float* nets;
    UserEpisodes episodes;
    Matrix states;   // Of the users who are playing.
    Totals returns;  // Per user of an update.
    UpdateTally* curve;
    Intake<Env> intake;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : nets(arena.take<float>(settings.learner.pair.parameters())),
          episodes(arena, settings.learner),
          states(arena.matrix(sizes_of(settings.env).state_words, kUserColumns)),
          returns(Totals::in(arena, 1, round_up(settings.learner.batch, kLaneMultiple))),
          curve(arena.take<UpdateTally>(settings.learner.updates())),
          intake(arena, settings.env) {}
  };

  struct Scratch : UserScratch {
    float* is_playing;  // Per user of those who play side by side.

    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : UserScratch(arena, settings.learner), is_playing(arena.take<float>(kUserColumns)) {}
  };

  using Result = TrainedActorCritic;

  static Extent extent(const Settings& settings) {
    return {.steps = settings.learner.updates(), .has_long_steps = true};
  }

  // Rounding could let a user move the sum by more than the noise covers.
  static bool may_round(const Settings& settings) {
    return settings.learner.noise_deviation == 0 && !settings.only_plays;
  }

  static void each_world(Settings& settings, auto visit) { visit(settings.env); }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    memory.intake.upload(port, task.settings.env, task.scaling);
    if (!task.settings.only_plays) return;
    port.write(memory.nets, task.nets);
    // Short episodes leave part of their room unwritten, and all of it is read.
    port.write(memory.episodes.steps.data,
               std::vector<float>(floats_of(memory.episodes, task.settings.learner.users)));
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    using Learner = UserLearner<Team, Env>;
    const UserSettings& learner = settings.learner;
    if (slice.begin == 0 && !settings.only_plays)
      learner.pair.initialize(team, learner.key, memory.nets);
    scratch.resume(team, learner.pair, memory.nets);
    for (int update = slice.begin; update < slice.end; ++update) {
      const int users = learner.users_in(update);
      for (int first = 0; first < users; first += kUserColumns) {
        play(team, settings, memory, scratch, update, first, minimum(kUserColumns, users - first));
      }
      team.once([&] {
        UpdateTally tally{};
        for (int user = 0; user < users; ++user) {
          tally.returns += *memory.returns.at(0, user);
          tally.steps += memory.episodes.endings[user].length;
        }
        memory.curve[update] = tally;
      });
      if (!settings.only_plays) Learner{team, learner, memory.episodes, scratch}.learn(update);
    }
    team.copy(memory.nets, scratch.parameters, learner.pair.parameters());
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    Result result{port.read(memory.nets, settings.learner.pair.parameters()),
                  port.read(memory.curve, settings.learner.updates()),
                  memory.intake.collect(port, settings.env)};
    if (settings.only_plays) result.episodes = read_episodes(port, settings, memory.episodes);
    return result;
  }

 private:
  static std::size_t floats_of(const UserEpisodes& episodes, int users) {
    return std::size_t{1} * users * episodes.floats_per_user();
  }

  static std::vector<double> by_step(const Matrix& steps, int rows, int length) {
    std::vector<double> numbers;
    for (int time = 0; time < length; ++time) {
      for (int row = 0; row < rows; ++row) numbers.push_back(*steps.at(row, time));
    }
    return numbers;
  }

  // A transfer's size may not depend on its data, so the room for the longest episodes is read.
  static std::vector<PlayedEpisode> read_episodes(Port& port, const Settings& settings,
                                                  UserEpisodes episodes) {
    const int users = settings.learner.users;
    const auto endings = port.read(episodes.endings, users);
    std::vector<float> steps = port.read(episodes.steps.data, floats_of(episodes, users));
    episodes.steps.data = steps.data();
    std::vector<PlayedEpisode> played;
    for (int user = 0; user < users; ++user) {
      const auto [length, terminated] = endings[user];
      const UserSteps own = episodes.of(user);
      played.push_back({by_step(own.rows, own.observations, length + 1),
                        by_step(own.actions(), own.action_rows, length),
                        by_step({own.rewards()}, 1, length), terminated != 0});
    }
    return played;
  }

  // `count` users play side by side. Their latest steps are the columns of the batch.
  template <class Team>
  TACIT_TEAM static void play(Team team, const Settings& settings, const Memory& memory,
                              const Scratch& scratch, int update, int first, int count) {
    const UserSettings& learner = settings.learner;
    const UserEpisodes& episodes = memory.episodes;
    // This comes first, since a slow member of the team may still be reading who is playing.
    team.each(round_up(count, kLaneMultiple), [&](int i) { *memory.returns.at(0, first + i) = 0; });
    team.each(round_up(count, kLaneMultiple), [&](int i) {
      scratch.is_playing[i] = i < count ? 1.0F : 0.0F;
      typename Env::State state{};
      if (i < count) {
        Random random({learner.key, Purpose::kStart, 0}, update * learner.batch + first + i);
        state = settings.env.reset(random);
        memory.intake.template show<float>(team, settings.env, state, scratch.batch, 0, i);
        copy_column(episodes.of(first + i).rows, 0, scratch.batch, i, episodes.observations);
      }
      store_state<Env, float>(memory.states, i, state);
    });
    // The users from `playing` on have all finished, and the actor leaves them out.
    for (int time = 0, playing = count; playing > 0; ++time) {
      const Matrix outputs = scratch.run(team, learner.pair, kActor, playing);
      each_instance<Env>(team, playing, [&]<class Real>(int i, Real /*lanes*/) {
        const auto active = load<Real>(scratch.is_playing + i) != 0.0F;
        if (!any(active)) return;
        const UserSteps latest{scratch.batch, episodes.observations, episodes.action_rows};
        RandomOf<Real> random({learner.key, Purpose::kStep, time},
                              update * learner.batch + first + i);
        scratch.policy(learner.pair, outputs)
            .template with_head<Env, Real>(i, [&](const auto& head) TACIT_INLINE_LAMBDA {
              head.sample_into(latest.actions(), i, random);
            });
        auto state = load_state<Env, Real>(memory.states, i);
        const auto outcome =
            step_where(active, settings.env, state,
                       stored_action<Real>(settings.env, latest.actions(), i), random);
        store_state<Env, Real>(memory.states, i, state);
        memory.intake.template show<Real>(team, settings.env, state, scratch.batch, 0, i, active);
        store(latest.rewards() + i,
              memory.intake.reward(team, settings.env, outcome, splat<IntOf<Real>>(time + 1),
                                   learner.discount));
        memory.returns.template add<Real>(0, first + i, outcome.reward);
        keep_step<Real>(episodes, latest, active, first + i, i, time);
        const auto finish = [&](FlagOf<Real> flag, int terminated) TACIT_INLINE_LAMBDA {
          each_set_lane(flag, [&](int lane) TACIT_INLINE_LAMBDA {
            episodes.endings[first + i + lane] = {time + 1, terminated};
            scratch.is_playing[i + lane] = 0;
          });
        };
        if (time + 1 == learner.longest_episode) finish(active, 0);
        finish(outcome.terminated, 1);
      });
      while (playing > 0 && scratch.is_playing[playing - 1] == 0) --playing;
    }
  }

  // Moves the latest step of each active user into that user's episode.
  template <class Real>
  TACIT_INLINE static void keep_step(const UserEpisodes& episodes, const UserSteps& latest,
                                     FlagOf<Real> active, int user, int column, int time) {
    const std::ptrdiff_t spacing = episodes.floats_per_user();
    for (int row = 0; row < latest.batch_rows(); ++row) {
      const float* source = latest.rows.at(row, column);
      float* target = episodes.of(user).rows.at(row, row < latest.observations ? time + 1 : time);
      const auto keep = [&](int lane)
                            TACIT_INLINE_LAMBDA { target[lane * spacing] = source[lane]; };
      if (any(!active)) {
        each_set_lane(active, keep);
      } else {
        TACIT_UNROLL
        for (int lane = 0; lane < kLanesOf<Real>; ++lane) keep(lane);
      }
    }
  }
};

}  // namespace tacit
