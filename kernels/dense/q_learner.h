// The learning half of deep Q-learning (Mnih et al. 2015): batches, updates and the target net.
#pragma once

#include "kernels/dense/dqn_memory.h"
#include "nets/initialize.h"

namespace tacit {

template <class Team, class Env, class Kernel>
struct QLearner {
  using Real = typename Team::Real;
  using Int = typename Team::Int;
  using Field = TransitionField<Env>;

  Team team;
  const AgentSettings<Env>& settings;
  const typename Kernel::Memory& memory;
  const typename Kernel::Scratch& scratch;

  TACIT_TEAM void initialize() const {
    initialize_uniform(team, settings.net, settings.key, Purpose::kWeights, memory.net.parameters);
    clear(team, memory.net.moments, settings.net.parameters);
    team.copy(memory.target, memory.net.parameters, settings.net.parameters);
    zero(memory.instances, 0, InstanceRow<Env>::kCount);
    zero(memory.losses, 0, kLossRows);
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
          uniform_below(stream.draw(count_from<IntOf<Wide>>(column)).x, stored) * Kernel::kFields;
      TACIT_UNROLL
      for (int field = 0; field < Kernel::kFields; ++field) {
        store(scratch.batch.at(field, column), gather(memory.ring + field, slot));
      }
    });
  }

  // `weight` for the examples of the batch, and 0 for the columns that pad it.
  TACIT_TEAM Real unless_padding(int column, float weight) const {
    return count_from<Int>(column) < settings.batch ? splat<Real>(weight) : Real{};
  }

  // One gradient step towards r + discount * max Q_target(s'), or towards r alone after a
  // termination. Where actions have prices, the maximum is taken after them.
  TACIT_TEAM void learn(int update) const {
    const Mlp& net = settings.net;
    const Matrix& batch = scratch.batch;
    const Matrix values = outputs_of(net, scratch.activations);
    const float* target = team.stage(scratch.gradient, memory.target, net.parameters);
    forward(team, net, target, batch.from_row(Field::kNextState), scratch.activations);
    team.each_lane(batch.columns, [&](int column) {
      for (int action = 0; Kernel::kPricesActions && action < Env::kActions; ++action) {
        add(values.at(action, column), -load<Real>(batch.at(Field::kPlainFields + action, column)));
      }
      Real best = greedy<Real>(values.at(0, column), values.stride, Env::kActions).value;
      if constexpr (Terminates<Env>) {
        best = load<Real>(batch.at(Field::kTerminated, column)) > 0.0F ? Real{} : best;
      }
      add(batch.at(Field::kReward, column), settings.discount * best);
    });

    forward(team, net, scratch.parameters, batch.from_row(Field::kState), scratch.activations);
    const bool huber = settings.loss == QLoss::kMeanHuber;
    team.each_lane(batch.columns, [&](int column) {
      const Real weight = unless_padding(column, huber ? 1.0F / to_real(settings.batch) : 2.0F);
      const Real taken = load<Real>(batch.at(Field::kAction, column));
      Real value{};
      for (int action = 0; action < Env::kActions; ++action) {
        value = taken == to_real(action) ? load<Real>(values.at(action, column)) : value;
      }
      const Real error = value - load<Real>(batch.at(Field::kReward, column));
      const Real slope = huber ? clamp_magnitude(error, 1.0F) : error;
      for (int action = 0; action < Env::kActions; ++action) {
        store(values.at(action, column), taken == to_real(action) ? weight * slope : Real{});
      }
      add(memory.losses.at(kQLoss, column), weight * slope * (error - 0.5F * slope));
    });
    backward(team, net, scratch.parameters, batch.from_row(Field::kState), scratch.activations,
             scratch.gradient);
    descend(team, settings.optimizer, update, scratch.parameters, scratch.gradient,
            memory.net.moments, net.parameters);
  }

  TACIT_TEAM void copy_target_if_due(int update) const {
    if ((update + 1) % settings.target_period != 0) return;
    team.copy(memory.target, scratch.parameters, settings.net.parameters);
  }

  TACIT_TEAM void add_to_curve_if_due(int step) const {
    using Row = InstanceRow<Env>;
    const int length = settings.curve_steps();
    if ((step + 1) % length != 0) return;
    team.once([&] {
      const auto sum = [](const float* row, int count) {
        float total = 0;
        TACIT_UNROLL_NEVER
        for (int i = 0; i < count; ++i) total += row[i];
        return total;
      };
      const auto per_instance = [&](int row) {
        return sum(memory.instances.at(row), settings.envs) * (1 / to_real(settings.envs));
      };
      const int updates = minimum(step + 1 - settings.warm_up(), length);
      const float per_update = updates > 0 ? 1 / to_real(updates) : kInfinity;
      CurvePoint& point = memory.curve[step / length];
      point = {per_instance(Row::kEpisodes),
               per_instance(Row::kTallies),
               {},
               sum(memory.losses.at(kQLoss), settings.batch) * per_update,
               sum(memory.losses.at(kPenaltyLoss), settings.batch) * per_update};
      for (int i = 0; i < kMeasureCount<Env>; ++i)
        point.measures[i] = per_instance(Row::kTallies + 1 + i);
    });
    zero(memory.instances, Row::kEpisodes, Row::kCount - Row::kEpisodes);
    zero(memory.losses, 0, kLossRows);
  }

 private:
  TACIT_TEAM void zero(const Matrix& matrix, int first_row, int rows) const {
    team.each(rows * matrix.stride, [&](int i) { *matrix.at(first_row, i) = 0.0F; });
  }
};

}  // namespace tacit
