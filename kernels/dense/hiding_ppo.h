// PPO that pays for being told from a recording of agent A. After each round a discriminator
// learns to tell the agent's histories of views from the recording's. Its logit estimates the
// logarithm of the ratio of their likelihoods, whose mean is the KL divergence, and comes off the
// reward.
//
//   overheard  [row][time * envs + instance]  the agent's history after each step of the round
//   recording  [example][row]                 A's, shared by all runs
#pragma once

#include "kernels/dense/history.h"
#include "kernels/dense/ppo.h"

namespace tacit {

struct RecordingPenalty {
  const float* recording = nullptr;
  int examples = 0;
  ViewHistory history;  // The nets see as many of its rows as they have inputs for.
  Mlp discriminator;
  float rate = 0;    // Of Adam.
  float bound = 0;   // Of the logit that is paid.
  float weight = 0;  // Lambda, in the learner's units of reward.
  int steps = 0;     // Of the discriminator, per round.
  int passes = 1;    // Per step, each with 32 histories of the agent and 32 of A.
};

struct TrainedHider : TrainedPpo {
  std::vector<float> discriminator;
};

template <Terminates Env>
struct HidingPpo {
  static constexpr bool kTakesWideBlocks = true;
  static constexpr bool kTakesBf16 = true;

  struct Settings : PpoSettings<Env> {
    RecordingPenalty penalty;
  };

  struct Task {
    Settings settings;
    Scaling scaling = {};
    std::span<const float> view_scales = {};  // See ViewHistory::add.
  };

  struct Memory : PpoMemory<Env> {
    TrainableNet discriminator;
    HistoryMemory history;
    Matrix overheard;

    TACIT_INLINE Memory(Arena& arena, const Settings& settings)
        : PpoMemory<Env>(arena, settings),
          discriminator(arena, settings.penalty.discriminator),
          history(arena, settings.penalty.history, settings.envs),
          overheard(arena.matrix(settings.penalty.history.rows(), this->round.columns)) {}
  };

  struct Scratch : PpoScratch {
    float* discriminator;

    TACIT_INLINE Scratch(Arena& arena, const Settings& settings)
        : PpoScratch(
              arena, settings, settings.penalty.history.present_rows(),
              {settings.penalty.discriminator.parameters, settings.penalty.discriminator.rows,
               packed_rows(arena, settings.penalty.discriminator, kPpoColumns)}),
          discriminator(arena.take<float>(settings.penalty.discriminator.parameters)) {}
  };

  using Result = TrainedHider;

  static Extent extent(const Settings& settings) { return Ppo<Env>::extent(settings); }
  static void each_world(Settings& settings, auto visit) { visit(settings.env); }

  static void upload(Port& port, const Task& task, const Memory& memory) {
    memory.intake.upload(port, task.settings.env, task.scaling);
    port.write(memory.history.scales, task.view_scales);
  }

  template <class Team>
  TACIT_TEAM static void advance(Team team, const Settings& settings, const Memory& memory,
                                 const Scratch& scratch, Slice slice) {
    Ppo<Env>::advance(team, settings, memory, scratch, slice,
                      Penalty<Team>{team, settings, memory, scratch});
  }

  static Result collect(Port& port, const Settings& settings, const Memory& memory) {
    return {Ppo<Env>::collect(port, settings, memory),
            port.read(memory.discriminator.parameters, settings.penalty.discriminator.parameters)};
  }

 private:
  // It has the members of NoRoundPenalty.
  template <class Team>
  struct Penalty {
    Team team;
    const Settings& settings;
    const Memory& memory;
    const Scratch& scratch;

    TACIT_TEAM void start() const {
      const Mlp& net = settings.penalty.discriminator;
      initialize_uniform(team, net, settings.key, Purpose::kDiscriminatorWeights,
                         memory.discriminator.parameters);
      clear(team, memory.discriminator.moments, net.parameters);
    }

