// The acting half of deep Q-learning: it steps the instances of a world, resets them, and stores
// their transitions. They step in groups as wide as a batch, so that the net runs on a whole group.
// A lone instance takes the net's form for one example.
#pragma once

#include "kernels/dense/dqn_memory.h"

namespace tacit {

template <class Team, class Env, class Penalty>
struct Collector {
  Team team;
  const AgentSettings<Env>& settings;
  const DqnMemory<Env, Penalty>& memory;
  const DqnScratch<Env, Penalty>& scratch;
  // Kept, since a block would otherwise repeat this division after each barrier.
  int steps = settings.steps();

  TACIT_TEAM TransitionFields fields() const { return transition_fields<Penalty>(settings.env); }
  TACIT_TEAM int actions() const { return sizes_of(settings.env).actions; }

  template <class Body>
  TACIT_TEAM void each_group(Body body) const {
    for (int first = 0; first < settings.envs; first += settings.columns()) {
      body(InstanceGroup{first, minimum(settings.columns(), settings.envs - first)});
    }
  }

  // The transitions of the group that is stepping, as [field][i], for instance group.first + i.
  TACIT_TEAM Matrix new_transitions() const {
    return {scratch.batch.data, scratch.batch.columns,
            settings.envs == 1 ? 1 : scratch.batch.stride};
  }

  // Resets each instance that has terminated or run out of time, and returns whether any may have.
  TACIT_TEAM bool start_episodes_if_due(InstanceGroup group, int step) const {
    if constexpr (!Terminates<Env>) {
      const auto lead = [&](int instance) { return EpisodeBook<Env>::lead(settings, instance); };
      const int length = settings.episode_steps;
      const int due = (length - step % length) % length;
      if (step > 0 && (due < lead(group.first) || due > lead(group.first + group.count - 1))) {
        return false;
      }
    }
    team.each(group.count,
              [&](int i) { memory.episodes.start_if_due(settings, group.first + i, step); });
    return true;
  }

  template <class Real>
  TACIT_TEAM auto state_of(InstanceGroup group, int i) const {
    return load_state<Env, Real>(memory.episodes.states, group.first + i);
  }

  // Writes what a net sees of `state` into new_transitions(), from `row` on.
  template <class Real, class State>
  TACIT_TEAM void show(const Env& env, const State& state, int row, int i,
                       FlagOf<Real> active = first_lanes<Real>()) const {
    memory.intake.template show<Real>(team, env, state, new_transitions(), row, i, active);
  }

  // The same for what an eavesdropper sees.
  template <class State>
  TACIT_TEAM void show_view(const Env& env, const State& state, int row, int i) const {
    memory.intake.show_view(team, env, state, new_transitions(), row, i);
  }

  // Shows the states in new_transitions(), from `row` on. If `runs`, it passes them through a net
  // of the agent's shape with these parameters, and returns the outputs as [output][i].
  TACIT_TEAM Matrix evaluate(InstanceGroup group, int row, const float* parameters,
                             bool runs) const {
    const Matrix made = new_transitions();
    each_of(group, [&]<class Real>(int i, Real /*lanes*/) {
      show<Real>(settings.env, state_of<Real>(group, i), row, i,
                 first_lanes<Real>(group.count - i));
    });
    const int columns = round_up(group.count, kLaneMultiple);
    Matrix values = outputs_of(settings.net, scratch.activations);
    if (runs && settings.envs == 1) {
      values.data =
          forward_one(team, settings.net, parameters, made.at(row), scratch.activations.data);
      values.stride = 1;
    } else if (runs) {
      forward(team, settings.net, parameters, {made.at(row), columns, made.stride},
              {scratch.activations.data, columns, scratch.activations.stride});
    }
    return values;
  }

  // Takes an exploring step, into new_transitions(). Where actions have prices, the greedy action
  // is the best after them.
  TACIT_TEAM void act(InstanceGroup group, int step) const {
    const Matrix values = evaluate(group, fields().state, scratch.parameters, true);
    const Matrix made = new_transitions();
    const Stream stream{settings.key, Purpose::kStep, step};
    const float exploration = exploration_at(step);
    each_of(group, [&]<class Real>(int i, Real /*lanes*/) {
      const int index = group.first + i;
      for (int action = 0; Penalty::kPricesActions && action < actions(); ++action) {
        add(values.at(action, i), -load<Real>(memory.penalty.prices.at(action, index)));
      }
      RandomOf<Real> random(stream, index);
      const auto action = Categorical<Real>::explore(values, actions(), i, random, exploration);
      auto state = state_of<Real>(group, i);
      const auto active = first_lanes<Real>(group.count - i);
      const auto outcome = step_where(active, settings.env, state, action, random);
      show<Real>(settings.env, state, fields().next_state, i, active);
      Categorical<Real>::store_action(made.from_row(fields().action), i, action);
      store(made.at(fields().reward, i),
            memory.intake.reward(team, settings.env, outcome,
                                 memory.episodes.template length_after<Real>(settings, index, step),
                                 settings.discount));
      if constexpr (Terminates<Env>) {
        store(made.at(fields().terminated, i), outcome.terminated ? splat<Real>(1.0F) : Real{});
      }
      memory.episodes.template record_step<Real>(index, step, state, outcome);
      if constexpr (kStoresAtOnce) store_transition(first_slot(group, step), i);
    });
  }

  TACIT_TEAM void store_transitions(InstanceGroup group, int step) const {
    if constexpr (!kStoresAtOnce) {
      const int first = first_slot(group, step);
      team.each(group.count, [&](int i) { store_transition(first, i); });
    }
  }

 private:
  // The thread that makes a transition stores it at once, which saves a barrier. A penalty that
  // adds to it after the step rules that out.
  static constexpr bool kStoresAtOnce =
      std::is_same_v<typename Team::Real, float> && !Penalty::template kAddsAfterStep<Env>;

  TACIT_TEAM int first_slot(InstanceGroup group, int step) const {
    return static_cast<int>((std::int64_t{step} * settings.envs + group.first) % settings.ring);
  }

  TACIT_TEAM void store_transition(int first, int i) const {
    const Matrix made = new_transitions();
    const int count = fields().count;
    const int slot = first + i - (first + i < settings.ring ? 0 : settings.ring);
    TACIT_UNROLL
    for (int field = 0; field < count; ++field)
      memory.ring[slot * count + field] = *made.at(field, i);
  }

  template <class Body>
  TACIT_TEAM void each_of(InstanceGroup group, Body body) const {
    if constexpr (!std::is_same_v<typename Team::Real, float>) {
      if (settings.envs == 1) return body(0, 0.0F);
    }
    each_instance<Env>(team, group.count, body);
  }

  TACIT_TEAM float exploration_at(int step) const {
    const Exploration& exploration = settings.exploration;
    const float elapsed = exploration.per_episode ? to_real(step / settings.episode_steps)
                                                  : to_real(step) / to_real(steps);
    return maximum(exploration.start * exponential(exploration.log_decay * elapsed),
                   exploration.floor);
  }
};

}  // namespace tacit
