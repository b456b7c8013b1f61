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

  using Settings = PpoSettings<Env>;
  using Memory = PpoMemory<Env>;
  using Scratch = PpoScratch;
  using Result = TrainedPpo;

  struct Task {
    Settings settings;
    Scaling scaling = {};
  };

  // A slice may end after any step of the instances, and after any update.
  TACIT_INLINE static int phases(const Settings& settings) {
    return settings.horizon + settings.updates_per_round();
  }
  static Extent extent(const Settings& settings) { return {settings.rounds * phases(settings), 1}; }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    memory.intake.upload(port, task.settings.env, task.scaling);
  }

  static void each_world(Settings& settings, auto visit) { visit(settings.env); }

  template <class Team, class Penalty = NoRoundPenalty>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice, const Penalty& penalty = {}) {
    const int parameters = settings.pair.parameters();
    if (slice.begin == 0) {
      settings.pair.initialize(team, settings.key, memory.nets.parameters);
      clear(team, memory.nets.moments, parameters);
      memory.episodes.clear(team);
    }
    scratch.resume(team, settings.pair, memory.nets.parameters);
    const PpoPlayer<Team, Env, Penalty> player{team, settings, memory, scratch, penalty};
    for (int tick = slice.begin; tick < slice.end; ++tick) {
      const int round = tick / phases(settings);
      const int phase = tick % phases(settings);
      if (phase >= settings.horizon) {
        learn(team, settings, memory, scratch,
              round * settings.updates_per_round() + phase - settings.horizon);
        continue;
      }
      player.act(phase, round * settings.horizon + phase);
      if (phase + 1 < settings.horizon) continue;
      penalty.after_round(round);
      player.find_advantages();
      if ((round + 1) % settings.curve_rounds == 0)
        memory.episodes.close_stretch(team, settings.envs,
                                      memory.curve[round / settings.curve_rounds]);
    }
    team.copy(memory.nets.parameters, scratch.parameters, parameters);
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return {port.read(memory.nets.parameters, settings.pair.parameters()),
            port.read(memory.curve, settings.curve_points()),
            memory.intake.collect(port, settings.env)};
  }

  // One step of both nets on a minibatch.
  template <class Team>
  TACIT_TEAM static void learn(Team team, const Settings& settings, const Memory& memory,
                               const Scratch& scratch, int update) {
    const NetPair& pair = settings.pair;
    const int critic_floats = pair.nets[kCritic].parameters;
    TACIT_UNROLL_NEVER
    for (int role = kCritic; role >= kActor; --role) {
      find_gradient(team, settings, memory, scratch, update, role);
      if (role == kCritic) team.copy(memory.waiting_gradient, scratch.gradient, critic_floats);
    }
    float* const both = scratch.both_gradients;
    team.copy(both + pair.offset(kCritic), memory.waiting_gradient,
              critic_floats + pair.deviation_floats());
    const float norm = scratch.summer.norm(team, both, pair.parameters());
    if (norm > settings.gradient_clip) {
      const float factor = settings.gradient_clip / norm;
      team.map(
          pair.parameters(), [=](auto& slope) { slope *= factor; }, both);
    }
    descend(team, settings.optimizer, update, scratch.parameters, both, memory.nets.moments,
            pair.parameters());
  }

 private:
  // Each epoch shuffles the round. Example k of minibatch m is place k * minibatches + m.
  template <class Team>
  TACIT_TEAM static void find_gradient(Team team, const Settings& settings, const Memory& memory,
                                       const Scratch& scratch, int update, int role) {
    const NetPair& pair = settings.pair;
    const PpoTransitions batch{scratch.batch, pair};
    const int minibatch = update % settings.minibatches;
    const int size = divide_up(settings.transitions() - minibatch, settings.minibatches);
    for (int first = 0; first < size; first += kPpoColumns) {
      const int count = minimum(kPpoColumns, size - first);
      const Shuffle order({settings.key, Purpose::kShuffle, update / settings.minibatches},
                          settings.transitions());
      team.each(round_up(count, kLaneMultiple), [&](int i) {
        const int chosen = order(minimum(first + i, size - 1) * settings.minibatches + minibatch);
        copy_column(batch.rows, i, memory.round, chosen, batch.rows_for(role));
      });
      store_deltas(team, settings, batch,
                   scratch.policy(pair, scratch.run(team, pair, role, count)), role, count,
                   1 / to_real(size));
      if (kMayBeContinuous<Env> && role == kActor && pair.head == HeadKind::kGaussian) {
        float* const sums = memory.waiting_gradient + pair.nets[kCritic].parameters;
        team.each(pair.deviation_floats(), [&](int i) {
          const float part = i < pair.actions() ? sum_in_order(batch.actions().at(i), count) : 0;
          sums[i] = first == 0 ? part : sums[i] + part;
        });
      }
      scratch.find_gradient(team, pair, role, count, first == 0 ? Write::kReplace : Write::kAdd);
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
