// The steps of deep Q-learning on the car (Mnih et al. 2015), which DQN and PPDQN are made of.
#pragma once

#include "envs/mountain_car.h"
#include "kernels/launch/kernel.h"
#include "nets/initialize.h"
#include "nets/mlp.h"
#include "nets/trainable.h"

namespace tacit {

// The floats of a stored transition, and the rows of a sampled batch. States are as nets see them.
enum TransitionField {
  kState = 0,
  kNextState = 2,
  kAction = 4,
  kReward = 5,
  kReferenceNextState = 6,  // Where agent A would have gone. PPDQN only.
  kTransitionFloats = 8,
};

// max(floor, start * decay^(decays * share of training done))
struct Exploration {
  float start = 0;
  float floor = 0;
  float log_decay = 0;       // ln(decay) * decays
  bool per_episode = false;  // Decays once an episode instead, by exp(log_decay).
};

struct CarAgentSettings {
  enum class Loss { kMeanHuber, kSummedSquares };

  Key key;
  car::Physics physics;
  car::RewardWeights reward;
  car::Inputs inputs = car::Inputs::kScaled;
  int episode_steps = 0;
  Mlp net;
  Optimizer optimizer;
  Loss loss = Loss::kMeanHuber;
  Exploration exploration;
  float discount = 0;
  int updates = 0;
  int batch = 0;
  int ring = 0;
  int target_period = 0;

  // The first update waits until a batch's worth of steps has been taken.
  TACIT_INLINE int steps() const { return batch + updates; }
  TACIT_INLINE int columns() const { return round_up(batch, kLaneMultiple); }
  TACIT_INLINE int ring_slots() const { return at_most(ring, steps()); }
};

struct CarAgentMemory {
  TrainableNet net;
  float* target;
  float* ring;
  car::State<float>* car;

  TACIT_INLINE CarAgentMemory(Arena& arena, const CarAgentSettings& settings)
      : net(arena, settings.net),
        target(arena.take<float>(settings.net.parameters)),
        ring(arena.take<float>(std::size_t{kTransitionFloats} * settings.ring_slots())),
        car(arena.take<car::State<float>>(1)) {}
};

struct CarAgentScratch {
  // What one thread knows of the step being taken.
  struct Now {
    car::State<float> car;
    float observation[2];
  };

  float* parameters;
  float* gradient;  // Until the backward pass it holds the target net.
  Matrix activations;
  Matrix batch;
  float* single_example;
  Now* now;

  // `other` is a second net that takes turns with this one in the same buffers.
  TACIT_INLINE CarAgentScratch(Arena& arena, const CarAgentSettings& settings, const Mlp& other)
      : parameters(arena.take<float>(settings.net.parameters)),
        gradient(arena.take<float>(at_least(settings.net.parameters, other.parameters))),
        activations(arena.matrix(at_least(settings.net.rows, other.rows), settings.columns())),
        batch(arena.matrix(kTransitionFloats, settings.columns())),
        single_example(arena.take<float>(single_example_floats(settings.net))),
        now(arena.take<Now>(1)) {}
};

template <class Team>
struct CarAgent {
  using Real = typename Team::Real;
  using Int = typename Team::Int;

  Team team;
  const CarAgentSettings& settings;
  const CarAgentMemory& memory;
  const CarAgentScratch& scratch;

  TACIT_TEAM void initialize() const {
    initialize_uniform(team, settings.net, settings.key, Purpose::kWeights, memory.net.parameters);
    clear(team, memory.net.moments, settings.net.parameters);
    team.copy(memory.target, memory.net.parameters, settings.net.parameters);
    team.once([&] { *memory.car = {}; });
  }

  // resume and suspend bracket every slice.
  TACIT_TEAM void resume() const {
    team.copy(scratch.parameters, memory.net.parameters, settings.net.parameters);
    team.once([&] { move_to(*memory.car); });
  }

  TACIT_TEAM void suspend() const {
    team.copy(memory.net.parameters, scratch.parameters, settings.net.parameters);
    team.once([&] { *memory.car = scratch.now->car; });
  }

  TACIT_TEAM void start_episode_if_due(int step) const {
    if (step % settings.episode_steps != 0) return;
    team.once([&] { move_to(car::start(Stream{settings.key, Purpose::kStart, step}.draw(0).x)); });
  }

  // The best action in the current state, by any net of this agent's shape.
  TACIT_TEAM int greedy_action(const float* parameters) const {
    const float* values = forward_one(team, settings.net, parameters, scratch.now->observation,
                                      scratch.single_example);
    return greedy<float>(values, 1, car::kActions).action;
  }

