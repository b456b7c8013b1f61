// The learning half of deep Q-learning (Mnih et al. 2015): batches, updates and the target net.
#pragma once

#include "kernels/dense/dqn_memory.h"
#include "nets/initialize.h"

namespace tacit {

template <class Team, class Env, class Penalty>
struct QLearner {
  using Real = typename Team::Real;

  Team team;
  const AgentSettings<Env>& settings;
  const DqnMemory<Env, Penalty>& memory;
  const DqnScratch<Env, Penalty>& scratch;
  // Kept, since a block would otherwise repeat these divisions after each barrier.
  int warm_up = settings.warm_up();
  int curve_steps = settings.curve_steps();

  TACIT_TEAM TransitionFields fields() const { return transition_fields<Penalty>(settings.env); }
  TACIT_TEAM int actions() const { return sizes_of(settings.env).actions; }

  TACIT_TEAM void initialize() const {
    initialize_uniform(team, settings.net, settings.key, Purpose::kWeights, memory.net.parameters);
    clear(team, memory.net.moments, settings.net.parameters);
    team.copy(memory.target, memory.net.parameters, settings.net.parameters);
    memory.episodes.clear(team);
    if (Penalty::kPricesActions) zero_rows(team, memory.penalty.prices, 0, actions());
    clear_losses();
  }

  // resume and suspend bracket every slice.
  TACIT_TEAM void resume() const {
    team.copy(scratch.parameters, memory.net.parameters, settings.net.parameters);
    // The net also runs on the columns that pad a group of instances.
    zero_rows(team, scratch.batch, 0, fields().count);
  }
  TACIT_TEAM void suspend() const {
    team.copy(memory.net.parameters, scratch.parameters, settings.net.parameters);
  }

  // Fills the batch from the ring, with replacement.
  TACIT_TEAM void sample_batch(int step) const {
    const Stream stream{settings.key, Purpose::kBatch, step};
    const int stored = settings.stored_after(step + 1);
    team.each_wide(scratch.batch.columns, [&]<class Wide>(int column, Wide /*lanes*/) {
      const int count = fields().count;
      const IntOf<Wide> slot =
          uniform_below(stream.draw(count_from<IntOf<Wide>>(column)).x, stored) * count;
      TACIT_UNROLL
      for (int field = 0; field < count; ++field) {
        store(scratch.batch.at(field, column), gather(memory.ring + field, slot));
      }
    });
  }

  TACIT_TEAM PenalisedBatch lend_batch() const {
    return {scratch.batch, settings.batch, memory.penalty_losses, scratch.activations,
            scratch.gradient};
  }

  // One gradient step towards r + discount * max Q_target(s'), or towards r alone after a
  // termination. Where actions have prices, the maximum is taken after them.
  TACIT_TEAM void learn(int update) const {
    const Mlp& net = settings.net;
    const Matrix& batch = scratch.batch;
    const Matrix values = outputs_of(net, scratch.activations);
    const float* target = team.stage(scratch.gradient, memory.target, net.parameters);
    forward(team, net, target, batch.from_row(fields().next_state), scratch.activations);
    team.each_lane(batch.columns, [&](int column) {
      for (int action = 0; Penalty::kPricesActions && action < actions(); ++action) {
        add(values.at(action, column), -load<Real>(batch.at(fields().penalty + action, column)));
      }
      Real best = Categorical<Real>::best(values, actions(), column).value;
      if constexpr (Terminates<Env>) {
        best = load<Real>(batch.at(fields().terminated, column)) > 0.0F ? Real{} : best;
      }
      add(batch.at(fields().reward, column), settings.discount * best);
    });

    forward(team, net, scratch.parameters, batch.from_row(fields().state), scratch.activations);
    const bool huber = settings.loss == QLoss::kMeanHuber;
    team.each_lane(batch.columns, [&](int column) {
      const Real weight = unless_padding<Real>(column, settings.batch,
                                               huber ? 1.0F / to_real(settings.batch) : 2.0F);
      const Real taken = load<Real>(batch.at(fields().action, column));
      Real value{};
      for (int action = 0; action < actions(); ++action) {
        value = taken == to_real(action) ? load<Real>(values.at(action, column)) : value;
      }
      const Real error = value - load<Real>(batch.at(fields().reward, column));
      const Real slope = huber ? clamp_magnitude(error, 1.0F) : error;
      for (int action = 0; action < actions(); ++action) {
        store(values.at(action, column), taken == to_real(action) ? weight * slope : Real{});
      }
      add(memory.q_losses + column, weight * slope * (error - 0.5F * slope));
    });
    backward(team, net, scratch.parameters, batch.from_row(fields().state), scratch.activations,
             scratch.gradient);
    descend(team, settings.optimizer, update, scratch.parameters, scratch.gradient,
            memory.net.moments, net.parameters);
  }

  TACIT_TEAM void copy_target_if_due(int update) const {
    if ((update + 1) % settings.target_period != 0) return;
    team.copy(memory.target, scratch.parameters, settings.net.parameters);
  }

  TACIT_TEAM void add_to_curve_if_due(int step) const {
    const int length = curve_steps;
    if ((step + 1) % length != 0) return;
    CurvePoint& point = memory.curve[step / length];
    memory.episodes.close_stretch(team, settings.envs, point);
    team.once([&] {
      const int updates = minimum(step + 1 - warm_up, length);
      const float per_update = updates > 0 ? 1 / to_real(updates) : kInfinity;
      point.q_loss = sum_in_order(memory.q_losses, settings.batch) * per_update;
      point.penalty_loss = sum_in_order(memory.penalty_losses, settings.batch) * per_update;
    });
    clear_losses();
  }

 private:
  TACIT_TEAM void clear_losses() const {
    team.each(settings.columns(),
              [&](int i) { memory.q_losses[i] = memory.penalty_losses[i] = 0.0F; });
  }
};

}  // namespace tacit
