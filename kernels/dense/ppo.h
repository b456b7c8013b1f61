// Proximal policy optimisation (Schulman et al. 2017) in any environment that may terminate.
//
//   round    [row][time * envs + instance]  a round's transitions; see PpoTransitions
//   batch    [row][example]                 up to 64 of them, from one minibatch
//   outputs  [output][example]              the actor's or the critic's, and then their deltas
#pragma once

#include "core/shuffle.h"
#include "kernels/dense/ppo_player.h"

namespace tacit {

struct TrainedPpo {
  std::vector<float> nets;
  std::vector<CurvePoint> curve;
  WorldFault fault;
};

template <Terminates Env>
struct Ppo {
  static constexpr bool kTakesWideBlocks = true;
  static constexpr bool kTakesBf16 = true;

  using Settings = PpoSettings<Env>;
  using Memory = PpoMemory<Env>;
  using Scratch = PpoScratch;
  using Result = TrainedPpo;

  struct Task {
    Settings settings;
    Scaling scaling = {};
  };

  static Extent extent(const Settings& settings) {
    return {.steps = 1 + settings.rounds * ticks_per_round(settings),
            .teams = settings.teams(),
            .has_long_steps = settings.is_shared(),
            .in_lockstep = settings.is_shared()};
  }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    memory.intake.upload(port, task.settings.env, task.scaling);
  }

  static void each_world(Settings& settings, auto visit) { visit(settings.env); }

