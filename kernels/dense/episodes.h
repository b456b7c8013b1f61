// Instances of a world that each play one episode after another, and the learning curve that they
// make.
#pragma once

#include "kernels/dense/instances.h"

namespace tacit {

// A stretch of training, exploration included.
struct CurvePoint {
  // These three are means over the instances.
  float episodes;  // How many began.
  float reward;
  float measures[kMaxMeasures];
  float q_loss, penalty_loss;  // DQN's, per update; NaN where there was none.
  // In a world that terminates: how many whole episodes ended, and the sum of their returns.
  float ended, ended_returns;
};

// For one member of a team to call, so that the order of the terms is fixed.
template <class Number>
TACIT_INLINE Number sum_in_order(const Number* values, int count) {
  Number total = 0;
  TACIT_UNROLL_NEVER
  for (int i = 0; i < count; ++i) total += values[i];
  return total;
}

template <class Env>
struct EpisodeBook {
  enum Row {
    kEnd,      // The bits of the step at which the instance is next reset.
    kIsWhole,  // 0 in an episode that is cut short.
    kRows,
  };
  enum Total {
    kReturn,  // Of the instance's episode so far.
    kBegun,   // This and the rest are for the learning curve.
    kEnded,
    kEndedReturns,
    kTallies,
    kTotals = kTallies + kTallyRows<Env>,
  };

  Matrix states, rows;
  Totals totals;

  TACIT_INLINE EpisodeBook(Arena& arena, const Env& env, int instances)
      : states(arena.matrix(sizes_of(env).state_words, round_up(instances, kLaneMultiple))),
        rows(arena.matrix(kRows, round_up(instances, kLaneMultiple))),
        totals(Totals::in(arena, kTotals, round_up(instances, kLaneMultiple))) {}

  template <class Team>
  TACIT_TEAM void clear(Team team) const {
    zero_rows(team, states, 0, kStateRows<Env>);
    zero_rows(team, rows, 0, kRows);
    clear_totals(team, kReturn);
  }

  // The steps by which an instance's first episode is cut short. They differ between instances, so
  // that a batch holds all phases of an episode.
  template <class Settings>
  TACIT_INLINE static int lead(const Settings& settings, int instance) {
    return instance * settings.episode_steps / settings.envs;
  }

  // The step at which each instance is next reset.
  template <class Real>
  TACIT_INLINE IntOf<Real> end_of(int instance) const {
    return same_bits<IntOf<Real>>(load<Real>(rows.at(kEnd, instance)));
  }

  // The length of the instance's episode, this step included. Call it before record_step.
  template <class Real, class Settings>
  TACIT_INLINE IntOf<Real> length_after(const Settings& settings, int instance, int step) const {
    const IntOf<Real> left = end_of<Real>(instance) - step;
    return 1 + minimum(splat<IntOf<Real>>(step), settings.episode_steps - left);
  }

  // Resets an instance that has terminated or run out of time.
  template <class Settings>
  TACIT_INLINE void start_if_due(const Settings& settings, int instance, int step) const {
    if (end_of<float>(instance) != step) return;
    const int cut = step == 0 ? lead(settings, instance) : 0;
    *rows.at(kEnd, instance) = same_bits<float>(step + settings.episode_steps - cut);
    *totals.at(kBegun, instance) += 1;
    if constexpr (Terminates<Env>) {
      *totals.at(kReturn, instance) = 0;
      *rows.at(kIsWhole, instance) = cut == 0 ? 1.0F : 0.0F;
    }
    Random random({settings.key, Purpose::kStart, step}, instance);
    store_state<Env, float>(states, instance, settings.env.reset(random));
  }

  template <class Real, class State, class StepOutcome>
  TACIT_INLINE void record_step(int instance, [[maybe_unused]] int step, const State& state,
                                const StepOutcome& outcome) const {
    if constexpr (Terminates<Env>) {
      totals.add<Real>(kReturn, instance, outcome.reward);
      each_set_lane(outcome.terminated || end_of<Real>(instance) == step + 1,
                    [&](int lane) TACIT_INLINE_LAMBDA {
                      const int own = instance + lane;
                      *rows.at(kEnd, own) = same_bits<float>(step + 1);
                      if (*rows.at(kIsWhole, own) == 0) return;
                      *totals.at(kEnded, own) += 1;
                      *totals.at(kEndedReturns, own) += *totals.at(kReturn, own);
                    });
    }
    add_tallies<Env>(totals, kTallies, instance, outcome);
    store_state<Env, Real>(states, instance, state);
  }

  // Sums the stretch that has just ended into `point`, and begins the next.
  template <class Team>
  TACIT_TEAM void close_stretch(Team team, int instances, CurvePoint& point) const {
    team.once([&] {
      const auto sum = [&](int row) {
        return static_cast<float>(sum_in_order(totals.at(row), instances));
      };
      const float share = 1 / to_real(instances);
      point = {sum(kBegun) * share, sum(kTallies) * share, {}, 0, 0,
               sum(kEnded),         sum(kEndedReturns)};
      for (int i = 0; i < kMeasureCount<Env>; ++i)
        point.measures[i] = sum(kTallies + 1 + i) * share;
    });
    clear_totals(team, kBegun);
  }

 private:
  template <class Team>
  TACIT_TEAM void clear_totals(Team team, int first_row) const {
    team.each((kTotals - first_row) * totals.stride, [&](int i) { *totals.at(first_row, i) = 0; });
  }
};

}  // namespace tacit
