// The cars that a learner collects from. They step in groups as wide as a batch, so that the net
// runs on a whole group. A lone car, as in the paper, takes the net's form for one example.
#pragma once

#include <type_traits>

#include "kernels/car_pilot.h"
#include "kernels/car_training.h"

namespace tacit {

template <class Team, int Fields>
struct CarFleet {
  using Memory = CarAgentMemory;

  struct Group {
    int first, count;
  };

  Team team;
  const CarAgentSettings& settings;
  const Memory& memory;
  const CarAgentScratch& scratch;

  template <class Body>
  TACIT_TEAM void each_group(Body body) const {
    for (int first = 0; first < settings.envs; first += settings.columns()) {
      body(Group{first, at_most(settings.columns(), settings.envs - first)});
    }
  }

  // The transitions that a group is making, as [field][car of the group].
  TACIT_TEAM Matrix making() const {
    return {scratch.batch.data, scratch.batch.columns,
            settings.envs == 1 ? 1 : scratch.batch.stride};
  }

  // Episodes are staggered over the cars, or a ring that holds few steps of each would hold one
  // phase of the game at a time. Returns whether any car of the group may have begun one.
  TACIT_TEAM bool start_episodes_if_due(Group group, int step) const {
    const int length = settings.episode_steps;
    const auto lead = [&](int car) { return car * length / settings.envs; };
    const int due = (length - step % length) % length;
    if (step > 0 && (due < lead(group.first) || due > lead(group.first + group.count - 1))) {
      return false;
    }
    team.each(group.count, [&](int i) {
      const int index = group.first + i;
      if (step > 0 && lead(index) != due) return;
      move_to(index, car::start(Stream{settings.key, Purpose::kStart, step}.draw(index).x));
    });
    return true;
  }

  // Shows each car's state in two rows of making(), and calls body(i, state, A's action there).
  template <class Body>
  TACIT_TEAM void each_reference_action(Group group, int row, PilotKind kind,
                                        const PilotMemory& reference, Body body) const {
    const Matrix values = evaluate(group, row, reference.net, kind == PilotKind::kNet);
    team.each(group.count, [&](int i) {
      const car::State<float> here = state<float>(group.first + i);
      body(i, here,
           kind == PilotKind::kNet
               ? greedy<float>(values.at(0, i), values.stride, car::kActions).action
               : car::grid::action(reference.grid, here));
    });
  }

  // Takes an exploring step, and puts it into making(). If `Penalised`, the greedy action is the
  // best after the prices in the cars' rows.
  template <bool Penalised = false>
  TACIT_TEAM void drive(Group group, int step) const {
    const Matrix values = evaluate(group, kState, scratch.parameters, true);
    const Matrix made = making();
    const Stream stream{settings.key, Purpose::kStep, step};
    const float chance = exploration_chance(step);
    each_car(group, [&](int i, auto lanes) {
      using Real = decltype(lanes);
      const int index = group.first + i;
      if (Penalised) {
        for (int action = 0; action < car::kActions; ++action) {
          add(values.at(action, i),
              -load<Real>(memory.cars.at(Memory::kPenalties + action, index)));
        }
      }
      const auto draw = stream.draw(count_from<IntOf<Real>>(index));
      const auto best = greedy<Real>(values.at(0, i), values.stride, car::kActions).action;
      const auto action =
          unit_uniform(draw.z) <= chance ? uniform_below(draw.w, car::kActions) : best;
      const car::Step<Real> taken = car::step(car::Dynamics(settings.physics), state<Real>(index),
                                              action, normal_pair(draw.x, draw.y).first);
      car::observe(settings.inputs, taken.next, made.at(kNextState, i), made.stride);
      store(made.at(kAction, i), to_real(action));
      store(made.at(kReward, i), car::reward(settings.reward, taken));
      add(memory.cars.at(Memory::kSpeedSum, index), magnitude(taken.next.velocity));
      add(memory.cars.at(Memory::kCrashSum, index), taken.crashed);
      move_to(index, taken.next);
    });
  }

  TACIT_TEAM void store_transitions(Group group, int step) const {
    const Matrix made = making();
    const int first =
        static_cast<int>((std::int64_t{step} * settings.envs + group.first) % settings.ring);
    team.each(group.count, [&](int i) {
      const int slot = first + i - (first + i < settings.ring ? 0 : settings.ring);
      TACIT_UNROLL
      for (int field = 0; field < Fields; ++field) {
        memory.ring[slot * Fields + field] = *made.at(field, i);
      }
    });
  }

 private:
  template <class Real>
  TACIT_TEAM car::State<Real> state(int index) const {
    return {load<Real>(memory.cars.at(Memory::kPosition, index)),
            load<Real>(memory.cars.at(Memory::kVelocity, index))};
  }

  template <class Real>
  TACIT_TEAM void move_to(int index, car::State<Real> to) const {
    store(memory.cars.at(Memory::kPosition, index), to.position);
    store(memory.cars.at(Memory::kVelocity, index), to.velocity);
  }

  // Calls body(i, lanes), where the type of `lanes` says how many cars it takes from i on.
  template <class Body>
  TACIT_TEAM void each_car(Group group, Body body) const {
    using Real = typename Team::Real;
    if constexpr (!std::is_same_v<Real, float>) {
      if (settings.envs == 1) return body(0, 0.0F);
    }
    team.each_lane(settings.envs == 1 ? 1 : round_up(group.count, kLaneMultiple),
                   [&](int i) { body(i, Real{}); });
  }

  // Shows the cars' states in two rows of making(). If `runs`, the result holds a net's values.
  TACIT_TEAM Matrix evaluate(Group group, int row, const float* parameters, bool runs) const {
    const Matrix made = making();
    each_car(group, [&](int i, auto lanes) {
      car::observe(settings.inputs, state<decltype(lanes)>(group.first + i), made.at(row, i),
                   made.stride);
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
                                                  : to_real(step) / to_real(settings.steps());
    return at_least(exploration.start * exponential(exploration.log_decay * elapsed),
                    exploration.floor);
  }
};

}  // namespace tacit
