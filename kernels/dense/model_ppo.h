// PPO inside the model that log_fit.h makes of a log. It reads no user's rows. The model's nets run
// on all instances at once, so this file plays the rounds, and ppo.h learns from them.
//
//   states  [feature][instance], and then each instance's steps so far
//   starts  [start][feature]
#pragma once

#include "kernels/dense/log_fit.h"
#include "kernels/dense/ppo.h"

namespace tacit {

// Tells PPO's types what a model may need. Nothing steps it.
struct ModelledWorld {
  static constexpr int kObservations = 1, kActions = 1, kMaxSteps = 1;
  static constexpr bool kHasDiscrete = true, kHasContinuous = true;
  using State = float;

  Outcome step(State& state, int action, Random& random) const;
};

struct ModelPpo {
  static constexpr const char* kName = "model-ppo";
  static constexpr bool kTakesWideBlocks = true;
  static constexpr int kInstances = kPpoColumns;

  using Learner = Ppo<ModelledWorld>;

  struct Settings {
    Learner::Settings
        ppo;  // With kInstances, and no shards. An episode is cut after its `episode_steps`.
    Mlp change, outcome;
    int starts = 0;
    bool may_end = true;  // Without a net for changes, every step ends.
    // A step pays the net's reward * gain + offset, less the caution for each logit by which its
    // features are clearly unlike the log's.
    float reward_gain = 1, reward_offset = 0, caution = 0;

    TACIT_INLINE int features() const { return ppo.pair.observations(); }
    TACIT_INLINE int model_floats() const { return change.parameters + outcome.parameters; }
  };

  struct Task {
    Settings settings;
    std::vector<BatchInput> features;
    std::vector<float> model;  // The change net's parameters, and then the outcome net's.
    std::vector<float> starts;
  };

  struct Memory {
    Learner::Memory ppo;
    BatchInput* features;
    float *model, *starts;
    Matrix states;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : ppo(arena, settings.ppo),
          features(arena.take<BatchInput>(settings.features())),
          model(arena.take<float>(settings.model_floats())),
          starts(arena.take<float>(settings.starts * settings.features())),
          states(arena.matrix(settings.features() + 1, kInstances)) {}
  };

  struct Scratch {
    float* model;
    PpoScratch ppo;

    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : model(arena.take<float>(settings.model_floats())),
          ppo(arena, settings.ppo, settings.ppo.pair.actions(),
              {.rows = maximum(settings.change.rows, settings.outcome.rows)}) {}
  };

  using Result = std::vector<float>;  // As NetPair lays them out.

  static Extent extent(const Settings& settings) { return Learner::extent(settings.ppo); }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    port.write(memory.features, task.features);
    port.write(memory.model, task.model);
    port.write(memory.starts, task.starts);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    const Learner::Settings& ppo = settings.ppo;
    const TrainableNet& nets = memory.ppo.nets;
    if (slice.begin == 0) {
      ppo.pair.initialize(team, ppo.key, nets.parameters);
      clear(team, nets.moments, ppo.pair.parameters());
      zero_rows(team, memory.states, settings.features(), 1);
    }
    scratch.ppo.resume(team, ppo.pair, nets.parameters);
    team.copy(scratch.model, memory.model, settings.model_floats());
    for (int tick = slice.begin; tick < slice.end; ++tick) {
      const auto [stage, round, index] = tick_at(ppo, tick);
      const NoRoundPenalty none;
      const PpoPlayer<Team, ModelledWorld, NoRoundPenalty> judge{team, ppo, memory.ppo, scratch.ppo,
                                                                 none};
      if (stage == PpoStage::kPlay) {
        Player<Team>{
            team, settings, memory, scratch.ppo, scratch.model, index, round * ppo.horizon + index}
            .play();
      } else if (stage == PpoStage::kValue) {
        judge.find_values({0, ppo.transitions()});
      } else if (stage == PpoStage::kClose) {
        judge.find_advantages();
      } else if (stage == PpoStage::kGradient) {
        Learner::learn(team, ppo, memory.ppo, scratch.ppo, index);
      }
    }
    team.copy(nets.parameters, scratch.ppo.parameters, ppo.pair.parameters());
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return port.read(memory.ppo.nets.parameters, settings.ppo.pair.parameters());
  }

 private:
  // One step of every instance. `time` counts within the round, and `step` over the run.
  template <class Team>
  struct Player {
    using Real = typename Team::Real;

    Team team;
    const Settings& settings;
    const Memory& memory;
    const PpoScratch& scratch;
    const float* model;
    int time, step;

