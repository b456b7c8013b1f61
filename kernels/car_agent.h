// The steps of deep Q-learning on the car (Mnih et al. 2015), which each of its learners is made
// of. A stored transition has `Fields` floats.
#pragma once

#include "kernels/car_training.h"
#include "nets/initialize.h"

namespace tacit {

template <class Team, int Fields>
struct CarAgent {
  using Real = typename Team::Real;
  using Int = typename Team::Int;
  using Memory = CarAgentMemory;

  Team team;
  const CarAgentSettings& settings;
  const Memory& memory;
  const CarAgentScratch& scratch;

  TACIT_TEAM void initialize() const {
    initialize_uniform(team, settings.net, settings.key, Purpose::kWeights, memory.net.parameters);
    clear(team, memory.net.moments, settings.net.parameters);
    team.copy(memory.target, memory.net.parameters, settings.net.parameters);
    zero(memory.cars, 0, Memory::kCarFields);
    zero(memory.losses, 0, Memory::kLossFields);
  }

  // resume and suspend bracket every slice.
  TACIT_TEAM void resume() const {
    team.copy(scratch.parameters, memory.net.parameters, settings.net.parameters);
  }

  TACIT_TEAM void suspend() const {
    team.copy(memory.net.parameters, scratch.parameters, settings.net.parameters);
  }

  // With replacement.
  TACIT_TEAM void sample_batch(int step) const {
    const Stream stream{settings.key, Purpose::kBatch, step};
    const int stored = settings.stored_after(step + 1);
    team.each_wide(scratch.batch.columns, [&]<class Wide>(int column, Wide /*lanes*/) {
      const IntOf<Wide> slot =
          uniform_below(stream.draw(count_from<IntOf<Wide>>(column)).x, stored) * Fields;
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
  // every target bootstraps. If `Penalised`, the maximum is taken after the actions' prices.
  template <bool Penalised = false>
  TACIT_TEAM void learn(int update) const {
    const Mlp& net = settings.net;
    const Matrix& batch = scratch.batch;
    const Matrix values = outputs_of(net, scratch.activations);
    const float* target = team.stage(scratch.gradient, memory.target, net.parameters);
    forward(team, net, target, batch.from_row(kNextState), scratch.activations);
    team.each_lane(batch.columns, [&](int column) {
      for (int action = 0; Penalised && action < car::kActions; ++action) {
        add(values.at(action, column), -load<Real>(batch.at(kNextPenalties + action, column)));
      }
      const Real best = greedy<Real>(values.at(0, column), values.stride, car::kActions).value;
      add(batch.at(kReward, column), settings.discount * best);
    });

    forward(team, net, scratch.parameters, batch.from_row(kState), scratch.activations);
    const bool huber = settings.loss == CarAgentSettings::Loss::kMeanHuber;
    team.each_lane(batch.columns, [&](int column) {
      const Real weight = unless_padding(column, huber ? 1.0F / to_real(settings.batch) : 2.0F);
      const Real taken = load<Real>(batch.at(kAction, column));
      Real value{};
      for (int action = 0; action < car::kActions; ++action) {
        value = taken == to_real(action) ? load<Real>(values.at(action, column)) : value;
      }
      const Real error = value - load<Real>(batch.at(kReward, column));
      const Real slope = huber ? within(error, 1.0F) : error;
      for (int action = 0; action < car::kActions; ++action) {
        store(values.at(action, column), taken == to_real(action) ? weight * slope : Real{});
      }
      add(memory.losses.at(Memory::kQLoss, column), weight * slope * (error - 0.5F * slope));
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

  TACIT_TEAM void add_to_curve_if_due(int step) const {
    const int length = settings.curve_steps();
    if ((step + 1) % length != 0) return;
    team.once([&] {
      const auto sum = [](const float* row, int count) {
        float total = 0;
        for (int i = 0; i < count; ++i) total += row[i];
        return total;
      };
      const int updates = at_most(step + 1 - settings.warm_up(), length);
      const float per_update = updates > 0 ? 1 / to_real(updates) : kInfinity;
      const float per_car = 1 / to_real(settings.envs);
      memory.curve[step / length] = {
          sum(memory.cars.at(Memory::kSpeedSum), settings.envs) * per_car * (1 / to_real(length)),
          sum(memory.cars.at(Memory::kCrashSum), settings.envs) * per_car,
          sum(memory.losses.at(Memory::kQLoss), settings.batch) * per_update,
          sum(memory.losses.at(Memory::kDiscriminatorLoss), settings.batch) * per_update};
    });
    zero(memory.cars, Memory::kSpeedSum, 2);
    zero(memory.losses, 0, Memory::kLossFields);
  }

 private:
  TACIT_TEAM void zero(const Matrix& matrix, int first_row, int rows) const {
    team.each(rows * matrix.stride, [&](int i) { *matrix.at(first_row, i) = 0.0F; });
  }
};

}  // namespace tacit
