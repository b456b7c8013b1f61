// The car of the identity study, as an environment.
#pragma once

#include "envs/environment.h"
#include "envs/paper_car_grid.h"
#include "envs/paper_car_kl.h"

namespace tacit {

struct PaperCar {
  static constexpr int kObservations = 2, kActions = car::kActions, kMaxSteps = 500;
  static constexpr const char* kMeasures[] = {"speed", "crashes"};
  enum Measure { kSpeed, kCrashes };
  static constexpr bool kStepsOverLanes = true;
  static constexpr int kTableWords = car::grid::kPolicyWords;
  static constexpr int kCells = car::kCells;

  template <class Real>
  using StateOf = car::State<Real>;
  using State = StateOf<float>;

  template <class Real>
  struct OutcomeOf {
    Real reward;
    Real measures[2];
  };

  car::Physics physics = {};
  car::RewardWeights reward = {};
  car::Inputs inputs = car::Inputs::kScaled;

  template <class Real>
  TACIT_FN StateOf<Real> reset(RandomOf<Real>& random) const {
    return car::start(random.uniform());
  }

  template <class Real>
  TACIT_FN OutcomeOf<Real> step(StateOf<Real>& state, IntOf<Real> action,
                                RandomOf<Real>& random) const {
    const car::Step<Real> taken = car::step(car::Dynamics(physics), state, action, random.normal());
    state = taken.next;
    return {car::reward(reward, taken), {magnitude(state.velocity), taken.crashed}};
  }

  template <class Real>
  TACIT_FN void observe(const StateOf<Real>& state, Real* out) const {
    car::observe(inputs, state, out);
  }

  TACIT_FN float kl(const State& state, int action, int other) const {
    return static_cast<float>(car::step_kl(physics, state.position, state.velocity, action, other));
  }

  TACIT_FN float log_ratio(const State& state, int action, int other, Random& random) const {
    return static_cast<float>(car::step_log_ratio(physics, state.position, state.velocity, action,
                                                  other, random.normal()));
  }

  template <class Real>
  TACIT_FN static IntOf<Real> table_action(const std::int32_t* table, const StateOf<Real>& state) {
    return car::grid::action(table, state);
  }

  template <class Real>
  TACIT_FN static IntOf<Real> cell(const StateOf<Real>& state) {
    return car::cell(state);
  }
};

}  // namespace tacit