    TACIT_TEAM void play() const {
      enum Stage { kAct, kJudge, kMove, kBootstrap, kStages };
      const NetPair& pair = settings.ppo.pair;
      team.each(kInstances, [&](int i) { show(i); });
      const int stages = settings.change.depth > 0 ? kStages : kMove;
      TACIT_UNROLL_NEVER
      for (int stage = kAct; stage < stages; ++stage) {
        const Mlp& net = stage == kJudge  ? settings.outcome
                         : stage == kMove ? settings.change
                                          : pair.nets[stage == kAct ? kActor : kCritic];
        const float* parameters =
            stage == kJudge  ? model + settings.change.parameters
            : stage == kMove ? model
                             : scratch.parameters + pair.offset(stage == kAct ? kActor : kCritic);
        const Matrix outputs = forward(team, net, parameters, scratch.batch, scratch.activations);
        if (stage == kMove) {
          team.each_lane(kInstances, [&](int i) { move(outputs, i); });
          continue;
        }
        team.each(kInstances, [&](int i) {
          if (stage == kAct) return act(outputs, i);
          if (stage == kJudge) return judge(outputs, i);
          round().rewards()[column(i)] +=
              scratch.is_cut[i] * settings.ppo.discount * *outputs.at(0, i);
        });
      }
    }

   private:
    TACIT_TEAM PpoTransitions round() const { return {memory.ppo.round, settings.ppo.pair}; }
    TACIT_TEAM int column(int instance) const { return time * kInstances + instance; }
    TACIT_TEAM float& age(int instance) const {
      return *memory.states.at(settings.features(), instance);
    }
    TACIT_TEAM Stream stream(Purpose purpose) const { return {settings.ppo.key, purpose, step}; }

    TACIT_TEAM void show(int i) const {
      const int features = settings.features();
      if (age(i) == 0) {
        const int start = uniform_below(stream(Purpose::kStart).draw(i).x, settings.starts);
        copy_column(memory.states, i, {memory.starts + start * features, 1, 1}, 0, features);
      }
      copy_column(scratch.batch, i, memory.states, i, features);
      copy_column(memory.ppo.round, column(i), memory.states, i, features);
    }

    // The action also joins the batch, as the model's nets take it.
    TACIT_TEAM void act(const Matrix& outputs, int i) const {
      const NetPair& pair = settings.ppo.pair;
      const Matrix actions = round().actions();
      const Random random(stream(Purpose::kStep), i);
      scratch.policy(pair, outputs)
          .template with_head<ModelledWorld, float>(i, [&](const auto& head) TACIT_INLINE_LAMBDA {
            head.sample_into(actions, column(i), random);
            round().log_chances()[column(i)] =
                head.log_chance(head.load_action(actions, column(i)));
          });
      const int count = pair.actions();
      TACIT_UNROLL_NEVER
      for (int k = 0; k < count; ++k) {
        *scratch.batch.at(settings.features() + k, i) =
            pair.head == HeadKind::kCategorical
                ? to_real(to_int(*actions.at(0, column(i))) == k ? 1 : 0)
                : clamp_magnitude(*actions.at(k, column(i)), 1);
      }
    }

    TACIT_TEAM void judge(const Matrix& outputs, int i) const {
      constexpr float kClearlyUnlike = 2, kMostUnlike = 4;
      const float unlike =
          minimum(maximum(-*outputs.at(kLikenessOutput, i) - kClearlyUnlike, 0.0F), kMostUnlike);
      round().rewards()[column(i)] = settings.reward_gain * *outputs.at(kRewardOutput, i) +
                                     settings.reward_offset - settings.caution * unlike;
      const float lot = unit_uniform(stream(Purpose::kStart).draw(i).y);
      const bool ends = settings.change.depth == 0 ||
                        (settings.may_end && lot < ending_chance(*outputs.at(kEndOutput, i)));
      age(i) = ends || age(i) + 1 >= to_real(settings.ppo.episode_steps) ? 0 : age(i) + 1;
      const bool goes_on = age(i) > 0 && time + 1 < settings.ppo.horizon;
      round().goes_on()[column(i)] = goes_on ? 1.0F : 0.0F;
      scratch.is_cut[i] = goes_on || ends ? 0.0F : 1.0F;
    }

    // The inputs of one column's names share a lot, so at most one of them is set. A probability
    // near 0 or 1 is taken for the net's error.
    TACIT_TEAM void move(const Matrix& outputs, int i) const {
      constexpr float kNear = 0.1F;
      RandomOf<Real> random(stream(Purpose::kReferenceStep), i);
      Real lot{};
      const int features = settings.features();
      TACIT_UNROLL_NEVER
      for (int k = 0; k < features; ++k) {
        const BatchInput& input = memory.features[k];
        Real next =
            load<Real>(memory.states.at(k, i)) + input.change * load<Real>(outputs.at(k, i));
        if (input.name == 0) {
          const Real spread = maximum(load<Real>(outputs.at(features + k, i)), Real{});
          next = clamp_magnitude(next + input.change * spread * random.normal(), input.limit);
        } else {
          if (k == 0 || memory.features[k - 1].name == 0 ||
              memory.features[k - 1].column != input.column)
            lot = random.uniform();
          const Real left = lot - (next < kNear       ? Real{}
                                   : next > 1 - kNear ? splat<Real>(1.0F)
                                                      : next);
          next = minimum(lot, left <= 0.0F ? lot : Real{}) > 0.0F ? splat<Real>(1.0F) : Real{};
          lot = left;
        }
        store(memory.states.at(k, i), next);
        store(scratch.batch.at(k, i), next);
      }
    }
  };
};

}  // namespace tacit