  template <class Team, class Penalty = NoRoundPenalty>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice, const Penalty& penalty = {}) {
    const NetPair& pair = settings.pair;
    if (slice.begin == 0 && slice.team == 0) {
      pair.initialize(team, settings.key, memory.nets.parameters);
      clear(team, memory.nets.moments, pair.parameters());
      memory.episodes.clear(team);
      penalty.start();
    }
    if (!settings.is_shared() || runs_nets(tick_at(settings, slice.begin).stage))
      scratch.resume(team, pair, memory.nets.parameters);
    const PpoPlayer<Team, Env, Penalty> player{team, settings, memory, scratch, penalty};
    for (int tick = slice.begin; tick < slice.end; ++tick) {
      const auto [stage, round, index] = tick_at(settings, tick);
      if (stage == PpoStage::kPlay) {
        // Fewer instances than this would leave a net's products without enough columns.
        constexpr int kFewestInstances = 16;
        const Stretch instances =
            part_of(settings.envs, kFewestInstances, slice.team, settings.teams());
        const int end = minimum(index + times_per_tick(settings), settings.horizon);
        for (int time = index; time < end; ++time)
          player.act(instances, time, round * settings.horizon + time);
      } else if (stage == PpoStage::kValue) {
        player.find_values(
            part_of(settings.transitions(), kPpoColumns, slice.team, settings.teams()));
      } else if (stage == PpoStage::kClose && slice.team == 0) {
        penalty.after_round(round);
        player.find_advantages();
        if ((round + 1) % settings.curve_rounds == 0)
          memory.episodes.close_stretch(team, settings.envs,
                                        memory.curve[round / settings.curve_rounds]);
      } else if (stage == PpoStage::kGradient) {
        learn(team, settings, memory, scratch, index, slice.team);
      } else if (stage == PpoStage::kSum) {
        sum_shards(team, settings, memory, scratch, slice.team);
      } else if (stage == PpoStage::kDescend) {
        const Stretch own = own_parameters(settings, slice.team);
        take_step(team, settings, index,
                  square_root(sum_in_order(memory.squares, settings.teams())),
                  memory.nets.parameters + own.begin, memory.gradients + own.begin,
                  memory.nets.moments.from(own.begin), own.size());
      }
    }
    if (!settings.is_shared())
      team.copy(memory.nets.parameters, scratch.parameters, pair.parameters());
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return {port.read(memory.nets.parameters, settings.pair.parameters()),
            port.read(memory.curve, settings.curve_points()),
            memory.intake.collect(port, settings.env)};
  }

  // One step of both nets on a minibatch. In a shared run, team 2s + r only finds the gradient of
  // net r over shard s.
  template <class Team>
  TACIT_TEAM static void learn(Team team, const Settings& settings, const Memory& memory,
                               const Scratch& scratch, int update, int own_team = 0) {
    const NetPair& pair = settings.pair;
    const int shard = own_team / kRoles;
    TACIT_UNROLL_NEVER
    for (int role = settings.is_shared() ? own_team % kRoles : kCritic; role >= kActor; --role) {
      find_gradient(team, settings, memory, scratch, update, role, shard);
      if (role == kActor && !settings.is_shared()) break;
      team.copy(gradient_of(settings, memory, shard) + pair.offset(role), scratch.gradient,
                pair.nets[role].parameters);
      if (settings.is_shared()) return;
    }
    float* const both = scratch.both_gradients;
    team.copy(both + pair.offset(kCritic), memory.gradients + pair.offset(kCritic),
              pair.parameters() - pair.offset(kCritic));
    take_step(team, settings, update, scratch.summer.norm(team, both, pair.parameters()),
              scratch.parameters, both, memory.nets.moments, pair.parameters());
  }

 private:
  TACIT_INLINE static bool runs_nets(PpoStage stage) {
    return stage == PpoStage::kPlay || stage == PpoStage::kValue || stage == PpoStage::kGradient;
  }

  TACIT_INLINE static float* gradient_of(const Settings& settings, const Memory& memory,
                                         int shard) {
    const int first = shard * settings.pair.parameters();
    return memory.gradients + first;
  }

  // Whole lines of the cache, so that no two cores write to one.
  TACIT_INLINE static Stretch own_parameters(const Settings& settings, int own_team) {
    return part_of(settings.pair.parameters(), Arena::kAlignment / 4, own_team, settings.teams());
  }

  // Adds the team's part of each shard's gradient to the first shard's, in the shards' order.
  template <class Team>
  TACIT_TEAM static void sum_shards(Team team, const Settings& settings, const Memory& memory,
                                    const Scratch& scratch, int own_team) {
    const Stretch own = own_parameters(settings, own_team);
    float* const total = memory.gradients + own.begin;
    for (int shard = 1; shard < settings.shards; ++shard) {
      const float* term = gradient_of(settings, memory, shard) + own.begin;
      team.map(
          own.size(), [](auto& sum, auto slope) { sum += slope; }, total, term);
    }
    const float square = scratch.summer.squared_norm(team, total, own.size());
    team.once([&] { memory.squares[own_team] = square; });
  }

  // `norm` is of the whole gradient, of which this may be a part.
  template <class Team>
  TACIT_TEAM static void take_step(Team team, const Settings& settings, int update, float norm,
                                   float* parameters, const float* gradient, const Moments& moments,
                                   int count) {
    descend(team, settings.optimizer, update, parameters, gradient, moments, count,
            norm > settings.gradient_clip ? settings.gradient_clip / norm : 1);
  }

  // Each epoch shuffles the round. Example k of minibatch m is place k * minibatches + m.
  template <class Team>
  TACIT_TEAM static void find_gradient(Team team, const Settings& settings, const Memory& memory,
                                       const Scratch& scratch, int update, int role, int shard) {
    using Int = typename Team::Int;
    const NetPair& pair = settings.pair;
    const PpoTransitions batch{scratch.batch, pair};
    // Each pass finds its bounds anew, since a block has no registers to keep them in.
    for (int done = 0;; done += kPpoColumns) {
      const int minibatch = update % settings.minibatches;
      const int size = divide_up(settings.transitions() - minibatch, settings.minibatches);
      const Stretch own =
          settings.is_shared() ? part_of(size, 1, shard, settings.shards) : Stretch{0, size};
      const int count = minimum(kPpoColumns, own.size() - done);
      if (count <= 0) return;
      const Shuffle order({settings.key, Purpose::kShuffle, update / settings.minibatches},
                          settings.transitions());
      team.each_lane(round_up(count, kLaneMultiple), [&](int i) {
        const Int example = own.begin + done + minimum(count_from<Int>(i), splat<Int>(count - 1));
        const Int chosen = order(example * settings.minibatches + minibatch);
        gather_columns(batch.rows, i, memory.round, chosen, batch.rows_for(role));
      });
      store_deltas(team, settings, batch,
                   scratch.policy(pair, scratch.run(team, pair, role, count)), role, count,
                   1 / to_real(size));
      const Write write = done == 0 ? Write::kReplace : Write::kAdd;
      if (kMayBeContinuous<Env> && role == kActor && pair.head == HeadKind::kGaussian) {
        float* const sums = gradient_of(settings, memory, shard) + pair.deviations_offset();
        team.each(pair.deviation_floats(), [&](int i) {
          const float part = i < pair.actions() ? sum_in_order(batch.actions().at(i), count) : 0;
          sums[i] = write == Write::kReplace ? part : sums[i] + part;
        });
      }
      scratch.find_gradient(team, pair, role, count, write);
    }
  }

  // The losses: the clipped objective with its entropy bonus, and half the critic's squared error.
  template <class Team>
  TACIT_TEAM static void store_deltas(Team team, const Settings& settings,
                                      const PpoTransitions& batch, const PolicyOutputs& policy,
                                      int role, int count, float share) {
    using Real = typename Team::Real;
    // Many numbers in an action can make a ratio that would overflow.
    constexpr float kLargestLogRatio = 20;
    const Matrix& outputs = policy.rows;
    team.each_lane(outputs.columns, [&](int column) {
      const Real weight = unless_padding<Real>(column, count, share);
      if (role == kCritic) {
        const Real error = load<Real>(outputs.at(0, column)) - load<Real>(batch.targets() + column);
        return store(outputs.at(0, column), settings.value_weight * weight * error);
      }
      policy.with_head<Env, Real>(column, [&](const auto& head) TACIT_INLINE_LAMBDA {
        const auto taken = head.load_action(batch.actions(), column);
        const Real advantage = load<Real>(batch.advantages() + column);
        const Real log_ratio = head.log_chance(taken) - load<Real>(batch.log_chances() + column);
        const Real ratio = exponential(minimum(log_ratio, splat<Real>(kLargestLogRatio)));
        const Real gained = advantage > 0.0F ? ratio - 1.0F : 1.0F - ratio;
        head.store_deltas(taken, gained > settings.ratio_clip ? Real{} : weight * advantage * ratio,
                          weight * settings.entropy_weight);
      });
    });
  }
};

}  // namespace tacit
