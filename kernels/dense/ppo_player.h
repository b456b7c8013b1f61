// The acting half of PPO: it plays a round, and finds each transition's advantage.
#pragma once

#include "kernels/dense/ppo_ticks.h"

namespace tacit {

// Where a penalty joins a round. hiding_ppo.h has one that does something.
struct NoRoundPenalty {
  TACIT_TEAM static void start() {}
  // Before a step of an instance whose episode has had so many steps.
  TACIT_TEAM static void before_step(int /*instance*/, int /*steps*/) {}
  // Adds its own inputs of the nets to column i of the batch.
  TACIT_TEAM static void show(int /*instance*/, int /*i*/) {}
  // After the step that brings the episode to so many steps, and fills a column of the round.
  TACIT_TEAM static void after_step(int /*instance*/, int /*steps*/, int /*column*/) {}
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

  // Each of these instances takes one step. `time` counts within the round, and `step` over the
  // run.
  TACIT_TEAM void act(Stretch instances, int time, int step) const {
    for (int first = instances.begin; first < instances.end; first += kPpoColumns) {
      const int count = minimum(kPpoColumns, instances.end - first);
      const int column = time * settings.envs + first;
      each_instance<Env>(team, count, [&]<class Real>(int i, Real /*lanes*/) {
        const auto active = first_lanes<Real>(count - i);
        each_set_lane(active, [&](int lane) TACIT_INLINE_LAMBDA {
          const int instance = first + i + lane;
          memory.episodes.start_if_due(settings, instance, step);
          penalty.before_step(
              instance, memory.episodes.template length_after<float>(settings, instance, step) - 1);
        });
        show<Real>(active, load_state<Env, Real>(memory.episodes.states, first + i), first + i, i);
        keep<Real>(active, {0, settings.pair.observations()}, i, column + i);
      });
      // After a time-out, and at the end of the round, the critic stands in for what would follow.
      TACIT_UNROLL_NEVER
      for (int role = kActor; role < kRoles; ++role) {
        if (role == kCritic && !any_is_cut(count)) break;
        const Matrix outputs = scratch.run(team, settings.pair, role, count);
        each_instance<Env>(team, count, [&]<class Real>(int i, Real /*lanes*/) {
          if (role == kActor)
            return take_step<Real>(first_lanes<Real>(count - i), outputs, i, first + i, time, step);
          each_set_lane(load<Real>(scratch.is_cut + i) != 0.0F, [&](int lane) {
            round().rewards()[column + i + lane] += settings.discount * *outputs.at(0, i + lane);
          });
        });
      }
    }
  }

  // The critic's values of these of the round's transitions.
  TACIT_TEAM void find_values(Stretch transitions) const {
    using Real = typename Team::Real;
    for (int first = transitions.begin; first < transitions.end; first += kPpoColumns) {
      const int count = minimum(kPpoColumns, transitions.end - first);
      team.each_cell(
          settings.pair.observations(), round_up(count, kLaneMultiple),
          [&]<class Wide>(int row, int i, Wide /*lanes*/) {
            // A thread past the round's end would read memory that was never written.
            const Wide given = i < count ? load<Wide>(memory.round.at(row, first + i)) : Wide{};
            store(scratch.batch.at(row, i), count_from<IntOf<Wide>>(i) < count ? given : Wide{});
          });
      const Matrix values = scratch.run(team, settings.pair, kCritic, count);
      team.each_lane(
          count, [&](int i) { store(round().values() + first + i, load<Real>(values.at(0, i))); });
    }
  }

  // Generalised advantage estimation (Schulman et al. 2016), normalised over the round.
  TACIT_TEAM void find_advantages() const {
    const int total = settings.transitions();
    const PpoTransitions played = round();
    float* const advantages = played.advantages();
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

  template <class Real>
  TACIT_TEAM void show(FlagOf<Real> active, const StateOf<Env, Real>& state, int instance,
                       int i) const {
    memory.intake.template show<Real>(team, settings.env, state, scratch.batch, 0, i, active);
    each_set_lane(active, [&](int lane) { penalty.show(instance + lane, i + lane); });
  }

  // Copies these rows of the batch's column i into a column of the round.
  template <class Real>
  TACIT_TEAM void keep(FlagOf<Real> active, Stretch rows, int i, int column) const {
    for (int row = rows.begin; row < rows.end; ++row)
      store_where(active, memory.round.at(row, column), load<Real>(scratch.batch.at(row, i)));
  }

  TACIT_TEAM bool any_is_cut(int count) const {
    bool found = false;
    for (int i = 0; i < count; ++i) found |= scratch.is_cut[i] != 0;
    return found;
  }

  template <class Real>
  TACIT_TEAM void take_step(FlagOf<Real> active, const Matrix& outputs, int i, int instance,
                            int time, int step) const {
    const int column = time * settings.envs + instance;
    const PpoTransitions latest{scratch.batch, settings.pair};
    RandomOf<Real> random({settings.key, Purpose::kStep, step}, instance);
    scratch.policy(settings.pair, outputs)
        .template with_head<Env, Real>(i, [&](const auto& head) TACIT_INLINE_LAMBDA {
          head.sample_into(latest.actions(), i, random);
          store(latest.log_chances() + i, head.log_chance(head.load_action(latest.actions(), i)));
        });
    auto state = load_state<Env, Real>(memory.episodes.states, instance);
    const auto outcome = step_where(active, settings.env, state,
                                    stored_action<Real>(settings.env, latest.actions(), i), random);
    const auto length = memory.episodes.template length_after<Real>(settings, instance, step);
    store(latest.rewards() + i,
          memory.intake.reward(team, settings.env, outcome, length, settings.discount));
    keep<Real>(active, {latest.observations + 1, latest.rows_for(kActor)}, i, column);
    memory.episodes.template record_step<Real>(instance, step, state, outcome);
    each_set_lane(active, [&](int lane) {
      penalty.after_step(instance + lane, lane_of(length, lane), column + lane);
    });
    const auto goes_on = memory.episodes.template end_of<Real>(instance) != step + 1 &&
                         splat<IntOf<Real>>(time + 1) < settings.horizon;
    store_where(active, round().goes_on() + column, goes_on ? splat<Real>(1.0F) : Real{});
    const auto is_cut = active && !goes_on && !outcome.terminated;
    store(scratch.is_cut + i, is_cut ? splat<Real>(1.0F) : Real{});
    if (any(is_cut)) show<Real>(is_cut, state, instance, i);
  }
};

}  // namespace tacit
