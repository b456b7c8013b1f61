#include "host/studies/control/experiment.h"

#include <algorithm>
#include <cmath>

#include "host/base/error.h"
#include "host/studies/control/runs.h"
#include "host/studies/control/user_privacy.h"

namespace tacit {
namespace {

// Whether a setting can change a run of this learner in this world.
bool bears_on(const std::string& key, const ControlWorld& world, const Method& method) {
  if (is_parameter_key(key)) return world.has_parameter(parameter_in(key));
  if (key == "delta" || key == "actor_critic.noise_correlation") return method.has_epsilon();
  return std::ranges::none_of(control_learners(), [&](const ControlLearner& other) {
    return other.learner != method.learner && key.starts_with(other.settings);
  });
}

class ControlExperiment final : public SimulatorExperiment {
 public:
  ControlExperiment(Study given, std::vector<ControlWorld> given_worlds)
      : SimulatorExperiment(std::move(given), std::move(given_worlds)),
        seeds_(study().settings.at("seeds")) {
    const Json& names = study().settings.at("methods");
    study().settings.require(!names.empty(), {"methods"}, "methods is empty");
    count_runs(study(), {worlds().size(), names.size(), study().grid_points()});
    for (const ControlWorld& world : worlds()) {
      for (const Json& name : names)
        add_arms(world,
                 find_named(control_methods(), name.get<std::string>(), "method", "methods"));
    }
  }

  void check(const Context& context) const override {
    std::set<const ControlWorld*> unscaled_worlds;
    for (std::size_t number = 0; number < runs(); number += seeds_.size()) {
      context.stop.throw_if_requested();
      const ControlRun run = decode(number);
      check_run(run);
      if (learner_of(*run.method).privacy.lacks_scales(run)) unscaled_worlds.insert(run.world);
    }
    for (const ControlWorld* world : unscaled_worlds) notify(context, scales_notice(*world));
  }

  std::size_t runs() const override { return arms_.size() * seeds_.size(); }

  Json coordinates(std::size_t number) const override {
    const Arm& arm = arm_of(number);
    Json cells = {{"env", arm.world->name()},
                  {"method", arm.method->name},
                  {"epsilon", json_number(arm.epsilon)},
                  {"seed", seeds_[number % seeds_.size()]}};
    const Json values = study().grid_values(arm.point);
    for (const auto& item : values.items())
      cells[item.key()] = bears_on(item.key(), *arm.world, *arm.method) ? item.value() : Json();
    return cells;
  }

  double work(std::size_t number) const override { return cost_of(number).work; }
  Footprint footprint(std::size_t number) override {
    const LearnerCost cost = cost_of(number);
    return {cost.memory_bytes, 600 + 80.0 * kCurvePoints, cost.weights};
  }
  std::size_t alike_runs() const override { return seeds_.size(); }

  void execute(const RunNumbers& numbers, const Workers& workers, const Finish& finish) override {
    FaultNotices notices;
    const auto train = [&](RunWave& wave) {
      std::vector<ControlRun> runs;
      for (const std::size_t number : wave.runs) runs.push_back(decode(number));
      const std::vector<ControlOutcome> outcomes =
          run_control(runs, workers.backend, wave.on_progress);
      for (std::size_t i = 0; i < runs.size(); ++i) {
        const ControlWorld& world = *runs[i].world;
        notices.tell(world, outcomes[i], workers.context);
        const Json cells = own_cells(runs[i], cost_of(wave.runs[i]).users, outcomes[i]);
        finish(wave.runs[i], record_of(world, outcomes[i], cells));
      }
    };
    const auto share_kernels = [&](std::size_t run, std::size_t other) {
      return arm_of(run).world->code() == arm_of(other).world->code() &&
             arm_of(run).method->learner == arm_of(other).method->learner;
    };
    run_stages({{numbers, train, [&](std::size_t run) { return work(run); }, share_kernels}},
               workers);
  }

  StudyTables tables() const override {
    std::vector<std::string> all = {"env",           "method", "epsilon", "privacy_unit",
                                    "sigma",         "seed",   "status",  "return",
                                    "random_return", "steps",  "users"};
    for (const ControlWorld& world : worlds()) {
      for (const std::string& column : world.measure_columns()) {
        if (std::count(all.begin(), all.end(), column) == 0) all.push_back(column);
      }
    }
    return {
        all,
        {curve_columns()},
        {{"env", "method", "epsilon", "privacy_unit"},
         {},
         {"return", "random_return"},
         std::string("The return is that of the greedy policy, and random_return that of random "
                     "play. Failed runs are counted, and enter no mean.\nUnit user: ") +
             kUserUnit + "\n" + kSeededNote}};
  }

 private:
  // The runs that differ by their seed alone.
  struct Arm {
    const ControlWorld* world;
    const Method* method;
    double epsilon;
    std::size_t point;
  };

  // A run is made once, and not for each value of an axis that cannot change it.
  void add_arms(const ControlWorld& world, const Method& method) {
    const Json epsilons =
        method.has_epsilon() ? study().settings.at("epsilons") : Json::array({"inf"});
    for (std::size_t point = 0; point < study().grid_points(); ++point) {
      const Json values = study().grid_values(point);
      const auto repeats = [&](const GridAxis& axis) {
        return values[axis.name] != axis.values[0] && !bears_on(axis.name, world, method);
      };
      if (std::any_of(study().grid.begin(), study().grid.end(), repeats)) continue;
      count_runs(study(), {arms_.size() + epsilons.size(), seeds_.size()});
      for (const Json& epsilon : epsilons)
        arms_.push_back({&world, &method, to_double(epsilon), point});
    }
  }

  const Arm& arm_of(std::size_t number) const { return arms_[number / seeds_.size()]; }

  ControlRun decode(std::size_t number) const {
    const Arm& arm = arm_of(number);
    return {arm.world, arm.method, settings_at(arm.point), arm.epsilon,
            seeds_[number % seeds_.size()].get<std::int64_t>()};
  }

  LearnerCost cost_of(std::size_t number) const {
    return *costs_.get(number / seeds_.size(), [&] { return run_cost(decode(number)); });
  }

  static Json own_cells(const ControlRun& run, int users, const ControlOutcome& outcome) {
    return {{"privacy_unit", user_privacy_unit(*run.method, run.epsilon)},
            {"sigma", learner_of(*run.method).privacy.sigma(run)},
            {"steps", outcome.steps},
            {"users", users > 0 ? Json(users) : Json()}};
  }

  const Json& seeds_;
  std::vector<Arm> arms_;
  mutable Memo<std::size_t, LearnerCost> costs_{4096};
};

}  // namespace

std::unique_ptr<SimulatorExperiment> make_control_experiment(Study study,
                                                             std::vector<ControlWorld> worlds) {
  return std::make_unique<ControlExperiment>(std::move(study), std::move(worlds));
}

}  // namespace tacit
