// The acting half of PPO: it plays a round, and finds each transition's advantage.
#pragma once

#include "kernels/dense/ppo_memory.h"

namespace tacit {

// Where a penalty joins a round. hiding_ppo.h has one that does something.
struct NoRoundPenalty {
  // Before a step of an instance whose episode has had so many steps.
  TACIT_TEAM static void before_step(int /*instance*/, int /*steps*/) {}
  // Adds its own inputs of the nets to column i of the batch.
  TACIT_TEAM static void show(int /*instance*/, int /*i*/) {}
  // After the step that brings the episode to so many steps, and fills a column of the round.
  TACIT_TEAM static void after_step(const auto& /*state*/, int /*instance*/, int /*steps*/,
                                    int /*column*/) {}
  // May change the round's rewards.
  TACIT_TEAM static void after_round(int /*round*/) {}
};

template <class Team, class Env, class Penalty>
struct PpoPlayer {
  Team team;
  const PpoSettings<Env>& settings;
  const PpoMemory<Env>& memory;
  const PpoScratch& scratch;
  const Penalty& penalty;

  // Every instance takes one step. `time` counts within the round, and `step` over the run.
  TACIT_TEAM void act(int time, int step) const {
    for (int first = 0; first < settings.envs; first += kPpoColumns) {
      const int count = minimum(kPpoColumns, settings.envs - first);
      const int column = time * settings.envs + first;
      team.each(count, [&](int i) {
        memory.episodes.start_if_due(settings, first + i, step);
        penalty.before_step(first + i, memory.episodes.length_after(settings, first + i, step) - 1);
        show(load_state<Env, float>(memory.episodes.states, first + i), first + i, i);
        copy_column(memory.round, column + i, scratch.batch, i, settings.pair.observations());
      });
      // After a time-out, and at the end of the round, the critic stands in for what would follow.
      TACIT_UNROLL_NEVER
      for (int role = kActor; role < kRoles; ++role) {
        if (role == kCritic && !any_is_cut(count)) break;
        const Matrix outputs = scratch.run(team, settings.pair, role, count);
        team.each(count, [&](int i) {
          if (role == kActor) return take_step(outputs, i, first + i, time, step);
          if (scratch.is_cut[i] != 0)
            round().rewards()[column + i] += settings.discount * *outputs.at(0, i);
        });
      }
    }
  }

  // Generalised advantage estimation (Schulman et al. 2016), normalised over the round.
  TACIT_TEAM void find_advantages() const {
    const int total = settings.transitions();
    const PpoTransitions played = round();
    float* const advantages = played.advantages();
    for (int first = 0; first < total; first += kPpoColumns) {
      const int count = minimum(kPpoColumns, total - first);
      team.each(count, [&](int i) {
        copy_column(scratch.batch, i, memory.round, first + i, settings.pair.observations());
      });
      const Matrix values = scratch.run(team, settings.pair, kCritic, count);
      team.each(count, [&](int i) { played.values()[first + i] = *values.at(0, i); });
    }
    team.each(settings.envs, [&](int instance) {
      float ahead = 0;  // The next transition's value, and the share of its advantage that counts.
      for (int i = total - settings.envs + instance; i >= 0; i -= settings.envs) {
        const float value = played.values()[i];
        const float target =
            played.rewards()[i] + (played.goes_on()[i] != 0 ? settings.discount * ahead : 0);
        played.targets()[i] = target;
        advantages[i] = target - value;
        ahead = value + settings.gae_lambda * advantages[i];
      }
    });
    const auto mean_of = [&](auto term) {
      return scratch.summer.sum(team, advantages, total, term) / to_real(total);
    };
    const float mean = mean_of([](auto value) { return value; });
    const float variance = mean_of([=](auto value) { return (value - mean) * (value - mean); });
    const float factor = 1 / (square_root(variance) + 1e-8F);
    team.each(total, [&](int i) { advantages[i] = (advantages[i] - mean) * factor; });
  }

 private:
  TACIT_TEAM PpoTransitions round() const { return {memory.round, settings.pair}; }

  TACIT_TEAM void show(const typename Env::State& state, int instance, int i) const {
    memory.intake.template show<float>(team, settings.env, state, scratch.batch, 0, i);
    penalty.show(instance, i);
  }

  TACIT_TEAM bool any_is_cut(int count) const {
    bool found = false;
    for (int i = 0; i < count; ++i) found |= scratch.is_cut[i] != 0;
    return found;
  }

  TACIT_TEAM void take_step(const Matrix& outputs, int i, int instance, int time, int step) const {
    const int column = time * settings.envs + instance;
    Random random({settings.key, Purpose::kStep, step}, instance);
    const Matrix actions = round().actions();
    scratch.policy(settings.pair, outputs)
        .template with_head<Env, float>(i, [&](const auto& head) TACIT_INLINE_LAMBDA {
          head.sample_into(actions, column, random);
          round().log_chances()[column] = head.log_chance(head.load_action(actions, column));
        });
    auto state = load_state<Env, float>(memory.episodes.states, instance);
    const auto outcome =
        settings.env.step(state, stored_action(settings.env, actions, column), random);
    const int length = memory.episodes.length_after(settings, instance, step);
    round().rewards()[column] =
        memory.intake.reward(team, settings.env, outcome, length, settings.discount);
    penalty.after_step(state, instance, length, column);
    memory.episodes.template record_step<float>(instance, step, state, outcome);
    const bool goes_on = time + 1 < settings.horizon && !memory.episodes.is_due(instance, step + 1);
    round().goes_on()[column] = goes_on ? 1.0F : 0.0F;
    scratch.is_cut[i] = goes_on || outcome.terminated ? 0.0F : 1.0F;
    if (scratch.is_cut[i] != 0) show(state, instance, i);
  }
};

}  // namespace tacit
