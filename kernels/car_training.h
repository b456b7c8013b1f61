// The settings and the memory of a learner on the car.
#pragma once

#include "envs/mountain_car.h"
#include "kernels/launch/kernel.h"
#include "nets/mlp.h"
#include "nets/trainable.h"

namespace tacit {

// The floats of a stored transition, and the rows of a batch. States are as nets see them.
enum TransitionField {
  kState = 0,
  kNextState = 2,
  kAction = 4,
  kReward = 5,
  kPlainFields = 6,
  // PPDQN's: the state again, and where agent A would have gone from it.
  kReferenceState = 6,
  kReferenceNextState = 8,
  kPpdqnFields = 10,
  // The exact penalty's: the price of each action in the next state.
  kNextPenalties = 6,
  kExactFields = 9,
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
  int envs = 1;  // Cars that each take a step per update. At most `ring`.
  int updates = 0;
  int batch = 0;
  int ring = 0;
  int target_period = 0;

  // The first update waits until a batch's worth of transitions is stored.
  TACIT_INLINE int warm_up() const { return divide_up(batch, envs); }
  TACIT_INLINE int steps() const { return warm_up() + updates; }
  Extent extent() const { return {steps(), 1, warm_up()}; }
  TACIT_INLINE int columns() const { return round_up(batch, kLaneMultiple); }
  TACIT_INLINE int stored_after(int step_count) const {
    return static_cast<int>(at_most<std::int64_t>(ring, std::int64_t{step_count} * envs));
  }
  // The learning curve has a point per whole episode, or one for a run that is shorter.
  TACIT_INLINE int curve_steps() const { return at_most(episode_steps, steps()); }
  TACIT_INLINE int curve_points() const { return steps() / curve_steps(); }
};

// An episode of training, exploration included, as a mean over the cars.
struct CurvePoint {
  float speed;                       // Per step.
  float crashes;                     // Per episode.
  float q_loss, discriminator_loss;  // Per update; NaN where there was none.
};

struct CarAgentMemory {
  // Rows of `cars`. The sums run over an episode; kPenalties is a row per action.
  enum CarField { kPosition, kVelocity, kSpeedSum, kCrashSum, kPenalties, kCarFields = 7 };
  // Rows of `losses`, which sums each column of the batch over an episode.
  enum LossField { kQLoss, kDiscriminatorLoss, kLossFields };

  TrainableNet net;
  float* target;
  float* ring;
  Matrix cars;
  Matrix losses;
  CurvePoint* curve;

  TACIT_INLINE CarAgentMemory(Arena& arena, const CarAgentSettings& settings, int fields)
      : net(arena, settings.net),
        target(arena.take<float>(settings.net.parameters)),
        ring(arena.take<float>(std::size_t{1} * fields * settings.stored_after(settings.steps()))),
        cars(arena.matrix(kCarFields, round_up(settings.envs, kLaneMultiple))),
        losses(arena.matrix(kLossFields, settings.columns())),
        curve(arena.take<CurvePoint>(settings.curve_points())) {}
};

struct CarAgentScratch {
  float* parameters;
  float* gradient;  // Until the backward pass it holds the target net.
  Matrix activations;
  Matrix batch;  // Until a batch is sampled it holds the transitions being made.
  float* single_example;

  // `other` is a second net that takes turns with this one in the same buffers.
  TACIT_INLINE CarAgentScratch(Arena& arena, const CarAgentSettings& settings, int fields,
                               const Mlp& other)
      : parameters(arena.take<float>(settings.net.parameters)),
        gradient(arena.take<float>(at_least(settings.net.parameters, other.parameters))),
        activations(arena.matrix(at_least(settings.net.rows, other.rows), settings.columns())),
        batch(arena.matrix(fields, settings.columns())),
        single_example(arena.take<float>(single_example_floats(settings.net))) {}
};

struct TrainedCar {
  std::vector<float> agent;
  std::vector<CurvePoint> curve;
  std::vector<float> discriminator = {};

  TrainedCar() = default;
  TrainedCar(Port& port, const CarAgentSettings& settings, const CarAgentMemory& memory)
      : agent(port.read(memory.net.parameters, settings.net.parameters)),
        curve(port.read(memory.curve, settings.curve_points())) {}
};

}  // namespace tacit
