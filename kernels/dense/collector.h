// The acting half of deep Q-learning: it steps the instances of a world, resets them, and stores
// their transitions. They step in groups as wide as a batch, so that the net runs on a whole group.
// A lone instance takes the net's form for one example.
#pragma once

#include "kernels/dense/dqn_memory.h"

namespace tacit {

struct InstanceGroup {
  int first, count;
};

template <class Team, class Env, class Penalty>
struct Collector {
  Team team;
  const AgentSettings<Env>& settings;
  const DqnMemory<Env, Penalty>& memory;
  const DqnScratch<Env, Penalty>& scratch;
  // A division, which a block would otherwise work out again after each barrier.
  int steps = settings.steps();

  TACIT_TEAM TransitionFields fields() const { return transition_fields<Penalty>(settings.env); }
  TACIT_TEAM int actions() const { return sizes_of(settings.env).actions; }

  template <class Body>
  TACIT_TEAM void each_group(Body body) const {
    for (int first = 0; first < settings.envs; first += settings.columns()) {
      body(InstanceGroup{first, minimum(settings.columns(), settings.envs - first)});
    }
  }

  // Those of the group that is stepping, as [field][instance of the group].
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

  // Writes what a net sees of `state` into new_transitions(), from `row` on.
  template <class Real, class State>
  TACIT_TEAM void show(const Env& env, const State& state, int row, int i) const {
    memory.intake.template show<Real>(team, env, state, new_transitions(), row, i);
  }

  // Shows each instance's state in new_transitions(), from `row` on, and calls
  // body(i, state, the action of agent A there).
  template <class Body>
  TACIT_TEAM void each_reference_action(InstanceGroup group, int row, PolicyKind kind,
                                        Body body) const {
    const Matrix values = evaluate(group, row, memory.reference.net, kind == PolicyKind::kNet);
    team.each(group.count, [&](int i) {
      const auto state = load_state<Env, float>(memory.episodes.states, group.first + i);
      const auto action = [&] {
        if constexpr (HasPolicyTable<Env>) {
          if (kind == PolicyKind::kTable) return Env::table_action(memory.reference.table, state);
        }
        return greedy<float>(values.at(0, i), values.stride, actions()).action;
      };
      body(i, state, action());
    });
  }

  // Takes an exploring step, into new_transitions(). Where actions have prices, the greedy action
  // is the best after them.
  TACIT_TEAM void act(InstanceGroup group, int step) const {
    const Matrix values = evaluate(group, fields().state, scratch.parameters, true);
    const Matrix made = new_transitions();
    const Stream stream{settings.key, Purpose::kStep, step};
    const float chance = exploration_chance(step);
    each_of(group, [&]<class Real>(int i, Real /*lanes*/) {
      const int index = group.first + i;
      for (int action = 0; Penalty::kPricesActions && action < actions(); ++action) {
        add(values.at(action, i), -load<Real>(memory.prices.at(action, index)));
      }
      RandomOf<Real> random(stream, index);
      const auto best = greedy<Real>(values.at(0, i), values.stride, actions()).action;
      const auto action = unit_uniform(random.agent_word(0)) <= chance
                              ? uniform_below(random.agent_word(1), actions())
                              : best;
      auto state = load_state<Env, Real>(memory.episodes.states, index);
      const auto outcome = settings.env.step(state, action, random);
      show<Real>(settings.env, state, fields().next_state, i);
      store(made.at(fields().action, i), to_real(action));
      store(made.at(fields().reward, i),
            memory.intake.reward(team, settings.env, outcome,
                                 memory.episodes.length_after(settings, index, step),
                                 settings.discount));
      if constexpr (Terminates<Env>) {
        *made.at(fields().terminated, i) = outcome.terminated ? 1.0F : 0.0F;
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
  // A thread that made a transition stores it too, and so needs no barrier, unless a penalty adds
  // to it.
  static constexpr bool kStoresAtOnce =
      std::is_same_v<typename Team::Real, float> && !Penalty::kPricesActions;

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

  // Shows the states in new_transitions(), from `row` on. If `runs`, the result holds a net's
  // values for them.
  TACIT_TEAM Matrix evaluate(InstanceGroup group, int row, const float* parameters,
                             bool runs) const {
    const Matrix made = new_transitions();
    each_of(group, [&]<class Real>(int i, Real /*lanes*/) {
      show<Real>(settings.env, load_state<Env, Real>(memory.episodes.states, group.first + i), row,
                 i);
    });
    const int columns = round_up(group.count, kLaneMultiple);
    Matrix values = outputs_of(settings.net, scratch.activations);
    if (runs && settings.envs == 1) {
      values.data =
          forward_one(team, settings.net, parameters, made.at(row), scratch.single_example);
      values.stride = 1;
    } else if (runs) {
      forward(team, settings.net, parameters, {made.at(row), columns, made.stride},
              {scratch.activations.data, columns, scratch.activations.stride});
    }
    return values;
  }

  TACIT_TEAM float exploration_chance(int step) const {
    const Exploration& exploration = settings.exploration;
    const float elapsed = exploration.per_episode ? to_real(step / settings.episode_steps)
                                                  : to_real(step) / to_real(steps);
    return maximum(exploration.start * exponential(exploration.log_decay * elapsed),
                   exploration.floor);
  }
};

}  // namespace tacit