    TACIT_TEAM void before_step(int instance, int steps) const {
      if (steps == 0) memory.history.forget(settings.penalty.history, instance);
    }

    TACIT_TEAM void show(int instance, int i) const {
      const int observations = sizes_of(settings.env).observations;
      copy_column(scratch.batch.from_row(observations), i, memory.history.rows, instance,
                  settings.pair.observations() - observations);
    }

    TACIT_TEAM void after_step(int instance, int steps, int column) const {
      const ViewHistory& history = settings.penalty.history;
      memory.history.record(team, history, memory.intake, settings.env,
                            load_state<Env, float>(memory.episodes.states, instance), instance,
                            steps);
      copy_column(memory.overheard, column, memory.history.rows, instance, inputs());
    }

    TACIT_TEAM void after_round(int round) const {
      const RecordingPenalty& penalty = settings.penalty;
      if (penalty.weight == 0) return;
      const int parameters = penalty.discriminator.parameters;
      team.copy(scratch.discriminator, memory.discriminator.parameters, parameters);
      for (int step = round * penalty.steps; step < (round + 1) * penalty.steps; ++step) {
        for (int pass = 0; pass < penalty.passes; ++pass) add_gradient(step, pass);
        descend(team, {Optimizer::Rule::kAdam, penalty.rate, 0}, step, scratch.discriminator,
                scratch.gradient, memory.discriminator.moments, parameters);
      }
      team.copy(memory.discriminator.parameters, scratch.discriminator, parameters);
      for (int first = 0; first < settings.transitions(); first += kPpoColumns) charge(first);
    }

    TACIT_TEAM int inputs() const { return settings.penalty.discriminator.layers[0].inputs; }

    TACIT_TEAM Matrix logits() const {
      return forward(team, settings.penalty.discriminator, scratch.discriminator, scratch.batch,
                     scratch.activations);
    }

    // Of the logistic loss, with the agent's histories in the first half of the batch.
    TACIT_TEAM void add_gradient(int step, int pass) const {
      using Real = typename Team::Real;
      const RecordingPenalty& penalty = settings.penalty;
      team.each(kPpoColumns, [&](int i) {
        const auto word =
            Stream{settings.key, Purpose::kBatch, step}.draw(pass * kPpoColumns + i).x;
        if (i < kPpoColumns / 2) {
          return copy_column(scratch.batch, i, memory.overheard,
                             uniform_below(word, settings.transitions()), inputs());
        }
        const int first = uniform_below(word, penalty.examples) * penalty.history.rows();
        for (int row = 0; row < inputs(); ++row)
          *scratch.batch.at(row, i) = penalty.recording[first + row];
      });
      const Matrix outputs = logits();
      team.each_lane(kPpoColumns, [&](int i) {
        const Real probability = logistic(load<Real>(outputs.at(0, i)));
        const Real is_agent = unless_padding<Real>(i, kPpoColumns / 2, 1);
        store(outputs.at(0, i), (probability - is_agent) / to_real(kPpoColumns * penalty.passes));
      });
      backward(team, penalty.discriminator, scratch.discriminator, scratch.batch,
               scratch.activations, scratch.gradient, pass == 0 ? Write::kReplace : Write::kAdd);
    }

    // For the transitions from `first` on that fill a batch.
    TACIT_TEAM void charge(int first) const {
      const int count = minimum(kPpoColumns, settings.transitions() - first);
      team.each(count, [&](int i) {
        copy_column(scratch.batch, i, memory.overheard, first + i, inputs());
      });
      const Matrix outputs = logits();
      float* const rewards = PpoTransitions(memory.round, settings.pair).rewards() + first;
      team.each(count, [&](int i) {
        rewards[i] -=
            settings.penalty.weight * clamp_magnitude(*outputs.at(0, i), settings.penalty.bound);
      });
    }
  };
};

}  // namespace tacit