  TACIT_TEAM int exploring_action(int step) const {
    const Exploration& exploration = settings.exploration;
    const float elapsed = exploration.per_episode ? to_real(step / settings.episode_steps)
                                                  : to_real(step) / to_real(settings.steps());
    const float chance = at_least(exploration.start * exponential(exploration.log_decay * elapsed),
                                  exploration.floor);
    const auto draw = Stream{settings.key, Purpose::kStep, step}.draw(1);
    if (unit_uniform(draw.x) <= chance) return uniform_below(draw.y, car::kActions);
    return greedy_action(scratch.parameters);
  }

  // Where an action leads from the current state. For one thread.
  TACIT_TEAM car::Step<float> try_action(int action, Purpose noise, int step) const {
    const auto draw = Stream{settings.key, noise, step}.draw(0);
    return car::step(car::Dynamics(settings.physics), scratch.now->car, action,
                     normal_pair(draw.x, draw.y).first);
  }

  TACIT_TEAM float* stored_transition(int step) const {
    const int slot = step % settings.ring * kTransitionFloats;
    return memory.ring + slot;
  }

  TACIT_TEAM void drive_and_store(int action, int step) const {
    team.once([&] {
      const car::Step<float> taken = try_action(action, Purpose::kStep, step);
      float* transition = stored_transition(step);
      car::observe(settings.inputs, scratch.now->car, transition + kState, 1);
      car::observe(settings.inputs, taken.next, transition + kNextState, 1);
      transition[kAction] = to_real(action);
      transition[kReward] = car::reward(settings.reward, taken);
      move_to(taken.next);
    });
  }

  // Draws a batch with replacement, and copies the first `Fields` floats of each transition.
  template <int Fields>
  TACIT_TEAM void sample_batch(int step) const {
    const Stream stream{settings.key, Purpose::kBatch, step};
    const int stored = at_most(step + 1, settings.ring);
    team.each_lane(scratch.batch.columns, [&](int column) {
      const Int slot =
          uniform_below(stream.draw(count_from<Int>(column)).x, stored) * int{kTransitionFloats};
      TACIT_UNROLL
      for (int field = 0; field < Fields; ++field) {
        store(scratch.batch.at(field, column), gather(memory.ring + field, slot));
      }
    });
  }

  // `weight` for the examples of the batch, and 0 for the columns that pad it.
  TACIT_TEAM Real unless_padding(int column, float weight) const {
    return count_from<Int>(column) < settings.batch ? splat<Real>(weight) : Real{};
  }

  // One gradient step towards r + discount * max Q_target(s'). A game only ever times out, so
  // every target bootstraps.
  TACIT_TEAM void learn(int update) const {
    const Mlp& net = settings.net;
    const Matrix& batch = scratch.batch;
    const Matrix values = outputs_of(net, scratch.activations);
    const float* target = team.stage(scratch.gradient, memory.target, net.parameters);
    forward(team, net, target, batch.from_row(kNextState), scratch.activations);
    team.each_lane(batch.columns, [&](int column) {
      const Real best = greedy<Real>(values.at(0, column), values.stride, car::kActions).value;
      store(batch.at(kReward, column),
            load<Real>(batch.at(kReward, column)) + settings.discount * best);
    });

    forward(team, net, scratch.parameters, batch.from_row(kState), scratch.activations);
    const bool huber = settings.loss == CarAgentSettings::Loss::kMeanHuber;
    team.each_lane(batch.columns, [&](int column) {
      const Real weight = unless_padding(column, huber ? 1.0F / to_real(settings.batch) : 2.0F);
      const Real goal = load<Real>(batch.at(kReward, column));
      const Real taken = load<Real>(batch.at(kAction, column));
      for (int action = 0; action < car::kActions; ++action) {
        const Real error = load<Real>(values.at(action, column)) - goal;
        const Real slope = weight * (huber ? within(error, 1.0F) : error);
        store(values.at(action, column), taken == to_real(action) ? slope : Real{});
      }
    });
    backward(team, net, scratch.parameters, batch.from_row(kState), scratch.activations,
             scratch.gradient);
    descend(team, settings.optimizer, update, scratch.parameters, scratch.gradient,
            memory.net.moments, net.parameters);
  }

  TACIT_TEAM void copy_target_if_due(int update) const {
    if ((update + 1) % settings.target_period != 0) return;
    team.copy(memory.target, scratch.parameters, settings.net.parameters);
  }

 private:
  TACIT_TEAM void move_to(car::State<float> state) const {
    scratch.now->car = state;
    car::observe(settings.inputs, state, scratch.now->observation, 1);
  }
};

}  // namespace tacit
